-- Version 1 of the store. The stored_* tables are profkit's own; the views are for everyone.
-- Times in tables are nanoseconds, and in views seconds. NULL is unknown. Ids of texts, routines and items
-- count from 1 within a run. Kinds, metrics, event types and flags are the enumerations of lib/model.

CREATE TABLE stored_run (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    program TEXT,
    format TEXT NOT NULL,
    build_id TEXT,
    imported INTEGER NOT NULL,
    clock TEXT NOT NULL,
    method TEXT NOT NULL,
    sample_period INTEGER NOT NULL,
    rounding INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    peers INTEGER NOT NULL,
    threads INTEGER NOT NULL,
    per_second REAL NOT NULL -- 1e9, or 1 if the run's weights are not times
);
CREATE INDEX stored_run_by_age ON stored_run (imported);
CREATE INDEX stored_run_by_name ON stored_run (name, imported);

CREATE TABLE stored_tag (
    run INTEGER, key TEXT, value TEXT NOT NULL,
    imported INTEGER NOT NULL, -- the run's, so that the index finds the newest
    PRIMARY KEY (run, key)
) WITHOUT ROWID;
CREATE INDEX stored_tag_by_value ON stored_tag (key, value, imported, run);

CREATE TABLE stored_entry (
    run INTEGER, section TEXT, key TEXT, value TEXT NOT NULL, -- section: fact, note or source
    PRIMARY KEY (run, section, key)
) WITHOUT ROWID;

CREATE TABLE stored_peer (
    run INTEGER, rank INTEGER, threads INTEGER NOT NULL, partial INTEGER NOT NULL, label TEXT, host TEXT, details TEXT,
    PRIMARY KEY (run, rank)
) WITHOUT ROWID;

CREATE TABLE stored_text (run INTEGER, id INTEGER, text TEXT NOT NULL, PRIMARY KEY (run, id)) WITHOUT ROWID;

CREATE TABLE stored_routine (
    run INTEGER, id INTEGER, symbol TEXT NOT NULL,
    name TEXT, -- NULL if it is the symbol
    scope TEXT, type INTEGER NOT NULL, file INTEGER, line INTEGER, end_line INTEGER, flags INTEGER NOT NULL,
    PRIMARY KEY (run, id)
) WITHOUT ROWID;

-- Each kind that a run has, added up over its items and peers.
CREATE TABLE stored_kind (
    run INTEGER, kind INTEGER, items INTEGER NOT NULL, last_item INTEGER NOT NULL,
    f0 INTEGER, f1 INTEGER, f2 INTEGER, f3 INTEGER, f4 INTEGER,
    PRIMARY KEY (run, kind)
) WITHOUT ROWID;

-- An item's key, how many peers have it, the lowest that does not, and its five figures summed over peers.
CREATE TABLE stored_item (
    run INTEGER, kind INTEGER, id INTEGER,
    routine INTEGER, parent INTEGER, file INTEGER, label INTEGER, line INTEGER, number INTEGER,
    flags INTEGER, text TEXT, peers INTEGER, first_absent INTEGER,
    f0 INTEGER, f1 INTEGER, f2 INTEGER, f3 INTEGER, f4 INTEGER,
    PRIMARY KEY (run, kind, id)
) WITHOUT ROWID;

-- Most arcs, lines, line counts and addresses of a large one-peer run: consecutive items, as JSON.
CREATE TABLE stored_stretch (
    run INTEGER, kind INTEGER, first_item INTEGER, items TEXT NOT NULL, UNIQUE (run, kind, first_item)
);

-- With several peers, for each figure whose sum is above 0. The sum of squares is high * 2^63 + low.
CREATE TABLE stored_spread (
    run INTEGER, kind INTEGER, item INTEGER, metric INTEGER,
    squares_high INTEGER, squares_low INTEGER, min INTEGER, min_peer INTEGER, max INTEGER, max_peer INTEGER,
    PRIMARY KEY (run, kind, item, metric)
) WITHOUT ROWID;

