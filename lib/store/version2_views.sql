-- The views of version 2. Each statement is a CREATE VIEW or a DROP VIEW at the start of a line, so that a reader can
-- lay them over any store as temporary views. There are three layers:
--
--   stored_flat_counter_X  the rows, as a join of the tables. SQLite merges it into the query that reads it
--   counter_X              the same rows, in a form that SQLite cannot merge
--   X                      those of each run's primary counter
--
-- Merged into a join, a view can be searched only by the tables' keys, so that a join by name compares every pair of
-- rows. One that is not merged is copied and indexed by whatever the join needs. A union with a DISTINCT part is never
-- merged, yet a condition such as `run = 3` is still applied inside it. SQLite indexes a column for a join only if it
-- has the affinity of the other side, which is what the casts are for. With a plain `WHERE 0`, SQLite 3.26 takes the two
-- sides of a self-join for the same, whatever their conditions.
--
-- `profkit sql` puts a table of lookup_table.c in the place of each such union.

-- A run of version 1 has no row in stored_counter.
CREATE VIEW stored_any_counter AS
SELECT u.id AS run, CAST(coalesce(c.number, 0) AS INTEGER) AS counter_number,
       CAST(CASE WHEN coalesce(c.clock, u.clock) <> 'none'
                 THEN coalesce(c.name, CASE WHEN u.flags & 32 THEN coalesce(e.value, 'samples') ELSE 'time' END)
            END AS TEXT) AS counter,
       coalesce(c.unit, CASE WHEN u.flags & 32 THEN coalesce(e.value, 'samples') ELSE 'seconds' END) AS unit,
       coalesce(1.0 * c.scale, u.per_second) AS scale, coalesce(c.clock, u.clock) AS clock,
       coalesce(c.method, u.method) AS method, coalesce(c.sample_period, u.sample_period) AS sample_period,
       coalesce(c.peers, u.peers) AS all_peers
FROM stored_run u
LEFT JOIN stored_entry e ON e.run = u.id AND e.section = 'fact' AND e.key = 'unit'
LEFT JOIN stored_counter c ON c.run = u.id;

CREATE VIEW stored_counter_kind AS
SELECT c.*, k.kind AS stored_kind, k.kind % 256 AS kind
FROM stored_any_counter c
CROSS JOIN stored_kind k ON k.run = c.run AND k.kind / 256 = counter_number;

-- Items with the names of their routines, and f0 and f1 in the counter's unit. A path or an inlined line that no peer
-- has figures for stays, because it is the parent of others.
CREATE VIEW stored_counter_item AS
SELECT k.run, counter, counter_number, k.kind, stored_kind, scale, all_peers, i.id, i.routine, i.parent,
       CAST(coalesce(r.name, r.symbol) AS TEXT) AS name, r.symbol, r.scope,
       (SELECT text FROM stored_text WHERE run = i.run AND id = r.file) AS routine_file, r.line AS routine_line,
       (SELECT text FROM stored_text WHERE run = i.run AND id = i.file) AS file, i.line,
       (SELECT text FROM stored_text WHERE run = i.run AND id = i.label) AS label,
       (SELECT text FROM stored_text WHERE run = i.run AND id = i.parent) AS parent_text,
       coalesce(i.number, 0) AS number, i.text, i.peers, i.first_absent,
       i.f0 / scale AS t0, i.f1 / scale AS t1, i.f2, i.f3, i.f4
FROM stored_counter_kind k CROSS JOIN stored_item i ON i.run = k.run AND i.kind = stored_kind
LEFT JOIN stored_routine r ON r.run = i.run AND r.id = i.routine
WHERE i.peers > 0 OR k.kind IN (2, 12);

CREATE VIEW stored_stretched_item AS
SELECT k.*, CAST(first_item + key AS INTEGER) AS id, value AS fields,
       CAST(nullif(json_extract(value, '$[0]'), 0) AS INTEGER) AS routine
FROM stored_counter_kind k CROSS JOIN stored_stretch s ON s.run = k.run AND s.kind = stored_kind
CROSS JOIN json_each(s.items)
WHERE counter_number = 0 OR value <> '[0]';

