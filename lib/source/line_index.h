/* The times or counts of source lines by file and line, whatever routines they are of. */
#pragma once

#include "lib/model/summary.h"

typedef struct {
    const Item *item; /* one of the line's */
    Figure sum;       /* self time of KIND_LINE, executions of KIND_LINE_COUNT */
} LineFigure;

typedef struct LineIndex LineIndex;

LineIndex *line_index_create(const Catalog *catalog, Kind kind, const Summary *summary);
void line_index_destroy(LineIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineIndex, line_index_destroy)

const LineFigure *line_index_find(const LineIndex *index, Id file,
                                  uint32_t line); /* NULL if absent, or for NULL */
