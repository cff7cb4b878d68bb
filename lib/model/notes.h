/* What a run's notes are about. A store keeps a note's topic and text alone, so the topic says which sort it
 * is.
 *
 * A hint says what the source cannot give, or how to get more. Every other note tells of data that was lost
 * or is in doubt, which a comparison must repeat. */
#pragma once

#include "lib/model/counter.h"

/* The topics of hints. */
#define NOTE_AMBIGUOUS_SOURCE "ambiguous source"
#define NOTE_DEBUG_INFORMATION "debug information"
#define NOTE_FRACTIONS "fractions"
#define NOTE_LAUNCHER "launcher"
#define NOTE_NEWER_SOURCE "newer source"
#define NOTE_NO_CALLS "calls"
#define NOTE_NO_SELF "self times"
#define NOTE_NO_PIDS "no pids"
#define NOTE_OTHER_EVENTS "other events"
#define NOTE_OUTSIDE_REGIONS "outside regions"
#define NOTE_MCOUNT "mcount"
#define NOTE_ROUNDED_CALLS "rounded calls"
#define NOTE_RUNNING_TIMERS "running timers"
#define NOTE_SINGLE_RANKS "single ranks"
#define NOTE_SHARED_LIBRARIES "shared libraries"
#define NOTE_SHORT_SOURCE "short source"
#define NOTE_TIME_UNIT "time unit"
#define NOTE_UNNAMED_THREADS "unnamed threads"
#define NOTE_WIDE_BINS "wide bins"

/* These count as hints too, since a comparison weighs the matter itself. */
#define NOTE_LOSSY_CALLS "threads"
#define NOTE_PARTIAL_PEERS "partial peers"
#define NOTE_SAMPLES "samples" /* of the primary counter */

#define NOTE_CUT_FILES "cut files"          /* some peers lack the row that ends every whole table */
#define NOTE_PEERS_WITHOUT "peers without " /* and a counter's name */

bool note_is_hint(const char *topic);

/* False if the note is about another of the run's counters. */
bool note_concerns_counter(const char *topic, const Counter *counter, bool is_primary);
