/* Where the routines that gained time may have got it from, in a change that only moved work about.
 *
 * First a new routine is paired with a vanished one of its size and caller: it was renamed, and the two are
 * one from there on. Then each loss is shared out among the gains, the likeliest way first:
 *
 * 1. between routines whose names differ only in a lambda's number, a signature or a file;
 * 2. between a caller and a callee;
 * 3. to a new routine, from one with the same caller, which was split;
 * 4. from a vanished routine to any.
 *
 * No loss is given twice, so what a routine gained beyond its sources is a real gain. */
#pragma once

#include "lib/compare/assessment.h"

/* A routine to be judged together with one that gained. */
typedef struct {
    Id item;
    double fraction; /* of it; the rest goes with other routines */
    double given;    /* how much of its loss that comes to */
    bool is_former_name;
    bool is_former_host; /* it may have held the gainer's code, though it was not seen to lose as much */
} Source;

typedef struct Moves Moves;

/* For a measure of routines. Calls do not move, so for those it finds only renames. */
Moves *moves_find(const Assessment *assessment, Measure measure, GError **error);
void moves_destroy(Moves *moves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Moves, moves_destroy)

/* A routine's Sources, the one that gave most first; NULL if it has none. */
const GArray *moves_sources(const Moves *moves, Id item);
