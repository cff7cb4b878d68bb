/* The options that say which changes count, in `check`, `diff` and `history`. */
#pragma once

#include "cmd/common/options.h"
#include "lib/compare/settings.h"

extern const Option threshold_options[]; /* the floors, and --same-machine */

/* Puts --metric and the floors into the settings. */
bool settings_from(const Arguments *arguments, Settings *settings, GError **error);
