#include "lib/compare/scaling/size.h"

#include "lib/util/error.h"

#include <math.h>

#define TAG_PREFIX "tag:"

/* Between these, no law overflows. */
#define LEAST_SIZE 1e-9
#define MOST_SIZE 1e15

static const struct {
    const char *plural;
    const char *singular;
} axis_nouns[AXIS_TAG] = {
    [AXIS_RANKS] = {"ranks", "rank"},
    [AXIS_THREADS] = {"threads", "thread"},
    [AXIS_CORES] = {"cores", "core"},
};

bool axis_parse(const char *text, Axis *axis, GError **error)
{
    for (AxisKind kind = AXIS_RANKS; kind < AXIS_TAG; kind++) {
        if (strcmp(text, axis_nouns[kind].plural) == 0) {
            *axis = (Axis){.kind = kind};
            return true;
        }
    }
    if (!g_str_has_prefix(text, TAG_PREFIX) || strcmp(text, TAG_PREFIX) == 0)
        return fail(error, ERROR_USAGE, "--by takes ranks, threads, cores or tag:KEY, not '%s'", text);
    *axis = (Axis){.kind = AXIS_TAG, .key = text + strlen(TAG_PREFIX)};
    return true;
}

const char *axis_name(Axis axis)
{
    return axis.kind == AXIS_TAG ? axis.key : axis_nouns[axis.kind].plural;
}

bool size_parse(const char *text, double *size)
{
    char *end = NULL;
    *size = g_ascii_strtod(text, &end);
    return *end == '\0' && *size >= LEAST_SIZE && *size <= MOST_SIZE;
}

static bool size_in_tag(const char *key, const Run *run, double *size, GError **error)
{
    const char *text = dictionary_get(run->tags, key);
    if (!text)
        text = dictionary_get(run->facts, key);
    if (!text) {
        return fail(error, ERROR_NO_DATA,
                    "'%s' has no tag or fact '%s'; `profkit runs show` lists a run's, and `profkit import "
                    "--tag %s=N` gives it one",
                    run->name, key, key);
    }
    if (!size_parse(text, size)) {
        return fail(error, ERROR_NO_DATA, "'%s' has %s=%s, which is no positive number", run->name, key,
                    text);
    }
    return true;
}

bool axis_size_of(Axis axis, const Run *run, uint32_t ranks, uint32_t threads, double *size, GError **error)
{
    if (axis.kind == AXIS_TAG)
        return size_in_tag(axis.key, run, size, error);
    *size = 1;
    if (axis.kind != AXIS_THREADS)
        *size *= ranks;
    if (axis.kind != AXIS_RANKS)
        *size *= threads;
    return true;
}

Words size_number(double size)
{
    Words number;
    g_ascii_formatd(number.text, sizeof number.text, "%.15g", size);
    return number;
}

char *size_words(Axis axis, double size)
{
    if (axis.kind == AXIS_TAG)
        return g_strdup_printf("%s %s", axis.key, size_number(size).text);
    const char *noun = size == 1 ? axis_nouns[axis.kind].singular : axis_nouns[axis.kind].plural;
    return g_strdup_printf("%s %s", size_number(size).text, noun);
}
