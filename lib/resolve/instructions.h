/* The instructions at a run's hottest addresses, which the run keeps so as to outlive its executable. */
#pragma once

#include "lib/model/raw.h"
#include "lib/model/summary.h"
#include "lib/resolve/modules.h"

/* Sets the text of the hottest KIND_ADDRESS items. In a sole module, an address stands for the rest of its
 * bin. Called after the workers have ended. */
void disassemble_hottest(const Modules *modules, const BinLayout *bins, Catalog *catalog,
                         const Summary *addresses);
