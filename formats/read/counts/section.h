/* A section is what one listing or record says of one source. */
#pragma once

#include "formats/read/counts/count.h"

typedef struct {
    uint32_t line;
    Id blocks; /* a text that lists the counts of its blocks, or NO_ID */
    Count count;
    const char *text; /* kept by the catalog, or NULL */
} CountedLine;

typedef struct {
    const char *name; /* a symbol, or already demangled */
    uint32_t line;    /* 0 if unknown, like end_line */
    uint32_t end_line;
    Count calls; /* may be unknown */
} CountedRoutine;

typedef struct {
    char *path;
    GArray *lines;    /* CountedLine */
    GArray *routines; /* CountedRoutine */
} Section;

void section_init(Section *section);
void section_clear(Section *section);

/* What several records of one line in one section mean. */
typedef enum {
    REPEATS_ADD,
    REPEATS_ARE_DETAIL, /* the first is the line's count, and the others break it down */
    REPEATS_ARE_BLOCKS, /* the largest is the line's count */
} Repeats;

/* Leaves each line once, in order. */
void section_merge_repeats(Section *section, Repeats repeats, Reading *reading);
