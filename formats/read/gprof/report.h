/* The figures of one of gprof's reports, gathered from its two tables and made into a peer's rows. Namesakes
 * and clones add up. */
#pragma once

#include "formats/read/gprof/lines.h"

#define GPROF_PRINTED_STEP (10 * MILLISECOND)

typedef struct GprofReport GprofReport;

GprofReport *gprof_report_create(Reading *reading);
void gprof_report_destroy(GprofReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GprofReport, gprof_report_destroy)

/* These cut up the row's name. */
void gprof_report_add_flat_row(GprofReport *report, const GprofFlatRow *row, double per_call_unit);
void gprof_report_add_entry(GprofReport *report, const GprofGraphRow *row);
void gprof_report_add_arc(GprofReport *report, const GprofGraphRow *row);

/* At the rule between two entries of the call graph. */
void gprof_report_end_entry(GprofReport *report);

/* True once a sum has passed 2^63. */
bool gprof_report_overflowed(const GprofReport *report);

/* Adds the routines' rows and the profiled time. `stated_time` is the whole that a heading gave, or 0. False
 * if there is no routine. */
bool gprof_report_finish(GprofReport *report, Figure stated_time);
