/* Sets of ranks as people write them: "1-3,5". */
#pragma once

#include "lib/util/error.h"

#include <stdint.h>

typedef struct {
    int32_t first;
    int32_t last;
} Range;

/* The Ranges in the text, or NULL if it is not such a list. */
GArray *ranges_parse(const char *text);
bool ranges_contain(const GArray *ranges, int32_t number);

enum { RANGES_LISTED = 8 };

/* Collects rising numbers for a message, which names only the first few ranges. Start it as {0}. */
typedef struct {
    Range ranges[RANGES_LISTED];
    unsigned listed;
    bool cut;
    uint32_t count;
} RangeList;

void range_list_add(RangeList *list, int32_t first, int32_t last); /* nothing if last < first */
char *range_list_words(const RangeList *list);
