/* Files that users pass by mistake, and what to do instead. */
#pragma once

#include "formats/input.h"

/* Why the file is surely not one that a reader takes, and what to do; NULL if nothing is known against it. */
const char *why_not_a_profile(const Input *opening);

/* For a file that no format knew: a message that names it, if it looks like a profile all the same; else
 * NULL. The caller frees it. */
char *why_unrecognised(const Input *whole);
