/* The size of a run in a scaling study, as --by names it. */
#pragma once

#include "lib/document/amount.h"
#include "lib/model/run.h"

#include <stdbool.h>

typedef enum {
    AXIS_NOT_CHOSEN, /* ranks if the runs differ in them, else threads */
    AXIS_RANKS,
    AXIS_THREADS,
    AXIS_CORES, /* ranks times threads */
    AXIS_TAG
} AxisKind;

typedef struct {
    AxisKind kind;
    const char *key; /* of a tag, or else a fact; borrowed */
} Axis;

/* "ranks", "threads", "cores" or "tag:KEY"; else ERROR_USAGE. */
bool axis_parse(const char *text, Axis *axis, GError **error);

/* "ranks", or the tag's key. */
const char *axis_name(Axis axis);

/* ERROR_NO_DATA if the run lacks the tag, or that is no positive number. */
bool axis_size_of(Axis axis, const Run *run, uint32_t ranks, uint32_t threads, double *size, GError **error);

/* False unless the whole text is a positive number. */
bool size_parse(const char *text, double *size);

Words size_number(double size);           /* "64" */
char *size_words(Axis axis, double size); /* "64 ranks", "cells 64"; the caller frees it */
