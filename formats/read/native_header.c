/* The lines of a raw file, and its header. */
#include "formats/read/native.h"

#include "formats/scan.h"
#include "lib/util/limits.h"

#include <string.h>

enum { VERSION = 1 };

char *native_next_line(Lines *lines)
{
    char *line;
    while ((line = lines_next_filled(lines)) && *skip_blanks(line) == '#') {
    }
    return line ? line + strspn(line, " \t") : NULL;
}

char *native_cut_word(char **cursor)
{
    char *word = *cursor, *end = word + strcspn(word, " \t");
    *cursor = end + strspn(end, " \t");
    *end = '\0';
    return word;
}

bool native_unescape(char *text)
{
    if (!strchr(text, '%'))
        return true;
    g_autofree char *plain = g_uri_unescape_string(text, NULL);
    if (plain)
        g_strlcpy(text, plain, strlen(text) + 1);
    return plain != NULL;
}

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

/* One of the two is NULL; both, for a key that is not of the header. */
typedef struct {
    const char *key;
    char **text;
    Figure *number;
} HeaderField;

static HeaderField slot_for(NativeHeader *header, const char *key)
{
    const HeaderField header_fields[] = {
        {"program", &header->program, NULL}, {"method", &header->method, NULL},
        {"timer", &header->timer, NULL},     {"job", &header->job, NULL},
        {"host", &header->host, NULL},       {"system", &header->system, NULL},
        {"partial", &header->partial, NULL}, {"start", NULL, &header->start},
        {"rank", NULL, &header->rank},       {"ranks", NULL, &header->ranks},
        {"clock", &header->clock, NULL},     {"launched", NULL, &header->launched},
        {"pid", NULL, &header->pid},         {"period", NULL, &header->period},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(header_fields); i++) {
        if (strcmp(header_fields[i].key, key) == 0)
            return header_fields[i];
    }
    return (HeaderField){0};
}

static bool fill_slot(HeaderField field, char *value, GError **error)
{
    if (field.text ? *field.text != NULL : figure_known(*field.number))
        return fail(error, ERROR_INPUT, "%s comes twice", field.key);
    if (!native_unescape(value))
        return fail(error, ERROR_INPUT, "%s has a bad %% escape; write a percent sign as %%25", field.key);
    const char *rest = value;
    if (field.text) {
        *field.text = g_strdup(value);
    } else if (!scan_count(&rest, field.number) || *rest) {
        return fail(error, ERROR_INPUT, "%s is '%.60s', not a whole number", field.key, value);
    }
    return true;
}

static bool check_header(NativeHeader *header, GError **error)
{
    header->sampled = g_strcmp0(header->method, "sampling") == 0;
    header->cpu_time = header->timer ? strcmp(header->timer, "virtual") == 0 : header->sampled;
    if (!header->sampled && g_strcmp0(header->method, "interval") != 0) {
        return fail(error, ERROR_INPUT,
                    "the header, which ends here, needs `method interval` or `method sampling`");
    }
    if (header->timer && !header->cpu_time && strcmp(header->timer, "real") != 0)
        return fail(error, ERROR_INPUT, "the header's timer is '%.60s', not real or virtual", header->timer);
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
    for (;;) {
        const Lines before = *lines;
        char *line = native_next_line(lines);
        const HeaderField field = line ? slot_for(header, native_cut_word(&line)) : (HeaderField){0};
        if (field.key && !fill_slot(field, line, error))
            return false;
        if (field.key)
            continue;
        if (!line || !check_header(header, error))
            return line ? false : fail(error, ERROR_INPUT, NATIVE_TRUNCATED);
        lines->offset = before.offset;
        lines->number = before.number;
        return true;
    }
}

Confidence native_probe(const Input *opening)
{
    Input start = *opening;
    start.size = MIN(start.size, INPUT_OPENING_BYTES);
    g_auto(Lines) lines = lines_start(&start);
    Figure version = 0;
    return confidence_if(find_version(&lines, &version), CONFIDENCE_CERTAIN);
}

void native_identify(const Input *input, Identity *identity)
{
    g_auto(Lines) lines = lines_start(input);
    g_auto(NativeHeader) header = {0};
    if (!native_read_header(&lines, &header, NULL))
        return;
    identity->rank = (int32_t)header.rank;
    identity->started = MAX(header.start, 1);
    identity->job = g_strdup_printf("%s job %s", header.method, header.job ? header.job : "without a name");
    if (figure_known(header.ranks)) {
        g_autofree char *job = identity->job;
        identity->job = g_strdup_printf("%s of %" G_GINT64_FORMAT " ranks", job, header.ranks);
    }
}
