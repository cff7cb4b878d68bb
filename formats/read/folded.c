/* Folded stacks, as flame graph tools exchange them. Each line has the frames of a stack, outermost first,
 * and the weight of exactly that stack:
 *
 *     main;solve;dot 85
 */
#include "formats/odd_figure.h"
#include "formats/stack.h"
#include "lib/model/no_symbol.h"

#include <string.h>

enum { PROBED_LINES = 200, FRACTION_SCALE = 1000 };

typedef struct {
    char *frames; /* empty if the line has only a weight */
    const char *weight;
} StackLine;

/* What the lines of a file look like. */
typedef struct {
    unsigned lines;
    unsigned stacks;
    unsigned nested;      /* stacks of several frames */
    unsigned two_weights; /* as in the differential form */
    bool fractions;
} Survey;

static char *next_line(Lines *lines)
{
    for (char *line; (line = lines_next_filled(lines));) {
        const bool comment = line[0] == '#' && (line[1] == ' ' || line[1] == '\0');
        if (!comment)
            return line;
    }
    return NULL;
}

static bool parse_weight(const char *text, Figure scale, Figure *weight, Oddity *oddity)
{
    return scan_any_amount(&text, scale, weight, oddity) && *text == '\0';
}

/* Frames may hold blanks, so the weight is the last field. False if that is no number. */
static bool split_line(char *line, size_t length, StackLine *parts)
{
    parts->weight = peel_field(line, &length);
    parts->frames = writable_at(line, skip_blanks(line));
    if (!parts->weight) {
        parts->weight = parts->frames;
        parts->frames = line + length;
    }
    Figure weight = 0;
    Oddity oddity = ODD_NONE;
    return parse_weight(parts->weight, 1, &weight, &oddity);
}

static bool has_fraction(const char *weight)
{
    const char *point = strchr(weight, '.');
    return strstr(weight, "e-") || (point && g_ascii_isdigit(point[strspn(point, ".0")]));
}

static Survey survey_lines(const Input *input, unsigned most_lines)
{
    Survey survey = {0};
    g_auto(Lines) lines = lines_start(input);
    for (char *line; survey.lines < most_lines && (line = next_line(&lines)); survey.lines++) {
        StackLine parts;
        if (!split_line(line, lines.length, &parts))
            continue;
        if (has_fraction(parts.weight))
            survey.fractions = true;
        if (*parts.frames == '\0')
            continue;
        survey.stacks++;
        const char *separator = strchr(parts.frames, ';');
        if (separator && separator[1] != '\0' && separator[1] != ' ')
            survey.nested++;
        StackLine rest;
        if (split_line(parts.frames, strlen(parts.frames), &rest) && *rest.frames != '\0')
            survey.two_weights++;
    }
    return survey;
}

static bool is_named_as_folded(const Input *input)
{
    return strstr(input_name(input), ".folded") || strstr(input_name(input), ".collapsed");
}

/* Many a log has lines that end in a number, so the file's name or its semicolons must speak too. */
static Confidence probe_folded(const Input *input)
{
    const bool binary = memchr(input->data, '\0', MIN(input->size, INPUT_OPENING_BYTES));
    const Survey survey = survey_lines(input, PROBED_LINES);
    const bool named = is_named_as_folded(input);
    const bool mostly_stacks = survey.stacks * 2 > survey.lines;
    const bool often_nested = survey.nested * 4 >= survey.stacks;
    return confidence_if(!binary && mostly_stacks && (named || often_nested), CONFIDENCE_POSSIBLE);
}

static Confidence probe_folded_opening(const Input *opening)
{
    return is_named_as_folded(opening) ? probe_folded(opening) : CONFIDENCE_NONE;
}

static void identify_folded(const Input *input, Identity *identity)
{
    if (survey_lines(input, UINT_MAX).fractions)
        identity->scale = FRACTION_SCALE;
}

static Id routine_of_frame(Reading *reading, char *name)
{
    static const char *const colour_marks[] = {"_[k]", "_[i]", "_[j]", "_[w]", NULL};
    char *mark = strrchr(name, '_');
    if (mark && mark > name && mark[1] == '[' && g_strv_contains(colour_marks, mark))
        *mark = '\0';
    if (*name == '\0' || strcmp(name, "[unknown]") == 0)
        return catalog_add_no_symbol(reading->catalog, NULL);
    return reading->resolver->routine(reading->resolver, name);
}

static bool read_stack(Reading *reading, Stack *stack, const StackLine *parts, GError **error)
{
    Figure weight = 0;
    Oddity oddity = ODD_NONE;
    parse_weight(parts->weight, reading->scale, &weight, &oddity);
    reading_warn_odd(reading, oddity);
    if (weight == 0 && oddity == ODD_NONE && has_fraction(parts->weight))
        reading_warn(reading, "the weight is under a thousandth, and is taken as 0");
    if (*parts->frames == '\0')
        reading_warn(reading, "the weight has no stack, and is shown as <no symbol>");
    if (!stack_set_text(stack, parts->frames, ";", routine_of_frame, error))
        return false;
    stack_add_row(stack, reading_peer(reading, NO_RANK), 0)[SLOT_SELF] = weight;
    return true;
}

static bool read_stacks(Reading *reading, GError **error)
{
    g_auto(Stack) stack;
    stack_init(&stack, reading);
    for (char *line; (line = next_line(&reading->lines));) {
        StackLine parts;
        const bool has_weight = split_line(line, reading->lines.length, &parts);
        if (!has_weight && stack.depth == 0 && !strchr(line, ';'))
            continue; /* a converter's messages, above the stacks */
        if (strchr(line, '\r')) {
            return reading_fail(reading, error,
                                "a bare CR stands within this line; convert it with tr '\\r' '\\n'");
        }
        if (!has_weight) {
            return reading_fail(
                reading, error,
                "expected frames joined by ';', a blank, and a weight; mend or delete the line");
        }
        if (!read_stack(reading, &stack, &parts, error))
            return false;
    }
    if (stack.depth == 0)
        return reading_fail(reading, error, "found no stack such as `main;solve 15`");
    return true;
}

static bool has_two_weights(const Input *input, unsigned most_lines)
{
    const Survey survey = survey_lines(input, most_lines);
    return survey.stacks > 1 && survey.two_weights == survey.stacks;
}

static bool read_folded(Reading *reading, GError **error)
{
    /* The first lines clear most files. */
    if (has_two_weights(reading->input, PROBED_LINES) && has_two_weights(reading->input, UINT_MAX)) {
        return reading_fail(reading, error,
                            "every stack has two weights, so this compares two profiles; import each of "
                            "them, then use `profkit diff`");
    }
    const bool scaled = reading->scale == FRACTION_SCALE;
    Run *run = reading->run;
    *reading->counter = counter_of_events(scaled ? "thousandths" : "samples");
    reading->counter->clock = RUN_CLOCK_UNKNOWN;
    reading->counter->method = METHOD_SAMPLING;
    if (scaled) {
        run_note(run, NOTE_FRACTIONS, "the weights have fractions, so they are shown times %d",
                 FRACTION_SCALE);
    }
    reading_peer(reading, NO_RANK)->derive = DERIVE_ALL_FROM_PATHS;
    return read_stacks(reading, error);
}

const Format folded_format = {
    .name = "folded",
    .description = "folded stacks",
    .usual_name = "*.folded*",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .probe_opening = probe_folded_opening,
    .probe_whole = probe_folded,
    .identify = identify_folded,
    .identify_needs_whole = true,
    .read = read_folded,
};
