/* Findings as tables and words. */
#pragma once

#include "lib/compare/findings.h"

typedef struct Namer Namer;

/* Names the items of a comparison so that namesakes can be told apart. */
Namer *namer_create(const Comparison *comparison);
void namer_destroy(Namer *namer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Namer, namer_destroy)

/* "solve", "init (mesh.c)", "/main/step/solve", "solve.c:42" or "(whole run)". The namer owns it. */
const char *namer_label(Namer *namer, Kind kind, Id item);

Unit measure_unit(const Comparison *comparison, Measure measure);

/* A figure of the measure with its unit: "1.20 s", "4000", "1.25x". */
Words measure_words(const Comparison *comparison, Measure measure, long double value);

/* "self time", "calls", ... */
const char *measure_title(Measure measure);

/* The percentage by which new exceeds base; not finite if base is 0. */
double finding_change(const Finding *finding);

/* An integer if the amount is whole. */
Cell amount_cell(long double amount);

/* Whether the machine's speed differs by enough to mention. */
bool speed_matters(const Judge *judge);

/* How many of the first `count` findings --item keeps. */
guint count_within_item_limit(const Judge *judge, guint count);

/* Adds the first `count` findings to the document: as `findings` for programs, or as a table for each measure
 * for people. `explanations` is NULL, or has a text for each of the first few. Gives the last table. */
Table *tabulate_findings(const Judge *judge, guint count, const GPtrArray *explanations);

/* Says how the machine's speed was allowed for and whether a test applied; JSON gets `machine`. */
void describe_judgement(const Judge *judge);
