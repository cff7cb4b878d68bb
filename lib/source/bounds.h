/* Profiles often know only a few lines of a routine. Its source shows where it begins and ends. */
#pragma once

#include "lib/source/text.h"

/* Widens *first .. *last, which lie in the routine, up to the line that names it and down to its closing
 * brace or Fortran END, as far as the layout of the text shows them. Takes NULL for the source. */
void source_widen_to_routine(const SourceText *source, const char *name, uint32_t *first, uint32_t *last);
