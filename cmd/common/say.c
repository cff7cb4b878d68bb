#include "cmd/common/say.h"

#include "lib/util/visible.h"

#include <stdio.h>

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) text = g_string_new("profkit: ");
    g_auto(GStrv) lines = g_strsplit(message, "\n  ", -1);
    for (size_t i = 0; lines[i]; i++) {
        if (i > 0)
            g_string_append(text, "\n  - ");
        append_visible(text, lines[i]);
    }
    fflush(stdout); /* so that the two streams stay in order where they meet */
    fprintf(stderr, "%s\n", text->str);
}
