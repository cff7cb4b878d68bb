/* Slots that a peer's packed rows leave out, because they follow exactly from its other figures. A format
 * declares them, a flag of the run records that, and a dataset works them out again when the rows are read.
 */
#pragma once

#include "lib/model/run.h"

typedef struct {
    RunFlags run_flag; /* stored, so the rest of the record can never change */
    Kind kind;
    unsigned slots;   /* those left out, as bits */
    Kind needed_kind; /* of the other rows that `derive` reads */
    bool (*derive)(Peer *peer, GError **error);
} DerivedSlots;

/* Arcs' times, where they were shared out by call counts. They would be half of such a run's store. */
extern const DerivedSlots propagated_arc_times;

/* NULL if the run's packed rows of that kind are whole. */
const DerivedSlots *run_derived_slots(const Run *run, Kind kind);

/* The slots of a kind that a peer's packed rows hold, as bits. */
unsigned run_packed_slots(const Run *run, Kind kind);
