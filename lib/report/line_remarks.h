/* What a table of lines or addresses says of the time that is in none of its rows. */
#pragma once

#include "lib/select/ranking.h"

/* "12% of the time is at no known `place`", unless that is nothing. */
bool remark_on_unplaced(Table *table, const Ranking *ranking, const char *place, GError **error);

/* That, and a hint of --own-code if the first line is a library's. */
bool remark_on_lines(Table *table, const Ranking *ranking, GError **error);
