/* Names for the items of a run set, with namesakes told apart. */
#pragma once

#include "lib/compare/run_set.h"

typedef struct ItemLabels ItemLabels;

/* Borrows the set, whose runs' routines must have been read. */
ItemLabels *item_labels_create(const RunSet *set);
void item_labels_destroy(ItemLabels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ItemLabels, item_labels_destroy)

/* "solve", "init (mesh.c)", "/main/step/solve", "solve.c:42" or, for NO_ID, "(whole run)". It lasts as long
 * as `labels`. */
const char *item_label(ItemLabels *labels, Kind kind, Id item);

/* The same for a sentence, where people get a short name. */
const char *item_words(ItemLabels *labels, Kind kind, Id item);

/* "routine", "loop", "path" or "line". */
const char *item_noun(Kind kind);
