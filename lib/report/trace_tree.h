/* The paths of a ranking as a tree of call traces: their order, and how each is spelt. */
#pragma once

#include "lib/select/ranking.h"

typedef struct {
    Id root;
    uint32_t depth; /* its routines, not counting statements */
    uint32_t order; /* its place in a walk of the tree */
} TracePosition;

typedef struct {
    const Catalog *catalog;
    const Selection *selection;
    TracePosition *positions; /* by path; set for those ranked, and those that lead to them */
} TraceTree;

/* Borrows from the ranking's view. */
TraceTree *trace_tree_create(const Ranking *paths);
void trace_tree_destroy(TraceTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceTree, trace_tree_destroy)

typedef struct {
    const char *file; /* may be NULL */
    uint32_t line;    /* 0 if unknown */
} TracePlace;

/* The call site where the run knows it, else where the routine starts. */
TracePlace trace_place(const TraceTree *tree, Id path);

/* Whether the source did not record the path's outer routines. */
bool trace_is_partial(const TraceTree *tree, Id path);

/* The path, as deep as the selection asks: a trace for people, and otherwise its text. */
Cell trace_cell(const TraceTree *tree, Id path, Table *table);
