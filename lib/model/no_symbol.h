/* The routine that stands for code which no symbol covers. */
#pragma once

#include "lib/model/catalog.h"

/* Finds or adds `<no symbol in FILE>`, or `<no symbol>` if the name of the code's file is NULL or empty. */
Id catalog_add_no_symbol(Catalog *catalog, const char *file_name);

/* What follows `<no symbol in ` in such a routine's name, closing bracket and all; else NULL. */
const char *no_symbol_file_name(const Routine *routine);
