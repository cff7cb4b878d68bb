#include "lib/binary/debug_texts.h"

#include <glib.h>

struct DebugTexts {
    GMutex lock;
    GStringChunk *copies;
};

DebugTexts *debug_texts_create(void)
{
    DebugTexts *texts = g_new(DebugTexts, 1);
    g_mutex_init(&texts->lock);
    texts->copies = g_string_chunk_new(4096);
    return texts;
}

void debug_texts_destroy(DebugTexts *texts)
{
    if (!texts)
        return;
    g_mutex_clear(&texts->lock);
    g_string_chunk_free(texts->copies);
    g_free(texts);
}

const char *debug_texts_keep(DebugTexts *texts, const char *text)
{
    if (!text || !*text)
        return NULL;
    g_mutex_lock(&texts->lock);
    const char *copy = g_string_chunk_insert_const(texts->copies, text);
    g_mutex_unlock(&texts->lock);
    return copy;
}

const char *debug_texts_keep_path(DebugTexts *texts, const char *path)
{
    if (!path)
        return NULL;
    if (g_path_is_absolute(path)) {
        g_autofree char *canonical = g_canonicalize_filename(path, NULL);
        return debug_texts_keep(texts, canonical);
    }
    while (g_str_has_prefix(path, "./"))
        path += 2;
    return debug_texts_keep(texts, path);
}
