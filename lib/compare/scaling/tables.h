/* The tables of a scaling study. */
#pragma once

#include "lib/compare/scaling/row_names.h"

Table *add_size_table(const Study *study);

/* Of the rows that the filters and --item keep. For people, the laws get a table of their own. */
bool add_row_tables(const Study *study, ItemLabels *labels, GError **error);
