/* Messages on standard error. */
#pragma once

#include <glib.h>

/* One line, after "profkit: ". A line break before two blanks starts an item of a list; any other control
 * character is shown as an escape, so that users' text cannot steer the terminal. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
