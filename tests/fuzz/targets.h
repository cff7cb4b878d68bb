/* What the fuzzer feeds, and what the ordinary tests replay its findings through. A target takes any bytes,
 * and aborts if the code under it breaks a promise. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Every format of the registry, then the other parsers. */
GPtrArray *fuzz_target_names(void);

/* True if the bytes were accepted. */
bool fuzz_target_run(const char *name, GBytes *bytes);
