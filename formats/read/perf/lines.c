#include "formats/read/perf/lines.h"

#include "lib/source/path.h"

#include <string.h>

#define SIDE_BAND_PREFIX "PERF_RECORD_"
#define INLINED_MARK " (inlined)"
#define UNKNOWN "[unknown]"

enum {
    TAB_WIDTH = 8,
    PERIOD_WIDTH = 10,
    ADDRESS_WIDTH = 16,
    LONGEST_COMMAND = 15,
    LARGEST_PID = 1 << 22, /* that Linux allows */
};

/* The next run of characters other than blanks; empty at the end of the line. */
static PerfWord word_at(const char *cursor)
{
    const char *start = cursor;
    while (is_blank(*start))
        start++;
    const char *end = start;
    while (*end != '\0' && !is_blank(*end))
        end++;
    return (PerfWord){.start = start, .length = (size_t)(end - start)};
}

static const char *word_end(PerfWord word)
{
    return word.start + word.length;
}

static PerfWord word_after(PerfWord word)
{
    return word_at(word_end(word));
}

static bool consists_of(PerfWord word, const char *characters)
{
    return word.length > 0 && strspn(word.start, characters) == word.length;
}

static bool is_address(PerfWord word)
{
    for (size_t i = 0; i < word.length; i++) {
        if (!g_ascii_isxdigit(word.start[i]))
            return false;
    }
    return word.length > 0 && word.length <= ADDRESS_WIDTH;
}

static size_t column_of(const char *line, const char *at)
{
    size_t column = 0;
    for (; line < at; line++)
        column += *line == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
    return column;
}

/* The columns that the word and the blanks before it take, less the blank that ends the field before. */
static size_t field_width(const char *line, PerfWord word)
{
    const char *padding = word.start;
    while (padding > line && is_blank(padding[-1]))
        padding--;
    size_t width = (size_t)(word_end(word) - padding);
    if (memchr(padding, '\t', width))
        width = column_of(line, word_end(word)) - column_of(line, padding);
    return padding == line ? width : width - 1;
}

static bool is_time(PerfWord word)
{
    if (word.length == 0 || word_end(word)[-1] != ':')
        return false;
    const size_t seconds = strspn(word.start, DIGITS);
    const char point = word.start[seconds];
    if (seconds == 0 || (point != '.' && point != ','))
        return false;
    const char *fraction = word.start + seconds + 1;
    return fraction + strspn(fraction, DIGITS) + 1 == word_end(word);
}

static bool is_event(PerfWord word)
{
    return word.length >= 2 && word_end(word)[-1] == ':' && !is_time(word) &&
           !g_str_has_prefix(word.start, SIDE_BAND_PREFIX);
}

/* `[003]` */
static bool is_cpu(PerfWord word)
{
    return word.length >= 3 && word.start[0] == '[' && word_end(word)[-1] == ']' &&
           strspn(word.start + 1, DIGITS "-") == word.length - 2;
}

/* `2026-01-31`, which the time of day follows. */
static bool is_date(PerfWord word)
{
    return word.length == strlen("2026-01-31") && word.start[strlen("2026")] == '-' &&
           consists_of(word, DIGITS "-") && consists_of(word_after(word), DIGITS ":.");
}

/* The letters of -F +misc: the processor's mode, then those of side-band records. */
static bool is_misc(PerfWord word)
{
    return g_ascii_isalpha(*word.start) && consists_of(word, "KUHGgMESp");
}

static bool is_frame_at(PerfWord address)
{
    return is_address(address) && *skip_blanks(word_end(address)) != '\0';
}

/* The fields of a header end in a blank, so one more stands before the address. */
static bool is_aligned_frame(const char *line, PerfWord address)
{
    return is_frame_at(address) && field_width(line, address) > ADDRESS_WIDTH;
}

/* Those of a sample's data, such as addr, data_src, weight and trace, do not. Unlike nm, perf pads with
 * blanks. */
static bool is_frame_after_data(const char *line, PerfWord address)
{
    if (!is_frame_at(address) || address.start == skip_blanks(line) || *address.start == '0')
        return false;
    return field_width(line, address) == ADDRESS_WIDTH;
}

/* perf prints -1 for an id that it does not know. */
static bool scan_id(const char **cursor, Figure *id)
{
    if (scan_word(cursor, "-1")) {
        *id = 0;
        return true;
    }
    return scan_count(cursor, id) && *id <= INT32_MAX;
}

/* Without a time between them, a lone number may be a tid or a period. */
static bool is_period_not_tid(const char *line, PerfWord word, Figure number)
{
    const PerfWord next = word_after(word);
    if (is_time(next) || is_cpu(next))
        return false;
    return number > LARGEST_PID || field_width(line, word) >= PERIOD_WIDTH;
}

