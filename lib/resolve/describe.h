/* What the modules say of a run as a whole. */
#pragma once

#include "lib/resolve/modules.h"

/* Sets the run's program, build id, executable and source root, and notes the modules that could not be read.
 * Called after the workers have ended. */
void describe_modules(const Modules *modules, Run *run);
