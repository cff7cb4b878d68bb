-- Version 2 of the store: several counters in a run, and chains of inlined calls. It changes no row, and holds
-- nothing but CREATE TABLE, each at the start of a line, so that a reader can lay it over a version-1 store as
-- temporary tables. Its views are in version2_views.sql.
--
-- The `kind` of the tables of figures becomes 256 * counter + kind. Counter 0 is the run's primary one, which is all
-- that the views of version 1 see. It has a row for every item; other counters have rows, with the same ids and keys,
-- only where they have figures.

-- A run that version 1 wrote has no row here: its one counter is described by stored_run.
CREATE TABLE stored_counter (
    run INTEGER, number INTEGER, name TEXT NOT NULL,
    quantity INTEGER NOT NULL, -- 0 time, 1 a count, 2 bytes
    unit TEXT NOT NULL,
    scale INTEGER NOT NULL, -- what a figure is divided by to give that unit
    clock TEXT NOT NULL, method TEXT NOT NULL, sample_period INTEGER NOT NULL, samples INTEGER NOT NULL,
    rounding INTEGER NOT NULL,
    peers INTEGER NOT NULL, -- how many recorded it
    PRIMARY KEY (run, number)
) WITHOUT ROWID;

-- The peers that did not record a counter. All have the primary one.
CREATE TABLE stored_counter_absence (
    run INTEGER, counter INTEGER, rank INTEGER, PRIMARY KEY (run, counter, rank)
) WITHOUT ROWID;
