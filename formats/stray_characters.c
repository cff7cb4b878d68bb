#include "formats/stray_characters.h"

#include "lib/util/limits.h"

#include <glib.h>
#include <string.h>

static const struct {
    const char *bytes;
    const char *advice;
} strays[] = {
    {"\033[", ". It has a terminal's colour codes; remove them with: sed 's/\\x1b\\[[0-9;]*[mK]//g'"},
    {"\xc2\xa0",
     ". It has no-break spaces, as from a web page; make them blanks with: sed 's/\\xc2\\xa0/ /g'"},
};

const char *stray_characters_advice(const char *text, size_t size)
{
    const size_t searched = MIN(size, (size_t)MEBIBYTE);
    if (searched == 0 || memchr(text, '\0', searched))
        return "";
    for (size_t i = 0; i < G_N_ELEMENTS(strays); i++) {
        if (memmem(text, searched, strays[i].bytes, strlen(strays[i].bytes)))
            return strays[i].advice;
    }
    return "";
}
