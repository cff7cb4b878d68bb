/* A scaling study: a run set grouped by size, with each routine's time at each size.
 *
 * A size's time is that of its slowest peer. A row's time is that of the average peer, on its busiest thread.
 * Two rows that are no routines hold the difference, so that the rows add up to the size's time, and their
 * losses to the whole loss. Amounts are means over the repeats of a size, and NAN where unknown. */
#pragma once

#include "lib/compare/scaling/law.h"
#include "lib/compare/scaling/run_times.h"
#include "lib/compare/scaling/size.h"

typedef struct {
    Axis axis;
    bool is_weak;
    bool by_path;
    double predicted_size; /* 0 for no prediction */
    double min_efficiency; /* from 0 to 1; 0 for no limit */
} StudyOptions;

typedef struct {
    double size;
    GArray *runs; /* guint: their numbers in the set */
    uint32_t ranks;
    uint32_t threads;
    double time;
    double least_time; /* among the repeats */
    double most_time;
    double mean_time; /* over peers */
    double load_balance;
    double imbalance; /* see RunTimes */
} StudySize;

typedef enum {
    PART_ITEM,    /* a routine or a call path */
    PART_WAITING, /* by how much the slowest peer outlasts the average one */
    PART_REST     /* the average peer's time outside all items */
} Part;

typedef enum {
    CAUSE_UNKNOWN,
    CAUSE_SERIAL,
    CAUSE_IMBALANCED,
    CAUSE_GROWING,
    CAUSE_WAITING, /* for workers that have more to do */
    CAUSE_STARTUP,
    CAUSE_COMMUNICATION,
    CAUSE_GROWING_COMMUNICATION
} Cause;

typedef struct StudyRow StudyRow;
struct StudyRow {
    Part part;
    Id item;                /* in the set's catalog; NO_ID for the other parts */
    const Routine *routine; /* likewise NULL */
    double *times;          /* these two by size */
    double *totals;
    ItemTimes smallest; /* at those sizes */
    ItemTimes largest;
    double loss; /* against ideal scaling, at the largest size */

    Cause cause;             /* see causes.h */
    const StudyRow *awaited; /* under CAUSE_WAITING: the row that explains most of that, or NULL */

    bool has_law; /* see prediction.h */
    Law law;
    Interval predicted; /* NAN without a law that fits */
};

typedef struct {
    RunSet *set; /* borrowed */
    StudyOptions options;
    Kind kind;
    bool rows_overlap; /* the runs have no self times, so rows are totals, and there are no other parts */
    bool is_elapsed;   /* the sizes' times; else they are what the counter saw */
    const char *estimate_remark; /* NULL if the rows were measured */
    GArray *sizes;               /* StudySize, rising; at least two */
    GPtrArray *rows;             /* StudyRow, the greatest loss first */
} Study;

/* Reads and releases the runs. */
Study *study_create(RunSet *set, const StudyOptions *options, GError **error);
void study_destroy(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_destroy)

static inline StudySize *study_size(const Study *study, guint index)
{
    return &g_array_index(study->sizes, StudySize, index);
}

static inline guint study_last(const Study *study)
{
    return study->sizes->len - 1;
}

static inline StudyRow *study_row(const Study *study, guint index)
{
    return study->rows->pdata[index];
}

/* These go by the smallest size, whose speed-up and efficiency are 1. */
double study_growth(const Study *study, guint index);       /* of the size */
double study_ideal_factor(const Study *study, guint index); /* of a time that scales ideally */
double study_efficiency(const Study *study, guint index);
double study_speedup(const Study *study, guint index); /* under weak scaling, of the work done in a second */

/* At the largest size; 0 or less if it scales ideally or better. */
double study_loss(const Study *study);

/* NAN unless time is lost. */
double study_share_of_loss(const Study *study, const StudyRow *row);

/* The index of the least efficient size. */
guint study_worst_size(const Study *study);

bool study_passes(const Study *study);

/* Whether its time is, or may be, waiting for other workers. */
bool study_row_waits(const StudyRow *row);