/* `tid` or `pid/tid` */
static bool parse_ids(const char *line, PerfWord word, PerfHeader *header)
{
    const char *at = word.start;
    Figure pid = FIGURE_UNKNOWN;
    Figure tid = 0;
    if (!scan_id(&at, &tid))
        return false;
    if (*at == '/') {
        pid = tid;
        at++;
        if (!scan_id(&at, &tid))
            return false;
    } else if (is_period_not_tid(line, word, tid)) {
        return false;
    }
    if (at != word_end(word))
        return false;
    header->pid = pid;
    header->tid = tid;
    return true;
}

static bool parse_period(const char *line, PerfWord word, bool past_command, PerfHeader *header)
{
    const char *at = word.start;
    Figure period = 0;
    Oddity oddity = ODD_NONE;
    if (!scan_any_count(&at, &period, &oddity) || at != word_end(word))
        return false;
    if (!past_command && oddity == ODD_NONE && !is_period_not_tid(line, word, period))
        return false;
    /* No blank stands between addr and data_src. */
    const bool may_be_address = !is_event(word_after(word)) && field_width(line, word) >= ADDRESS_WIDTH - 1;
    if (may_be_address && oddity == ODD_NONE)
        return false;
    header->has_period = true;
    header->period = period;
    header->oddity = oddity;
    return true;
}

/* Takes the fields after the command, as far as they go, supposing that `word` is the first. */
static PerfHeader parse_fields(const char *line, PerfWord word)
{
    const char *command = skip_blanks(line);
    PerfHeader header = {.command = {.start = command, .length = (size_t)(word.start - command)},
                         .pid = FIGURE_UNKNOWN,
                         .period = FIGURE_UNKNOWN,
                         .oddity = ODD_NONE,
                         .event = {.start = ""}};
    while (header.command.length > 0 && is_blank(command[header.command.length - 1]))
        header.command.length--;

    bool past_command = false; /* else a number so far, as in `worker 2`, may be the command's */
    if (parse_ids(line, word, &header)) {
        past_command = figure_known(header.pid) || field_width(line, word) > word.length;
        word = word_after(word);
    }
    if (is_cpu(word))
        word = word_after(word);
    if (is_misc(word) && word.start != command)
        word = word_after(word);
    if (is_date(word))
        word = word_after(word_after(word));
    if (is_time(word)) {
        header.has_time = true;
        header.time_end = word_end(word);
        past_command = true;
        word = word_after(word);
    }
    if (parse_period(line, word, past_command, &header))
        word = word_after(word);
    if (is_event(word)) {
        header.event = (PerfWord){.start = word.start, .length = word.length - 1};
        word = word_after(word);
    }
    header.rest = word.start;
    return header;
}

/* Fields such as addr print what looks like a frame before the true one, so that is the last. After an event
 * it need not have kept its width. */
static const char *find_frame(const char *line, const PerfHeader *header)
{
    enum { MOST_WORDS_BEFORE = 64 };
    PerfWord word = word_at(header->rest);
    const bool after_event = header->event.length > 0;
    const char *frame = after_event && is_frame_at(word) ? word.start : NULL;
    for (int i = 0; i < MOST_WORDS_BEFORE && word.length > 0; i++) {
        if (is_aligned_frame(line, word) || is_frame_after_data(line, word))
            frame = word.start;
        word = word_after(word);
    }
    return frame;
}

bool perf_is_side_band(const PerfHeader *header)
{
    return g_str_has_prefix(header->rest, SIDE_BAND_PREFIX);
}

/* No command reaches that far, so no later start of the fields need be tried. */
static bool has_time_past_command(const PerfHeader *header, const char *command)
{
    return header->has_time && header->time_end - command > LONGEST_COMMAND;
}

/* The command may end before any of the first words, and may itself look like fields. But the true fields lie
 * to its right, so the reading that reaches furthest is the true one. */
PerfHeader perf_parse_header(const char *line)
{
    enum { MOST_COMMAND_WORDS = 16 };
    const char *command = skip_blanks(line);
    PerfWord word = word_at(line);
    PerfHeader best = parse_fields(line, word);
    for (int i = 0; i < MOST_COMMAND_WORDS && word.length > 0; i++) {
        /* A longer command than Linux keeps is believed only if a time follows it. */
        const bool too_long = word_end(word) - command > LONGEST_COMMAND;
        if (has_time_past_command(&best, command))
            break;
        if (is_aligned_frame(line, word))
            break;
        word = word_after(word);
        const PerfHeader header = parse_fields(line, word);
        const bool plausible = !too_long || header.has_time;
        if (plausible && header.rest > best.rest)
            best = header;
    }
    best.frame = find_frame(line, &best);
    return best;
}

