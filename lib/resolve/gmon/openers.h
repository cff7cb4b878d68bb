/* gmon.out has no arc to the body of an OpenMP region, and the routine that a body is named after is often
 * inlined. The executable's code shows which routine passes the body to the runtime. */
#pragma once

#include "lib/model/run.h"
#include "lib/resolve/modules.h"

/* Adds FACT_OPENER_OF for each body whose name does not tell. */
void note_openers(const Module *module, Run *run);
