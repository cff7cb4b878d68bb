/* Arcane's loop_profiling.N.json, with times in nanoseconds:
 *
 *     {"AllLoops": [{"Loops": [{"Name": "flux", "TotalTime": 6000000, "NbLoop": 3, "NbChunk": 12}]}]}
 */
#include "formats/json_document.h"
#include "formats/odd_figure.h"
#include "formats/read/timers/arcane.h"
#include "lib/util/limits.h"

static Confidence probe_arcane_json(const Input *opening)
{
    return confidence_if(input_contains(opening, "\"AllLoops\""), CONFIDENCE_LIKELY);
}

static void identify_arcane_json(const Input *input, Identity *identity)
{
    if (g_str_has_prefix(input_name(input), "loop_profiling."))
        identity->rank = rank_in_name(input);
}

/* False if the loop has no such number. */
static bool get_figure(const json_t *loop, const char *key, Figure *figure, Oddity *oddity)
{
    const json_t *number = json_object_get(loop, key);
    if (!json_is_number(number))
        return false;
    const double value = json_number_value(number);
    if (value < 0 || value >= (double)ODD_FROM) {
        *figure = FIGURE_UNKNOWN;
        *oddity = ODD_WRAPPED;
    } else {
        *figure = json_is_integer(number) ? json_integer_value(number) : figure_round(value);
    }
    return true;
}

static bool parse_loop(const json_t *object, ArcaneLoop *loop, Oddity *oddity)
{
    loop->name = json_string_value(json_object_get(object, "Name"));
    if (!loop->name)
        return false;
    if (*loop->name == '\0')
        loop->name = "Unknown";
    return get_figure(object, "TotalTime", &loop->time, oddity) &&
           get_figure(object, "NbLoop", &loop->calls, oddity) &&
           get_figure(object, "NbChunk", &loop->chunks, oddity);
}

/* The parser keeps no line numbers, so a loop is named by its place in the document. */
static bool read_table(Reading *reading, const json_t *table, uint32_t thread, GError **error)
{
    const json_t *loops = json_object_get(table, "Loops");
    if (!json_is_array(loops))
        return reading_fail(reading, error, "AllLoops[%u] has no array named Loops", thread);
    for (size_t i = 0; i < json_array_size(loops); i++) {
        ArcaneLoop loop;
        Oddity oddity = ODD_NONE;
        if (!parse_loop(json_array_get(loops, i), &loop, &oddity)) {
            return reading_fail(
                reading, error,
                "AllLoops[%u].Loops[%zu] needs a Name, and numbers for TotalTime, NbLoop and NbChunk", thread,
                i);
        }
        if (oddity != ODD_NONE) {
            reading_warn(reading, "AllLoops[%u].Loops[%zu], %s: %s", thread, i, loop.name,
                         oddity_words(oddity));
        }
        arcane_add_loop(reading_peer(reading, NO_RANK), &loop, thread);
    }
    return true;
}

static bool read_arcane_json(Reading *reading, GError **error)
{
    json_auto_t *root = read_json_document(reading, error);
    if (!root)
        return false;
    const json_t *tables = json_object_get(root, "AllLoops");
    if (!json_is_array(tables) || json_array_size(tables) > LIMIT_THREADS)
        return reading_fail(reading, error, "expected an object whose AllLoops is an array of tables");
    reading->counter->clock = RUN_CLOCK_WALL;
    reading->counter->method = METHOD_INTERVAL;
    reading_peer(reading, NO_RANK); /* a rank that ran no loop is a peer too */
    for (uint32_t thread = 0; thread < json_array_size(tables); thread++) {
        if (!read_table(reading, json_array_get(tables, thread), thread, error))
            return false;
    }
    return true;
}

const Format arcane_json_format = {
    .name = "arcane-json",
    .description = "Arcane's loop_profiling.N.json",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_arcane_json,
    .identify = identify_arcane_json,
    .read = read_arcane_json,
};
