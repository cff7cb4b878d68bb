/* `profkit scaling`: how runs of several sizes fall short of ideal scaling, and in which routines. */
#pragma once

#include "lib/compare/scaling/study.h"

/* Adds the header and the tables to the set's document, and releases the runs. Sets *charts, unless `charts`
 * is NULL, to an array of Chart. Sets *passed to whether every size has the least efficiency asked for. */
bool report_scaling(RunSet *set, const StudyOptions *options, GPtrArray **charts, bool *passed,
                    GError **error);
