/* How tables look, from the options, the environment and the terminal. */
#pragma once

#include "cmd/common/options.h"
#include "lib/render/render.h"

extern const Option
    style_options[]; /* --long, --time-unit, --[no-]truncate, --full-names, --[no-]file-path */

bool style_from(const Arguments *arguments, Style *style, GError **error);
