#include "formats/format.h"

#include "formats/scan.h"
#include "lib/model/line_notes.h"
#include "lib/util/limits.h"

#include <string.h>

void reading_init(Reading *reading, Catalog *catalog, CodeResolver *resolver, int32_t rank)
{
    *reading = (Reading){.catalog = catalog,
                         .resolver = resolver,
                         .run = run_create(),
                         .rank = rank,
                         .peers = g_ptr_array_new_with_free_func((GDestroyNotify)peer_destroy),
                         .by_rank = g_hash_table_new(NULL, NULL)};
}

void reading_clear(Reading *reading)
{
    if (reading->memory)
        reading->forget(g_steal_pointer(&reading->memory));
    g_clear_pointer(&reading->run, run_destroy);
    g_clear_pointer(&reading->peers, g_ptr_array_unref);
    g_clear_pointer(&reading->by_rank, g_hash_table_unref);
}

Peer *reading_peer(Reading *reading, int32_t rank)
{
    if (rank == NO_RANK)
        rank = reading->rank;
    Peer *peer = g_hash_table_lookup(reading->by_rank, GINT_TO_POINTER(rank));
    if (peer)
        return peer;
    peer = peer_create(reading->catalog, rank);
    peer->label = g_strdup(input_name(reading->input));
    g_ptr_array_add(reading->peers, peer);
    g_hash_table_insert(reading->by_rank, GINT_TO_POINTER(rank), peer);
    return peer;
}

bool reading_flush(Reading *reading, GError **error)
{
    g_hash_table_remove_all(reading->by_rank);
    return !reading->hand_over || reading->hand_over(reading, error);
}

void reading_warn(const Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    run_note_line(reading->run, input_name(reading->input), reading->lines.number, message);
}

bool reading_fail(const Reading *reading, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (reading->lines.number == 0)
        return fail(error, ERROR_INPUT, "%s: %s", reading->input->path, cause);
    return fail(error, ERROR_INPUT, "%s:%u: %s", reading->input->path, reading->lines.number, cause);
}

/* Whether a path after `known` is too deep. Only a catalog with that many paths can hold one. */
static bool gained_deep_path(const Catalog *catalog, Id known)
{
    const Id last = catalog_last_item(catalog, KIND_PATH);
    if (last <= LIMIT_PATH_DEPTH || last == known)
        return false;
    g_autofree uint32_t *depths = g_new0(uint32_t, (size_t)last + 1);
    for (Id path = 1; path <= last; path++) {
        depths[path] = depths[catalog_item(catalog, KIND_PATH, path)->key.parent] + 1;
        if (path > known && depths[path] > LIMIT_PATH_DEPTH)
            return true;
    }
    return false;
}

/* A profiler that follows its program's locale writes 0,25 for 0.25. But 1,250 may as well be 1250. */
static void explain_commas(const Lines *lines, GError *error)
{
    const char *data = lines->input->data;
    const size_t end = lines->offset - (lines->offset && data[lines->offset - 1] == '\n');
    const char *newline = memrchr(data, '\n', end), *start = newline ? newline + 1 : data;
    g_autofree char *line = g_strndup(start, (size_t)(data + end - start));
    if (!g_regex_match_simple("\\s\\d++,\\d++(\\s|:|[Ee]|$)", line, G_REGEX_RAW, 0))
        return;
    char *explained = g_strconcat(error->message,
                                  ". A number there has a comma; if it is a decimal comma, profile under "
                                  "LC_ALL=C, or convert with: sed -E 's/([0-9]),([0-9])/\\1.\\2/g'",
                                  NULL);
    g_free(error->message);
    error->message = explained;
}

bool format_read(const Format *format, Reading *reading, const Input *input, GError **error)
{
    reading->input = input;
    reading->lines = lines_start(input);
    const Id known_paths = catalog_last_item(reading->catalog, KIND_PATH);
    bool read = format->read(reading, error);
    if (reading->lines.too_long) {
        g_clear_error(error);
        read = reading_fail(reading, error, "the line is longer than %ld MiB", LIMIT_LINE_BYTES / MEBIBYTE);
    } else if (!read && error) {
        explain_commas(&reading->lines, *error);
    } else if (read && gained_deep_path(reading->catalog, known_paths)) {
        read =
            fail(error, ERROR_INPUT, "%s: a stack may have %d frames at most", input->path, LIMIT_PATH_DEPTH);
    }
    lines_clear(&reading->lines);
    return read;
}

int32_t rank_in_name(const Input *input)
{
    static const char *const endings[] = {".gz", ".json", ".txt", ".out"};
    g_autofree char *name = g_strdup(input_name(input));
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(name, endings[i]))
            name[strlen(name) - strlen(endings[i])] = '\0';
    }
    const char *digits = name + strlen(name);
    while (digits > name && g_ascii_isdigit(digits[-1]))
        digits--;
    Figure rank = 0;
    return scan_count(&digits, &rank) && rank < LIMIT_PEERS ? (int32_t)rank : NO_RANK;
}
