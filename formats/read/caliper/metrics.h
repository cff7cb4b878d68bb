/* What Caliper's columns mean. */
#pragma once

#include "formats/read/caliper/caliper.h"

/* What a column gives of a figure. Rows of single ranks have only the first. */
typedef enum { PART_SUM, PART_MIN, PART_MAX, PART_MEAN, PART_RANKS, PART_VARIANCE, PART_COUNT } Part;

/* The columns of one figure, such as inclusive time. */
typedef struct {
    const Attribute *parts[PART_COUNT]; /* NULL where there is none */
    Figure scale;                       /* what makes a figure of a value */
} FigureColumns;

/* Something measured, which becomes a counter. */
typedef struct {
    const char *measure; /* interned */
    Counter counter;
    FigureColumns of_slot[SLOT_TOTAL + 1];
} Metric;

typedef struct {
    bool reduced; /* the rows are statistics over ranks */
    bool sampled;
    GArray *list; /* Metric; each is the reading's counter of that number */
    FigureColumns calls;
    const Attribute *snapshots; /* how many events or samples a row stands for; may be NULL */
} Metrics;

AttributeUse attribute_use(const Attribute *attribute);

/* Chooses among the surveyed attributes, and declares the counters. `channel` may be NULL. */
bool metrics_choose(Metrics *metrics, Reading *reading, const GPtrArray *attributes, const char *channel,
                    GError **error);
void metrics_clear(Metrics *metrics);

static inline const Metric *metric_at(const Metrics *metrics, guint number)
{
    return &g_array_index(metrics->list, Metric, number);
}