-- The first rows of the usual rankings of a large run.
CREATE TABLE stored_heaviest (
    run INTEGER, kind INTEGER, metric INTEGER, item INTEGER,
    PRIMARY KEY (run, kind, metric, item)
) WITHOUT ROWID;

-- One peer's rows of one kind, packed.
CREATE TABLE stored_detail (run INTEGER, kind INTEGER, rank INTEGER, packed BLOB NOT NULL, UNIQUE (run, kind, rank));

-- Typical sizes. Without them the planner takes a run for ten rows, and joins two runs pair by pair.
ANALYZE sqlite_master;
INSERT INTO sqlite_stat1 VALUES ('stored_item', 'stored_item', '1000000 50000 10000 1'),
                                ('stored_routine', 'stored_routine', '200000 10000 1');

CREATE VIEW runs AS
SELECT id, name, program, format, datetime(imported, 'unixepoch') AS imported, clock, method, peers, threads,
       build_id, uuid, nullif(sample_period, 0) / per_second AS sample_period,
       CASE WHEN flags & 32
            THEN (SELECT value FROM stored_entry WHERE run = id AND section = 'fact' AND key = 'unit')
            ELSE 'seconds' END AS unit,
       flags & 1 > 0 AS estimated_totals, flags & 4 > 0 AS partial, flags & 8 > 0 AS summary_only
FROM stored_run;

CREATE VIEW latest_run AS
SELECT * FROM runs WHERE id = (SELECT id FROM stored_run ORDER BY imported DESC, id DESC LIMIT 1);

CREATE VIEW tags AS SELECT run, key, value FROM stored_tag;

CREATE VIEW facts AS SELECT run, key, value FROM stored_entry WHERE section = 'fact';

CREATE VIEW notes AS SELECT run, key AS topic, value AS note FROM stored_entry WHERE section = 'note';

CREATE VIEW peers AS SELECT run, rank AS peer, label, host, threads, partial FROM stored_peer;

CREATE VIEW stored_any_item AS
SELECT * FROM stored_item
UNION ALL
SELECT run, kind, first_item + key, nullif(json_extract(value, '$[0]'), 0), nullif(json_extract(value, '$[5]'), 0),
       nullif(json_extract(value, '$[1]'), 0), json_extract(value, '$[8]'), nullif(json_extract(value, '$[2]'), 0),
       json_extract(value, '$[7]'), NULL, NULL, 1, NULL, nullif(json_extract(value, '$[4]'), -1),
       nullif(json_extract(value, '$[6]'), -1), nullif(json_extract(value, '$[3]'), -1), NULL, NULL
FROM stored_stretch CROSS JOIN json_each(items);

-- The kinds that may be in stretches, with their names joined in, and f0 and f1 (always times) in seconds.
CREATE VIEW stored_bulky AS
SELECT i.run, i.kind, i.id, i.routine, i.parent, coalesce(r.name, r.symbol) AS name,
       (SELECT text FROM stored_text WHERE run = i.run AND id = i.file) AS file, i.line,
       (SELECT text FROM stored_text WHERE run = i.run AND id = i.label) AS label,
       coalesce(i.number, 0) AS number, i.text, i.peers, i.f0 / u.per_second AS t0, i.f1 / u.per_second AS t1, i.f2
FROM stored_any_item i JOIN stored_run u ON u.id = i.run
LEFT JOIN stored_routine r ON r.run = i.run AND r.id = i.routine
WHERE i.peers > 0;

