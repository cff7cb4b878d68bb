/* One copy of each name and path from a binary's debug information. Safe on any thread. */
#pragma once

typedef struct DebugTexts DebugTexts;

DebugTexts *debug_texts_create(void);
void debug_texts_destroy(DebugTexts *texts);

/* Both give NULL for a text that is NULL or empty. */
const char *debug_texts_keep(DebugTexts *texts, const char *text);

/* Without "." and "..". A relative path, as -ffile-prefix-map leaves it, stays relative. */
const char *debug_texts_keep_path(DebugTexts *texts, const char *path);
