/* Telling the user's own lines from those of the libraries that were compiled into the program. */
#pragma once

#include "lib/model/catalog.h"

/* `root` is the program's source root, or NULL. Outside it, all is own but headers and installed files. */
bool source_is_own(const char *root, const char *file);

/* The innermost own line of a chain of inlined calls, an item of KIND_INLINED_LINE, as the key of a
 * KIND_LINE. Its line is 0 if there is none. */
ItemKey own_line_in_chain(const Catalog *catalog, const char *root, Id chain);
