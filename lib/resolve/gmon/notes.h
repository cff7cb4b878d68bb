/* What a user should know before trusting a gmon profile. Each note needs a reason in the data. */
#pragma once

#include "lib/model/summary.h"
#include "lib/resolve/gmon/program.h"

/* Called after the workers have ended, with the run's catalog and merged summaries. */
void add_gmon_notes(const GmonProgram *program, Run *run, const Counter *counter, Catalog *catalog,
                    Summary *const summaries[KIND_COUNT]);