-- The other kinds likewise. They are apart because SQLite copies a union whole before it joins it.
-- A path that no peer has figures for stays, because it is the parent of others.
CREATE VIEW stored_named AS
SELECT i.run, i.kind, i.id, i.routine, i.parent, coalesce(r.name, r.symbol) AS name, r.symbol, r.scope,
       (SELECT text FROM stored_text
        WHERE run = i.run AND id = CASE WHEN i.kind IN (0, 7) THEN r.file ELSE i.file END) AS file,
       CASE WHEN i.kind IN (0, 7) THEN r.line ELSE i.line END AS line,
       (SELECT text FROM stored_text WHERE run = i.run AND id = i.label) AS label,
       coalesce(i.number, 0) AS number, i.peers, i.first_absent, u.peers AS all_peers, u.per_second,
       i.f0 / u.per_second AS t0, i.f1 / u.per_second AS t1, i.f2, i.f3, i.f4
FROM stored_item i JOIN stored_run u ON u.id = i.run
LEFT JOIN stored_routine r ON r.run = i.run AND r.id = i.routine
WHERE i.peers > 0 OR i.kind = 2;

CREATE VIEW routines AS
SELECT n.run, n.id, routine AS routine_id, name, symbol, scope, file, line, peers, first_absent,
       t0 / all_peers AS self, t1 / all_peers AS total,
       CASE all_peers WHEN 1 THEN f2 ELSE 1.0 * f2 / all_peers END AS calls,
       t0 AS self_sum, t1 AS total_sum, f2 AS calls_sum, f3 AS self_calls_sum, f4 / per_second AS overhead_sum,
       coalesce(s.min / per_second, t0) AS self_min, s.min_peer AS self_min_peer,
       coalesce(s.max / per_second, t0) AS self_max, s.max_peer AS self_max_peer,
       coalesce((s.squares_high * 9223372036854775808.0 + s.squares_low) / per_second / per_second, t0 * t0)
           AS self_squares,
       coalesce(t.min / per_second, t1) AS total_min, t.min_peer AS total_min_peer,
       coalesce(t.max / per_second, t1) AS total_max, t.max_peer AS total_max_peer
FROM stored_named n
LEFT JOIN stored_spread s ON s.run = n.run AND s.kind = 0 AND s.item = n.id AND s.metric = 0
LEFT JOIN stored_spread t ON t.run = n.run AND t.kind = 0 AND t.item = n.id AND t.metric = 1
WHERE n.kind = 0;

CREATE VIEW arcs AS
SELECT n.run, n.id, parent AS caller_id, coalesce(c.name, c.symbol) AS caller, routine AS callee_id, n.name AS callee,
       peers, f2 AS calls_sum, t0 AS self_sum, t1 AS children_sum
FROM stored_bulky n JOIN stored_routine c ON c.run = n.run AND c.id = n.parent WHERE kind = 1;

CREATE VIEW paths AS
SELECT run, id, parent, routine AS routine_id, name, file, line, peers, f2 AS calls_sum, t0 AS self_sum,
       t1 AS total_sum, f3 AS iterations_sum, f4 / per_second AS overhead_sum
FROM stored_named WHERE kind = 2;

CREATE VIEW lines AS
SELECT run, id, file, line, routine AS routine_id, name AS routine, peers, t0 AS self_sum, text AS source
FROM stored_bulky WHERE kind = 3;

CREATE VIEW line_counts AS
SELECT run, id, file, line, name AS routine, f2 AS count, text AS source FROM stored_bulky WHERE kind = 4;

CREATE VIEW inlines AS
SELECT n.run, n.id, parent AS host_id, coalesce(h.name, h.symbol) AS host, n.name, peers, t0 AS self_sum
FROM stored_named n JOIN stored_routine h ON h.run = n.run AND h.id = n.parent WHERE kind = 5;

CREATE VIEW instructions AS
SELECT run, id, label AS module, number AS address, routine AS routine_id, name AS routine, file, line, peers,
       t0 AS self_sum, text AS instruction
FROM stored_bulky WHERE kind = 6;

CREATE VIEW loops AS
SELECT run, id, name, file, line, peers, f2 AS calls_sum, f3 AS iterations_sum, f4 AS chunks_sum, t1 AS total_sum
FROM stored_named WHERE kind = 7;

