/* Users' text as valid UTF-8 in which every character shows. */
#pragma once

#include <glib.h>

/* Appends text with control characters and invalid bytes as \xNN, so that it cannot steer a terminal or a CI
 * job, and a tab as a blank. Gives the columns that it takes. */
size_t append_visible(GString *out, const char *text);

/* The columns that a terminal gives to one that is shown as itself. */
size_t character_width(gunichar character);

/* What append_visible appends, as a new string; and that escaped for the text or a quoted attribute of HTML
 * or XML. */
char *visible_text(const char *text);
char *visible_markup(const char *text);
