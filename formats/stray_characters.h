/* What a terminal or a web page adds to a profile's text. It is hard to see, so a message must name it. */
#pragma once

#include <stddef.h>

/* A sentence that names the cause and the cure, with its leading full stop; "" if the text has none or is
 * binary. */
const char *stray_characters_advice(const char *text, size_t size);
