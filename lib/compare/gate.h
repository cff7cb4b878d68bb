/* `profkit check`: the regression gate, over all of a project's benchmarks. */
#pragma once

#include "lib/compare/assessment.h"

/* Worst first. */
typedef enum {
    OUTCOME_REGRESSION,
    OUTCOME_INCONCLUSIVE,
    OUTCOME_NOT_RUN, /* of a benchmark that the new side lacks */
    OUTCOME_NO_BASELINE,
    OUTCOME_PASS,
    OUTCOME_COUNT
} Outcome;

const char *outcome_name(Outcome outcome);

typedef struct {
    const Rules *rules;
    const Selection *selection;
    bool same_machine;
    bool allows_missing_baseline;
} GateOptions;

typedef struct {
    const char *name;       /* may be NULL */
    Document *document;     /* the gate's, if it is the only benchmark */
    Rules rules;            /* borrows the gate's, but has the default measures that suit these runs */
    Comparison *comparison; /* these two are NULL under OUTCOME_NOT_RUN */
    Assessment *assessment;
    Outcome outcome;
} CheckedBenchmark;

typedef struct {
    Document *document; /* borrowed */
    const GateOptions *options;
    GPtrArray *benchmarks; /* CheckedBenchmark, the worst first */
    Outcome outcome;
} Gate;

/* Takes the runs of the Benchmarks, some of which must have new ones, and writes the report into the
 * document. That borrows from the gate, which borrows its arguments. A rule or filter that matches nothing in
 * any benchmark is ERROR_USAGE. */
Gate *gate_check(const GPtrArray *benchmarks, const GateOptions *options, Document *document, GError **error);
void gate_destroy(Gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, gate_destroy)

static inline CheckedBenchmark *gate_benchmark(const Gate *gate, guint index)
{
    return gate->benchmarks->pdata[index];
}
