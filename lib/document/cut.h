/* Cutting texts to a width. They have been through append_visible, and widths count places on a terminal.
 * Each function that appends gives the width of what it appended. */
#pragma once

#include <glib.h>

size_t visible_width(const char *text);

/* Both ends of a text tell it from others, so the cut is near the middle. */
size_t append_cut(GString *out, const char *text, size_t width);

/* The longest end of a routine's name that starts with a scope and fits; failing that, all from its own name
 * on. */
const char *name_within(const char *name, size_t width);

/* Drops outer scopes, then cuts arguments and notes, and only then the routine's own name. */
size_t append_cut_name(GString *out, const char *name, size_t width);

/* The same, but the own name stays whole, as does a text that is no qualified name. It may be wider than
 * `width`. */
size_t append_sparing_own_name(GString *out, const char *name, size_t width);
