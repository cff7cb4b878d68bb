/* -pg drops every sample taken in a shared library. The program's code still shows which libraries it calls,
 * and from where. A suspect is a routine whose calls may hold much of the missing time. */
#pragma once

#include "lib/model/summary.h"
#include "lib/resolve/modules.h"

typedef struct {
    const Module *module;
    Catalog *catalog;
    const Summary *routines;
    Figure time; /* of all routines and peers */
    Figure sample_period;
} SampledProgram;

/* "solve calls exp, pow (libm); main calls ...", for the caller to free. NULL if there are none. */
char *describe_suspects(const SampledProgram *program);
