#include "formats/read/native_header.h"

#include "formats/read/native_fields.h"
#include "formats/scan.h"
#include "lib/util/limits.h"

#include <string.h>

enum { VERSION = 1 };

/* Moves past the first line of the format, whatever a log has put above it. */
static bool find_version(Lines *lines, Figure *version)
{
    for (const char *line; (line = native_next_line(lines));) {
        if (scan_word(&line, NATIVE_MAGIC) && scan_count(&line, version) && !*line)
            return true;
    }
    return false;
}

void native_header_clear(NativeHeader *header)
{
    g_free(header->program);
    g_free(header->method);
    g_free(header->timer);
    g_free(header->clock);
    g_free(header->job);
    g_free(header->host);
    g_free(header->system);
    g_free(header->partial);
}

/* It has a text or a number. */
typedef struct {
    const char *key;
    char **text;
    Figure *number;
} HeaderField;

/* False for a key that is not of the header. */
static bool find_field(NativeHeader *header, const char *key, HeaderField *found)
{
    const HeaderField fields[] = {
        {"program", .text = &header->program},
        {"method", .text = &header->method},
        {"timer", .text = &header->timer},
        {"clock", .text = &header->clock},
        {"job", .text = &header->job},
        {"host", .text = &header->host},
        {"system", .text = &header->system},
        {"partial", .text = &header->partial},
        {"start", .number = &header->start},
        {"launched", .number = &header->launched},
        {"job_recurs", .number = &header->job_recurs},
        {"rank", .number = &header->rank},
        {"ranks", .number = &header->ranks},
        {"pid", .number = &header->pid},
        {"period", .number = &header->period},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (strcmp(fields[i].key, key) == 0) {
            *found = fields[i];
            return true;
        }
    }
    return false;
}

static bool fill_field(HeaderField field, char *value, GError **error)
{
    const bool filled = field.text ? *field.text != NULL : figure_known(*field.number);
    if (filled)
        return fail(error, ERROR_INPUT, "%s comes twice", field.key);
    if (!native_unescape(value))
        return fail(error, ERROR_INPUT, "%s has a bad %% escape; write a percent sign as %%25", field.key);
    if (field.text) {
        *field.text = g_strdup(value);
        return true;
    }
    const char *rest = value;
    if (!scan_count(&rest, field.number) || *rest)
        return fail(error, ERROR_INPUT, "%s is '%.60s', not a whole number", field.key, value);
    return true;
}

static bool check_header(NativeHeader *header, GError **error)
{
    header->sampled = g_strcmp0(header->method, "sampling") == 0;
    header->cpu_time = header->timer ? strcmp(header->timer, "virtual") == 0 : header->sampled;
    header->task_clock = g_strcmp0(header->clock, "task") == 0;
    if (!header->sampled && g_strcmp0(header->method, "interval") != 0) {
        return fail(error, ERROR_INPUT,
                    "the header, which ends here, needs `method interval` or `method sampling`");
    }
    if (header->timer && !header->cpu_time && strcmp(header->timer, "real") != 0)
        return fail(error, ERROR_INPUT, "the header's timer is '%.60s', not real or virtual", header->timer);
    if (header->clock && !header->task_clock && strcmp(header->clock, "tick") != 0)
        return fail(error, ERROR_INPUT, "the header's clock is '%.60s', not task or tick", header->clock);
    if (header->rank >= LIMIT_PEERS || header->ranks > LIMIT_PEERS) {
        return fail(error, ERROR_INPUT, "the header's rank or ranks is past the limit of %d peers",
                    LIMIT_PEERS);
    }
    if (figure_known(header->ranks) && header->rank >= header->ranks)
        return fail(error, ERROR_INPUT, "the header's rank is not below its ranks; ranks count from 0");
    return true;
}

bool native_read_header(Lines *lines, NativeHeader *header, GError **error)
{
    *header = (NativeHeader){.start = FIGURE_UNKNOWN,
                             .launched = FIGURE_UNKNOWN,
                             .job_recurs = FIGURE_UNKNOWN,
                             .rank = FIGURE_UNKNOWN,
                             .ranks = FIGURE_UNKNOWN,
                             .pid = FIGURE_UNKNOWN,
                             .period = FIGURE_UNKNOWN};
    Figure version = 0;
    if (!find_version(lines, &version))
        return fail(error, ERROR_INPUT, "there is no line `" NATIVE_MAGIC " %d`", VERSION);
    if (version != VERSION) {
        return fail(error, ERROR_INPUT,
                    "the file is of version %" G_GINT64_FORMAT
                    ", and this profkit reads version %d; use a newer profkit",
                    version, VERSION);
    }
    Lines after_header = *lines;
    for (;;) {
        char *line = native_next_line(lines);
        if (!line)
            return fail(error, ERROR_INPUT, NATIVE_TRUNCATED);
        HeaderField field;
        if (!find_field(header, native_cut_word(&line), &field))
            break;
        if (!fill_field(field, line, error))
            return false;
        after_header = *lines;
    }
    if (!check_header(header, error))
        return false;
    lines->offset = after_header.offset;
    lines->number = after_header.number;
    return true;
}

Confidence native_probe(const Input *opening)
{
    Input start = *opening;
    start.size = MIN(start.size, INPUT_OPENING_BYTES);
    g_auto(Lines) lines = lines_start(&start);
    Figure version = 0;
    return confidence_if(find_version(&lines, &version), CONFIDENCE_CERTAIN);
}
