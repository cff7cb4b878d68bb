/* The process statistics that `profkit record` provides, beside those of kind.h. */
#pragma once

#include "lib/model/kind.h"

#define STAT_COMPUTE "compute time"
#define STAT_ACTIVE "active time"
#define STAT_IDLE "idle time"
#define STAT_OPENMP_IDLE "OpenMP idle time" /* once runtimes are folded */
#define STAT_OVERHEAD "overhead time"
#define STAT_USER "user time"
#define STAT_SYSTEM "system time"
#define STAT_VOLUNTARY_SWITCHES "voluntary switches"
#define STAT_INVOLUNTARY_SWITCHES "involuntary switches"
#define STAT_SAMPLES "samples"
#define STAT_TASK_CLOCK_SAMPLES "samples with the task clock" /* the others had only the scheduler's tick */
#define STAT_UNPLACED "unplaced system time"                  /* seen, but in no routine */
#define STAT_OUTSIDE "time outside regions"                   /* of timers that say it: in no routine */

#define SECTION_MESSAGES "messages"
#define SECTION_EVENTS "events"
#define SECTION_HOST "host"

typedef struct {
    const char *section;
    const char *label;   /* of the KIND_PROCESS item */
    const char *raw_key; /* in a raw file's `stat` line; NULL if it is worked out at import */
} KnownStatistic;

/* In the order in which they are shown; ends with a NULL label. */
extern const KnownStatistic known_statistics[];

/* The closing entry if the label is not known. */
const KnownStatistic *statistic_labelled(const char *label);