-- The kinds that may be in stretches. The two parts agree in affinities, or SQLite would not merge them.
CREATE VIEW stored_counter_bulky AS
SELECT * FROM stored_counter_item
UNION ALL
SELECT * FROM (
    SELECT i.run, counter, counter_number, kind, stored_kind, scale, all_peers, i.id, routine,
           CAST(nullif(json_extract(fields, '$[5]'), 0) AS INTEGER) AS parent,
           CAST(coalesce(r.name, r.symbol) AS TEXT) AS name, r.symbol, r.scope,
           (SELECT text FROM stored_text WHERE run = i.run AND id = r.file) AS routine_file, r.line AS routine_line,
           (SELECT text FROM stored_text WHERE run = i.run AND id = json_extract(fields, '$[1]')) AS file,
           CAST(nullif(json_extract(fields, '$[2]'), 0) AS INTEGER) AS line,
           (SELECT text FROM stored_text WHERE run = i.run AND id = json_extract(fields, '$[8]')) AS label,
           CAST(NULL AS TEXT) AS parent_text, coalesce(json_extract(fields, '$[7]'), 0) AS number,
           CAST(NULL AS TEXT) AS text, CAST(coalesce(json_extract(fields, '$[10]'), 1) AS INTEGER) AS peers,
           CAST(nullif(json_extract(fields, '$[11]'), -1) AS INTEGER) AS first_absent,
           nullif(json_extract(fields, '$[4]'), -1) / scale AS t0,
           nullif(json_extract(fields, '$[6]'), -1) / scale AS t1,
           CAST(nullif(json_extract(fields, '$[3]'), -1) AS INTEGER) AS f2,
           CAST(nullif(json_extract(fields, '$[9]'), -1) AS INTEGER) AS f3, CAST(NULL AS INTEGER) AS f4
    FROM stored_stretched_item i LEFT JOIN stored_routine r ON r.run = i.run AND r.id = i.routine);

-- The figure comes before the stretches, so that a condition on its name or its view's spares the others.
CREATE VIEW stored_counter_spread AS
SELECT k.run, counter, counter_number, view_name, figure, is_time, scale, item, squares_high, squares_low, min,
       min_peer, max, max_peer
FROM stored_counter_kind k CROSS JOIN stored_spread s ON s.run = k.run AND s.kind = stored_kind
CROSS JOIN stored_figure f ON f.kind = k.kind AND f.metric = s.metric
UNION ALL
SELECT k.run, counter, counter_number, view_name, figure, is_time, scale, CAST(first_item + key AS INTEGER) AS item,
       CAST(json_extract(value, place || '[0]') AS INTEGER) AS squares_high,
       CAST(json_extract(value, place || '[1]') AS INTEGER) AS squares_low,
       CAST(json_extract(value, place || '[2]') AS INTEGER) AS min,
       CAST(json_extract(value, place || '[3]') AS INTEGER) AS min_peer,
       CAST(json_extract(value, place || '[4]') AS INTEGER) AS max,
       CAST(json_extract(value, place || '[5]') AS INTEGER) AS max_peer
FROM stored_counter_kind k
CROSS JOIN (SELECT DISTINCT *, '$[' || (12 + metric) || ']' AS place FROM stored_figure) f ON f.kind = k.kind
CROSS JOIN stored_stretch s ON s.run = k.run AND s.kind = stored_kind CROSS JOIN json_each(s.items)
WHERE all_peers > 1 AND json_type(value, place) = 'array';

-- ---- The rows ----

CREATE VIEW stored_flat_counters AS
SELECT run, counter, counter_number, unit, clock, method, nullif(sample_period, 0) / scale AS sample_period,
       all_peers AS peers,
       (SELECT f0 FROM stored_kind WHERE run = c.run AND kind = 256 * counter_number) / scale AS self_sum
FROM stored_any_counter c WHERE counter IS NOT NULL;

CREATE VIEW stored_flat_facts AS SELECT run, key, value FROM stored_entry WHERE section = 'fact';

CREATE VIEW stored_flat_notes AS SELECT run, key AS topic, value AS note FROM stored_entry WHERE section = 'note';

CREATE VIEW stored_flat_peers AS SELECT run, rank AS peer, label, host, threads, partial FROM stored_peer;