bool perf_is_chain_line(const char *line)
{
    if (!is_blank(*line))
        return false;
    const PerfWord address = word_at(line);
    return is_address(address) && column_of(line, word_end(address)) >= TAB_WIDTH + ADDRESS_WIDTH;
}

bool perf_is_frame(const char *text)
{
    return is_frame_at(word_at(text));
}

bool perf_is_loose_frame(const char *line, const PerfHeader *as_header)
{
    if (!is_blank(*line) || as_header->has_time || as_header->frame)
        return false;
    const bool has_field = as_header->tid > 0 || as_header->has_period || as_header->event.length > 0;
    const bool only_fields = has_field && *as_header->rest == '\0';
    return !only_fields && perf_is_frame(line);
}

/* How the fields start that perf prints after the frames. */
static const char *const trailer_marks[] = {" ilen:", " insn:", " ABI:", " IPC:", " 0x"};

bool perf_is_trailer(const char *line)
{
    const bool source_code = line[0] == '|' && g_ascii_isdigit(line[1]);
    if (source_code)
        return true;
    const char *text = skip_blanks(line);
    if (text == line)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(trailer_marks); i++) {
        if (g_str_has_prefix(text - 1, trailer_marks[i]))
            return true;
    }
    return false;
}

static void cut_trailers(char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(trailer_marks); i++) {
        char *trailer = strstr(text, trailer_marks[i]);
        if (trailer)
            *trailer = '\0';
    }
    g_strchomp(text);
}

/* The parenthesis that matches the one at `closing`, if a blank stands before it; else NULL. */
static char *find_opening(const char *text, char *closing)
{
    unsigned depth = 0;
    for (char *at = closing; at > text; at--) {
        if (*at == ')')
            depth++;
        if (*at == '(')
            depth--;
        if (depth == 0)
            return is_blank(at[-1]) ? at : NULL;
    }
    return NULL;
}

/* Cuts ` (object)` and all after it off the text. Symbols and paths may both hold parentheses. */
static char *cut_object(char *text)
{
    char *closing = strrchr(text, ')');
    char *opening = closing ? find_opening(text, closing) : NULL;
    if (!opening)
        return NULL;
    const bool ends_text = closing[1] == '\0';
    const bool is_path = opening[1] == '/' || opening[1] == '[';
    if (!ends_text && !is_path)
        return NULL;
    opening[-1] = '\0';
    *closing = '\0';
    return opening + 1;
}

/* Cuts `+0x2e` and all after it off the text. */
static bool cut_offset(char *text, uint64_t *offset)
{
    char *plus = g_strrstr(text, "+0x");
    if (!plus)
        return false;
    *offset = g_ascii_strtoull(plus + strlen("+0x"), NULL, 16);
    *plus = '\0';
    return true;
}

PerfFrame perf_split_frame(char *text)
{
    char *after_address = NULL;
    PerfFrame frame = {.address = g_ascii_strtoull(text, &after_address, 16)};
    cut_trailers(after_address);
    char *object = cut_object(after_address);
    if (object) {
        uint64_t object_offset = 0;
        cut_offset(object, &object_offset);
        frame.inlined = strcmp(object, "inlined") == 0;
        if (!frame.inlined && strcmp(object, UNKNOWN) != 0)
            frame.object = source_name(object);
    }

    char *symbol = g_strstrip(after_address);
    frame.has_offset = cut_offset(symbol, &frame.offset);
    char *version = strstr(symbol, "@@");
    if (version)
        *version = '\0';
    if (*symbol != '\0' && strcmp(symbol, UNKNOWN) != 0)
        frame.symbol = symbol;
    return frame;
}

/* Where the line is unknown perf prints `object[address]`, `symbol+offset` or `??:0`. */
bool perf_parse_source_line(const char *line, PerfSourceLine *source)
{
    const char *text = skip_blanks(line);
    if (text == line)
        return false;
    *source = (PerfSourceLine){.inlined = g_str_has_suffix(text, INLINED_MARK)};
    const size_t length = strlen(text) - (source->inlined ? strlen(INLINED_MARK) : 0);
    const char *colon = memrchr(text, ':', length);
    const char *at = colon ? colon + 1 : text;
    Figure number = 0;
    if (colon && g_ascii_isdigit(*at) && scan_count(&at, &number) && number <= UINT32_MAX) {
        source->file = (PerfWord){.start = text, .length = (size_t)(colon - text)};
        source->line = (uint32_t)number;
        return at == text + length || scan_word(&at, "(discriminator");
    }
    const bool has_address = memchr(text, '[', length) && text[length - 1] == ']';
    const bool one_word = strcspn(text, BLANKS) >= length;
    return has_address || (one_word && strpbrk(text, "+?"));
}
