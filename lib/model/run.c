#include "lib/model/run.h"

#include "lib/model/line_notes.h"
#include "lib/util/limits.h"

#include <string.h>

Run *run_create(void)
{
    Run *run = g_new0(Run, 1);
    run->tags = dictionary_create();
    run->facts = dictionary_create();
    run->notes = dictionary_create();
    run->sources = dictionary_create();
    return run;
}

void run_destroy(Run *run)
{
    if (!run)
        return;
    g_free(run->uuid);
    g_free(run->name);
    g_free(run->program);
    g_free(run->format);
    g_free(run->build_id);
    g_tree_unref(run->tags);
    g_tree_unref(run->facts);
    g_tree_unref(run->notes);
    g_tree_unref(run->sources);
    g_free(run);
}

void run_note(Run *run, const char *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_tree_replace(run->notes, g_strdup(topic), g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void run_add_metadata(Run *run, const char *key, const char *value)
{
    static const char *const reserved[] = {
        FACT_CPU_TIME, FACT_BIN_BYTES, FACT_EXECUTABLE, FACT_EXPECTED_PEERS, FACT_BUILT, FACT_PROFILED,
        FACT_ENDED_BY, FACT_SHARD,     FACT_SHARD_OF,   FACT_SOURCE_ROOT,    FACT_UNIT,  NULL};
    const bool is_reserved = g_strv_contains(reserved, key) || g_str_has_prefix(key, FACT_OPENER_OF);
    g_autofree char *free_key = g_strconcat(is_reserved ? "metadata." : "", key, NULL);
    dictionary_set(run->facts, free_key, value);
}

/* Where two files disagree the first value in sort order wins, so that the order of reading does not matter.
 */
static void absorb_text(char **into, const char *text)
{
    if (!text || (*into && strcmp(*into, text) <= 0))
        return;
    g_free(*into);
    *into = g_strdup(text);
}

static void absorb_dictionary(Dictionary *into, Dictionary *from)
{
    DICTIONARY_EACH (node, from) {
        const char *known = dictionary_get(into, g_tree_node_key(node));
        if (!known || strcmp(g_tree_node_value(node), known) < 0)
            dictionary_set(into, g_tree_node_key(node), g_tree_node_value(node));
    }
}

void run_absorb(Run *run, const Run *other)
{
    absorb_text(&run->program, other->program);
    absorb_text(&run->build_id, other->build_id);
    run->threads = MAX(run->threads, other->threads);
    run->flags |= other->flags;
    absorb_dictionary(run->tags, other->tags);
    absorb_dictionary(run->facts, other->facts);
    absorb_dictionary(run->notes, other->notes);
    run_trim_line_notes(run);
    absorb_dictionary(run->sources, other->sources);
}

int32_t run_expected_peers(const Run *run)
{
    const char *stated = dictionary_get(run->facts, FACT_EXPECTED_PEERS);
    gint64 peers = 0;
    if (!stated || !g_ascii_string_to_signed(stated, 10, 1, LIMIT_PEERS, &peers, NULL))
        return 0;
    return (int32_t)peers;
}

bool run_check_has_peers(const Run *run, GError **error)
{
    if (!(run->flags & RUN_STATISTICS_ONLY))
        return true;
    return fail(error, ERROR_NO_DATA,
                "this needs the figures of each peer, and the run's files give only statistics over them");
}