-- A figure of one peer, or of 0, has no spread. A spread may lack its squares and its extremes.
CREATE VIEW stored_flat_counter_routines AS
SELECT n.run, counter, counter_number, n.id, routine AS routine_id, name, symbol, scope, routine_file AS file,
       routine_line AS line, peers, first_absent, t0 / all_peers AS self, t1 / all_peers AS total,
       CASE all_peers WHEN 1 THEN f2 ELSE 1.0 * f2 / all_peers END AS calls,
       t0 AS self_sum, t1 AS total_sum, f2 AS calls_sum, f3 AS self_calls_sum, f4 / scale AS overhead_sum,
       CASE WHEN s.item IS NULL THEN t0 ELSE s.min / scale END AS self_min, s.min_peer AS self_min_peer,
       CASE WHEN s.item IS NULL THEN t0 ELSE s.max / scale END AS self_max, s.max_peer AS self_max_peer,
       CASE WHEN s.item IS NULL THEN t0 * t0
            ELSE (s.squares_high * 9223372036854775808.0 + s.squares_low) / scale / scale END AS self_squares,
       CASE WHEN t.item IS NULL THEN t1 ELSE t.min / scale END AS total_min, t.min_peer AS total_min_peer,
       CASE WHEN t.item IS NULL THEN t1 ELSE t.max / scale END AS total_max, t.max_peer AS total_max_peer
FROM stored_counter_bulky n
LEFT JOIN stored_spread s ON s.run = n.run AND s.kind = stored_kind AND s.item = n.id AND s.metric = 0
LEFT JOIN stored_spread t ON t.run = n.run AND t.kind = stored_kind AND t.item = n.id AND t.metric = 1
WHERE n.kind = 0;

CREATE VIEW stored_flat_counter_arcs AS
SELECT run, counter, counter_number, id, parent AS caller_id,
       (SELECT CAST(coalesce(name, symbol) AS TEXT) FROM stored_routine WHERE run = n.run AND id = n.parent) AS caller,
       routine AS callee_id, name AS callee, peers, f2 AS calls_sum, t0 AS self_sum, t1 AS children_sum
FROM stored_counter_bulky n WHERE kind = 1;

CREATE VIEW stored_flat_counter_paths AS
SELECT run, counter, counter_number, id, parent, routine AS routine_id, name, file, line, peers, f2 AS calls_sum,
       t0 AS self_sum, t1 AS total_sum, f3 AS iterations_sum, f4 / scale AS overhead_sum
FROM stored_counter_item WHERE kind = 2;

CREATE VIEW stored_flat_counter_lines AS
SELECT run, counter, counter_number, id, file, line, routine AS routine_id, name AS routine, peers, t0 AS self_sum,
       text AS source
FROM stored_counter_bulky WHERE kind = 3;

CREATE VIEW stored_flat_counter_line_counts AS
SELECT run, counter, counter_number, id, file, line, name AS routine, f2 AS count, text AS source
FROM stored_counter_bulky WHERE kind = 4;

CREATE VIEW stored_flat_counter_inlines AS
SELECT run, counter, counter_number, id, parent AS host_id,
       (SELECT CAST(coalesce(name, symbol) AS TEXT) FROM stored_routine WHERE run = n.run AND id = n.parent) AS host,
       name, peers, t0 AS self_sum
FROM stored_counter_item n WHERE kind = 5;

CREATE VIEW stored_flat_counter_instructions AS
SELECT run, counter, counter_number, id, label AS module, CAST(number AS INTEGER) AS address, routine AS routine_id,
       name AS routine, file, line, peers, t0 AS self_sum, text AS instruction
FROM stored_counter_bulky WHERE kind = 6;

CREATE VIEW stored_flat_counter_loops AS
SELECT run, counter, counter_number, id, name, routine_file AS file, routine_line AS line, peers, f2 AS calls_sum,
       f3 AS iterations_sum, f4 AS chunks_sum, t1 AS total_sum
FROM stored_counter_item WHERE kind = 7;

CREATE VIEW stored_flat_counter_comm_peers AS
SELECT run, counter, counter_number, id, label AS type, CAST(nullif(number, -1) AS INTEGER) AS remote_peer, peers,
       f2 AS count_sum, f3 AS bytes_sum, t0 AS active_sum, t1 AS idle_sum, f4 / scale AS total_sum
FROM stored_counter_item WHERE kind = 8;

