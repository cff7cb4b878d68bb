/* Within lib/store: the bulk of a large one-peer run's arcs, lines, line counts and addresses, which as a row
 * each would take most of an import. A stretch is consecutive items as a JSON array, which the views unfold.
 * Each item is [routine, file, line, f2, f0, parent, f1, number, label]: 0 for no id, -1 for an unknown
 * figure, and without the trailing fields that are one of those. In a counter other than the primary one, [0]
 * stands for an item that it lacks. */
#pragma once

#include "lib/store/inserter.h"

bool kind_uses_stretches(const Dataset *dataset, Kind kind);

/* A stretch has no room for text, flags or a negative number. */
bool item_fits_stretch(const Dataset *dataset, Kind kind, Id item);

typedef struct {
    Inserter inserter;
    const Dataset *dataset;
    Kind kind;
    GString *text; /* of the stretch being built */
    Id first_item;
    uint32_t item_count;
} StretchWriter;

StretchWriter stretch_writer_start(Store *store, const Dataset *dataset, Kind kind);
void stretch_writer_clear(StretchWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StretchWriter, stretch_writer_clear)

void stretch_writer_add(StretchWriter *writer, Id item); /* in rising order */

/* Writes what is left, and reports the first failure. */
bool stretch_writer_flush(StretchWriter *writer, GError **error);

/* The statement for load_next_stretches. */
Statement select_stretches(Store *store);

/* For the primary counter: restores the stretches that carry on from the catalog's last item, for as long as
 * there is one. */
void load_next_stretches(Statement *select, const Dataset *dataset, Summary *summary);

/* For another counter, once the catalog has the items: restores the figures in all its stretches. */
bool load_stretched_figures(const Dataset *dataset, Summary *summary, GError **error);
