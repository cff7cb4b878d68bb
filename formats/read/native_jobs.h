/* Which raw files make one run, and which process has each rank. These are hooks of Format. */
#pragma once

#include "formats/format.h"

void native_identify(const Input *input, Identity *identity);
void native_choose_run(Identity *const *files, size_t count);