CREATE VIEW stored_flat_counter_comm_statements AS
SELECT run, counter, counter_number, id, label AS type, parent_text AS call, name AS routine, file, line, peers,
       f2 AS count_sum, f3 AS bytes_sum, t0 AS active_sum, t1 AS idle_sum, f4 / scale AS total_sum
FROM stored_counter_item WHERE kind = 9;

CREATE VIEW stored_flat_counter_comm_variables AS
SELECT run, counter, counter_number, id, label AS type, file AS sent, parent_text AS received, peers,
       f2 AS count_sum, f3 AS bytes_sum, t0 AS active_sum, t1 AS idle_sum, f4 / scale AS total_sum
FROM stored_counter_item WHERE kind = 10;

CREATE VIEW stored_flat_counter_process_statistics AS
SELECT run, counter, counter_number, id, label AS name, peers, coalesce(t0, f2) AS sum,
       1.0 * coalesce(t0, f2) / all_peers AS average
FROM stored_counter_item WHERE kind = 11;

CREATE VIEW stored_flat_counter_inlined_lines AS
SELECT run, counter, counter_number, id, parent, routine AS routine_id, name AS routine, file, line, peers,
       t0 AS self_sum
FROM stored_counter_item WHERE kind = 12;

CREATE VIEW stored_flat_counter_own_lines AS
SELECT run, counter, counter_number, id, routine AS routine_id, name AS routine, file, line, peers, t0 AS self_sum
FROM stored_counter_item WHERE kind = 13;

-- squares_high and squares_low stay in the tables' unit.
CREATE VIEW stored_flat_counter_spreads AS
SELECT run, counter, counter_number, view_name, item AS id, figure, min / divisor AS min, min_peer,
       max / divisor AS max, max_peer,
       (squares_high * 9223372036854775808.0 + squares_low) / divisor / divisor AS squares, squares_high, squares_low
FROM (SELECT *, CASE WHEN is_time THEN scale ELSE 1 END AS divisor FROM stored_counter_spread);

-- ---- The same, not to be merged ----

DROP VIEW facts;
DROP VIEW notes;
DROP VIEW peers;

CREATE VIEW counters AS SELECT * FROM stored_flat_counters
UNION ALL SELECT DISTINCT * FROM stored_flat_counters WHERE 0 = 1;

CREATE VIEW facts AS SELECT * FROM stored_flat_facts
UNION ALL SELECT DISTINCT * FROM stored_flat_facts WHERE 0 = 1;

CREATE VIEW notes AS SELECT * FROM stored_flat_notes
UNION ALL SELECT DISTINCT * FROM stored_flat_notes WHERE 0 = 1;

CREATE VIEW peers AS SELECT * FROM stored_flat_peers
UNION ALL SELECT DISTINCT * FROM stored_flat_peers WHERE 0 = 1;

CREATE VIEW counter_routines AS SELECT * FROM stored_flat_counter_routines
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_routines WHERE 0 = 1;

CREATE VIEW counter_arcs AS SELECT * FROM stored_flat_counter_arcs
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_arcs WHERE 0 = 1;

CREATE VIEW counter_paths AS SELECT * FROM stored_flat_counter_paths
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_paths WHERE 0 = 1;

CREATE VIEW counter_lines AS SELECT * FROM stored_flat_counter_lines
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_lines WHERE 0 = 1;

CREATE VIEW counter_line_counts AS SELECT * FROM stored_flat_counter_line_counts
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_line_counts WHERE 0 = 1;

CREATE VIEW counter_inlines AS SELECT * FROM stored_flat_counter_inlines
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_inlines WHERE 0 = 1;

CREATE VIEW counter_instructions AS SELECT * FROM stored_flat_counter_instructions
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_instructions WHERE 0 = 1;

CREATE VIEW counter_loops AS SELECT * FROM stored_flat_counter_loops
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_loops WHERE 0 = 1;

CREATE VIEW counter_comm_peers AS SELECT * FROM stored_flat_counter_comm_peers
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_comm_peers WHERE 0 = 1;

CREATE VIEW counter_comm_statements AS SELECT * FROM stored_flat_counter_comm_statements
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_comm_statements WHERE 0 = 1;

CREATE VIEW counter_comm_variables AS SELECT * FROM stored_flat_counter_comm_variables
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_comm_variables WHERE 0 = 1;

