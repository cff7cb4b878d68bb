/* Folded stacks, as flame graph tools exchange them: `main;solve;dot 85`, root first, with the self weight.
 */
#include "formats/scan.h"
#include "formats/text_table.h"
#include "lib/model/no_symbol.h"
#include "lib/util/limits.h"

#include <string.h>

enum { PROBED_LINES = 200, FRACTION_SCALE = 1000 };

typedef struct {
    size_t end; /* of its name in the line */
    Id path;
} Frame;

/* What a look at every line shows. */
typedef struct {
    unsigned lines, stacks, nested, paired;
    bool fractions;
} Survey;

static char *next_line(Lines *lines)
{
    char *line = NULL;
    while ((line = lines_next_filled(lines)) && line[0] == '#' && (line[1] == ' ' || !line[1]))
        continue;
    return line;
}

/* Cuts the weight off the line, and gives it as written; NULL if the line does not end in a number. */
static const char *cut_weight(char *line, size_t *length)
{
    const char *weight = peel_field(line, length);
    return weight && g_ascii_isdigit(*weight) && !weight[strspn(weight, "0123456789.")] ? weight : NULL;
}

static Survey survey_lines(const Input *input, unsigned most)
{
    g_auto(Lines) lines = lines_start(input);
    Survey survey = {0};
    for (char *line; survey.lines < most && (line = next_line(&lines)); survey.lines++) {
        const char *weight = cut_weight(line, &lines.length);
        if (!weight)
            continue;
        const char *separator = strchr(line, ';'), *point = strchr(weight, '.');
        survey.stacks++;
        survey.nested += separator && separator[1] && separator[1] != ' ';
        survey.fractions |= point && point[strspn(point, ".0")];
        survey.paired += cut_weight(line, &lines.length) != NULL;
    }
    return survey;
}

static Confidence probe_folded(const Input *input)
{
    const Survey survey = survey_lines(input, PROBED_LINES);
    const bool named = strstr(input_name(input), ".folded") || strstr(input_name(input), ".collapsed");
    return confidence_if(survey.stacks * 2 > survey.lines && (named || survey.nested * 4 >= survey.stacks) &&
                             !memchr(input->data, '\0', MIN(input->size, INPUT_OPENING_BYTES)),
                         CONFIDENCE_POSSIBLE);
}

static Id read_frame(Reading *reading, const char *start, size_t length)
{
    /* _[k], _[i], _[j] and _[w] only colour a flame graph. */
    if (length > 4 && memcmp(start + length - 4, "_[", 2) == 0 && strchr("kijw", start[length - 2]) &&
        start[length - 1] == ']')
        length -= 4;
    g_autofree char *name = g_strndup(start, length);
    if (!length || strcmp(name, "[unknown]") == 0)
        return catalog_add_no_symbol(reading->catalog, NULL);
    return reading->resolver->routine(reading->resolver, name);
}

/* Lines are usually sorted, so the frames shared with the line before are not looked up again. */
static Id read_stack(Reading *reading, const char *stack, GString *previous, GArray *frames)
{
    size_t shared = 0;
    while (stack[shared] && stack[shared] == previous->str[shared])
        shared++;
    guint kept = frames->len;
    while (kept && g_array_index(frames, Frame, kept - 1).end >= shared)
        kept--;
    g_array_set_size(frames, kept);
    g_string_assign(previous, stack);

    Frame frame = kept ? g_array_index(frames, Frame, kept - 1) : (Frame){0};
    for (size_t start = kept ? frame.end + 1 : 0; frames->len < LIMIT_PATH_DEPTH; start = frame.end + 1) {
        frame.end = start + strcspn(stack + start, ";");
        const ItemKey key = {.parent = frame.path,
                             .routine = read_frame(reading, stack + start, frame.end - start)};
        frame.path = catalog_add_item(reading->catalog, KIND_PATH, key);
        g_array_append_val(frames, frame);
        if (!stack[frame.end])
            return frame.path;
    }
    return NO_ID;
}

static bool read_stacks(Reading *reading, Peer *peer, Figure scale, GError **error)
{
    g_autoptr(GString) previous = g_string_new(NULL);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    for (char *line; (line = next_line(&reading->lines));) {
        const char *written = cut_weight(line, &reading->lines.length);
        if (!written && !frames->len && !strchr(line, ';'))
            continue; /* a converter's chatter above the stacks */
        if (strchr(line, '\r')) {
            return reading_fail(reading, error,
                                "a bare CR stands within this line; convert it with tr '\\r' '\\n'");
        }
        Figure weight = 0;
        if (!written || !scan_scaled(&written, scale, &weight) || *written) {
            return reading_fail(reading, error,
                                "expected frames joined by ';', a blank, and a weight from 0 to "
                                "2^63; mend or delete the line");
        }
        const Id path = read_stack(reading, skip_blanks(line), previous, frames);
        if (!path)
            return reading_fail(reading, error, "a stack may have %d frames at most", LIMIT_PATH_DEPTH);
        rows_add(&peer->rows[KIND_PATH], path, 0)[SLOT_SELF] = weight;
    }
    return frames->len || reading_fail(reading, error, "found no stack such as `main;solve 15`");
}

static bool read_folded(Reading *reading, GError **error)
{
    const Survey survey = survey_lines(reading->input, UINT_MAX);
    if (survey.stacks > 1 && survey.paired == survey.stacks) {
        return reading_fail(
            reading, error,
            "every stack has two weights, so this compares two profiles; import each of them, "
            "then use `profkit diff`");
    }
    Run *run = reading->run;
    run->clock = RUN_CLOCK_UNKNOWN;
    run->method = METHOD_SAMPLING;
    run->flags |= RUN_NOT_TIME;
    dictionary_set(run->facts, FACT_UNIT, survey.fractions ? "thousandths" : "samples");
    if (survey.fractions)
        run_note(run, "fractions", "the weights have fractions, so they are shown times %d", FRACTION_SCALE);
    Peer *peer = reading_peer(reading, NO_RANK);
    peer->derive = DERIVE_ALL_FROM_PATHS;
    return read_stacks(reading, peer, survey.fractions ? FRACTION_SCALE : 1, error);
}

const Format folded_format = {
    .name = "folded",
    .description = "folded stacks",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .probe_whole = probe_folded,
    .read = read_folded,
};
