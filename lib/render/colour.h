/* Within lib/render: the terminal's escape sequences. */
#pragma once

#include "lib/render/render.h"

#define COLOUR_BOLD "\033[1m"
#define COLOUR_FAINT "\033[2m"
#define COLOUR_BOLD_RED "\033[1;31m"
#define COLOUR_RED "\033[31m"
#define COLOUR_YELLOW "\033[33m"
#define COLOUR_GREEN "\033[32m"
#define COLOUR_CYAN "\033[36m"
#define COLOUR_OF_TEXT "\033[39m" /* ends a colour, but not bold or faint */
#define COLOUR_RESET "\033[0m"

/* These do nothing if the colour is NULL, or the style has no colours. */
static inline void colour_begin(GString *out, const Style *style, const char *colour)
{
    if (style->colour && colour)
        g_string_append(out, colour);
}

static inline void colour_end(GString *out, const Style *style, const char *colour)
{
    if (style->colour && colour)
        g_string_append(out, COLOUR_RESET);
}
