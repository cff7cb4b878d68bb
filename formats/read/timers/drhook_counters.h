/* What DrHook's rows hold beside time, as counters: the sizes that the program passed, and in a counter
 * profile the operations that its rates imply. */
#pragma once

#include "formats/read/timers/drhook_table.h"

#define DRHOOK_SIZE_COUNTER "size"

/* Whether the line is like `(24,576; 2,000; 8,192)`. */
bool drhook_is_size_line(const char *line);

/* Gives the table's last row the sizes in that line, which is changed. */
void drhook_take_sizes(DrHookTable *table, const Reading *reading, char *line);

/* Gives the table's last row the operations that follow from its columns MIPS, MFlops and Div-%. */
void drhook_take_rates(DrHookTable *table, const Reading *reading, const char *columns);

/* Call after drhook_table_fill_peer, with time as the reading's first counter. */
bool drhook_add_counters(const DrHookTable *table, Reading *reading, Peer *peer, GError **error);
