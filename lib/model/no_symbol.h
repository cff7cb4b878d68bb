/* The routine that stands for code which no symbol covers. */
#pragma once

#include "lib/model/catalog.h"

/* Finds or adds `<no symbol in FILE>`, or `<no symbol>` if the name of the code's file is NULL or empty. */
Id catalog_add_no_symbol(Catalog *catalog, const char *file_name);
