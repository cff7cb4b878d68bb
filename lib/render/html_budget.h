/* Within lib/render: keeping the page small. Each part of it has a budget of bytes, and takes its heaviest
 * entries until that is spent. With the grids (under 0.8 MB at their largest), they stay under 5 MB. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    BUDGET_OF_TABLES = 2000 * 1000,
    BUDGET_OF_PLAIN_TABLES = 200 * 1000,
    BUDGET_OF_FRAMES = 600 * 1000,
    BUDGET_OF_CALLS = 800 * 1000,
    BUDGET_OF_SOURCES = 400 * 1000,
    BUDGET_OF_OTHER_COUNTERS = 3000 * 1000, /* on top of those, for all of them, compressed */
};

/* A portion: what the budgets of one counter's parts are multiplied by. */
#define WHOLE_BUDGETS 1.0

static inline int64_t budget_portion(int64_t bytes, double portion)
{
    return (int64_t)((double)bytes * portion);
}

/* How the page's data has a '<', so that nothing in it can end the script element or open a comment. */
#define ESCAPED_LESS_THAN "\\u003c"

typedef struct {
    int64_t bytes_left; /* the last entry may overdraw it */
} Budget;

static inline bool budget_has_room(const Budget *budget)
{
    return budget->bytes_left > 0;
}

/* Appends the entry to the array, which takes it, and charges its size. */
void budget_append(Budget *budget, json_t *array, json_t *entry);

/* Cuts the text from byte `start` on to what a page shows of one name or cell. */
void page_clip(GString *text, size_t start);

/* JSON strings of text made visible and clipped. NULL gives "". */
json_t *page_text(const char *text);
json_t *page_text_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
json_t *page_texts(const GPtrArray *texts);
