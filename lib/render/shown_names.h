/* The routines' names in a command's result, shortened together: so no two are alike, and a routine has one
 * name in every table and picture. */
#pragma once

#include "lib/render/html.h"

ShortNames *shown_names(const Document *document, const Illustrations *illustrations);