CREATE VIEW counter_process_statistics AS SELECT * FROM stored_flat_counter_process_statistics
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_process_statistics WHERE 0 = 1;

CREATE VIEW counter_inlined_lines AS SELECT * FROM stored_flat_counter_inlined_lines
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_inlined_lines WHERE 0 = 1;

CREATE VIEW counter_own_lines AS SELECT * FROM stored_flat_counter_own_lines
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_own_lines WHERE 0 = 1;

CREATE VIEW counter_spreads AS SELECT * FROM stored_flat_counter_spreads
UNION ALL SELECT DISTINCT * FROM stored_flat_counter_spreads WHERE 0 = 1;

-- ---- The primary counter ----

DROP VIEW routines;
CREATE VIEW routines AS
SELECT run, id, routine_id, name, symbol, scope, file, line, peers, first_absent, self, total, calls, self_sum,
       total_sum, calls_sum, self_calls_sum, overhead_sum, self_min, self_min_peer, self_max, self_max_peer,
       self_squares, total_min, total_min_peer, total_max, total_max_peer
FROM counter_routines WHERE counter_number = 0;

DROP VIEW arcs;
CREATE VIEW arcs AS
SELECT run, id, caller_id, caller, callee_id, callee, peers, calls_sum, self_sum, children_sum
FROM counter_arcs WHERE counter_number = 0;

DROP VIEW paths;
CREATE VIEW paths AS
SELECT run, id, parent, routine_id, name, file, line, peers, calls_sum, self_sum, total_sum, iterations_sum,
       overhead_sum
FROM counter_paths WHERE counter_number = 0;

DROP VIEW lines;
CREATE VIEW lines AS
SELECT run, id, file, line, routine_id, routine, peers, self_sum, source
FROM counter_lines WHERE counter_number = 0;

DROP VIEW line_counts;
CREATE VIEW line_counts AS
SELECT run, id, file, line, routine, count, source
FROM counter_line_counts WHERE counter_number = 0;

DROP VIEW inlines;
CREATE VIEW inlines AS
SELECT run, id, host_id, host, name, peers, self_sum
FROM counter_inlines WHERE counter_number = 0;

DROP VIEW instructions;
CREATE VIEW instructions AS
SELECT run, id, module, address, routine_id, routine, file, line, peers, self_sum, instruction
FROM counter_instructions WHERE counter_number = 0;

DROP VIEW loops;
CREATE VIEW loops AS
SELECT run, id, name, file, line, peers, calls_sum, iterations_sum, chunks_sum, total_sum
FROM counter_loops WHERE counter_number = 0;

DROP VIEW comm_peers;
CREATE VIEW comm_peers AS
SELECT run, id, type, remote_peer, peers, count_sum, bytes_sum, active_sum, idle_sum, total_sum
FROM counter_comm_peers WHERE counter_number = 0;

DROP VIEW comm_statements;
CREATE VIEW comm_statements AS
SELECT run, id, type, call, routine, file, line, peers, count_sum, bytes_sum, active_sum, idle_sum, total_sum
FROM counter_comm_statements WHERE counter_number = 0;

DROP VIEW comm_variables;
CREATE VIEW comm_variables AS
SELECT run, id, type, sent, received, peers, count_sum, bytes_sum, active_sum, idle_sum, total_sum
FROM counter_comm_variables WHERE counter_number = 0;

DROP VIEW process_statistics;
CREATE VIEW process_statistics AS
SELECT run, id, name, peers, sum, average
FROM counter_process_statistics WHERE counter_number = 0;

CREATE VIEW inlined_lines AS
SELECT run, id, parent, routine_id, routine, file, line, peers, self_sum
FROM counter_inlined_lines WHERE counter_number = 0;

CREATE VIEW own_lines AS
SELECT run, id, routine_id, routine, file, line, peers, self_sum
FROM counter_own_lines WHERE counter_number = 0;

DROP VIEW spreads;
CREATE VIEW spreads AS
SELECT run, view_name, id, figure, min, min_peer, max, max_peer, squares, squares_high, squares_low
FROM counter_spreads WHERE counter_number = 0;

-- What the views of version 1 were built on.
DROP VIEW stored_named;
DROP VIEW stored_bulky;
DROP VIEW stored_any_item;
