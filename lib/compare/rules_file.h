/* Reading the INI file of `check --rules`, which docs/ci.md describes. */
#pragma once

#include "lib/compare/rules.h"

/* `text` need not end in NUL; `path` is only for messages. Failures are ERROR_USAGE, and name the line. */
Rules *rules_parse(const char *path, const char *text, size_t size, GError **error);