CREATE VIEW comm_peers AS
SELECT run, id, label AS type, nullif(number, -1) AS remote_peer, peers,
       f2 AS count_sum, f3 AS bytes_sum, t0 AS active_sum, t1 AS idle_sum, f4 / per_second AS total_sum
FROM stored_named WHERE kind = 8;

CREATE VIEW comm_statements AS
SELECT run, id, label AS type, (SELECT text FROM stored_text WHERE run = n.run AND id = n.parent) AS call,
       name AS routine, file, line, peers,
       f2 AS count_sum, f3 AS bytes_sum, t0 AS active_sum, t1 AS idle_sum, f4 / per_second AS total_sum
FROM stored_named n WHERE kind = 9;

CREATE VIEW comm_variables AS
SELECT run, id, label AS type, file AS sent,
       (SELECT text FROM stored_text WHERE run = n.run AND id = n.parent) AS received, peers,
       f2 AS count_sum, f3 AS bytes_sum, t0 AS active_sum, t1 AS idle_sum, f4 / per_second AS total_sum
FROM stored_named n WHERE kind = 10;

CREATE VIEW process_statistics AS
SELECT run, id, label AS name, peers, coalesce(t0, f2) AS sum, 1.0 * coalesce(t0, f2) / all_peers AS average
FROM stored_named WHERE kind = 11;

-- What the views call each kind's figures, and whether they are times.
CREATE VIEW stored_figure (kind, metric, view_name, figure, is_time) AS VALUES
    (0, 0, 'routines', 'self', 1), (0, 1, 'routines', 'total', 1), (0, 2, 'routines', 'calls', 0),
    (0, 3, 'routines', 'self_calls', 0), (0, 4, 'routines', 'overhead', 1),
    (1, 0, 'arcs', 'self', 1), (1, 1, 'arcs', 'children', 1), (1, 2, 'arcs', 'calls', 0),
    (2, 0, 'paths', 'self', 1), (2, 1, 'paths', 'total', 1), (2, 2, 'paths', 'calls', 0),
    (2, 3, 'paths', 'iterations', 0), (2, 4, 'paths', 'overhead', 1),
    (3, 0, 'lines', 'self', 1), (5, 0, 'inlines', 'self', 1), (6, 0, 'instructions', 'self', 1),
    (7, 1, 'loops', 'total', 1), (7, 2, 'loops', 'calls', 0), (7, 3, 'loops', 'iterations', 0),
    (7, 4, 'loops', 'chunks', 0),
    (8, 0, 'comm_peers', 'active', 1), (8, 1, 'comm_peers', 'idle', 1), (8, 2, 'comm_peers', 'count', 0),
    (8, 3, 'comm_peers', 'bytes', 0), (8, 4, 'comm_peers', 'total', 1),
    (9, 0, 'comm_statements', 'active', 1), (9, 1, 'comm_statements', 'idle', 1),
    (9, 2, 'comm_statements', 'count', 0), (9, 3, 'comm_statements', 'bytes', 0),
    (9, 4, 'comm_statements', 'total', 1),
    (10, 0, 'comm_variables', 'active', 1), (10, 1, 'comm_variables', 'idle', 1),
    (10, 2, 'comm_variables', 'count', 0), (10, 3, 'comm_variables', 'bytes', 0),
    (10, 4, 'comm_variables', 'total', 1),
    (11, 0, 'process_statistics', 'time', 1), (11, 2, 'process_statistics', 'count', 0);

-- How any figure of the views above varies over the peers. squares_high and squares_low stay in nanoseconds.
CREATE VIEW spreads AS
SELECT run, view_name, item AS id, figure, min / scale AS min, min_peer, max / scale AS max, max_peer,
       (squares_high * 9223372036854775808.0 + squares_low) / scale / scale AS squares, squares_high, squares_low
FROM (SELECT s.*, view_name, figure, CASE WHEN is_time THEN per_second ELSE 1 END AS scale
      FROM stored_spread s JOIN stored_figure USING (kind, metric) JOIN stored_run u ON u.id = s.run);
