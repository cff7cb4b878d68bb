/* GKeyFile is of no use here: it forgets line numbers, and refuses the brackets that patterns have. */
#include "lib/compare/rules_file.h"

#include "lib/util/limits.h"
#include "lib/util/suggest.h"

#include <string.h>

#define PATTERN_KEY "match"
#define COUNTER_KEY "counter"
#define DEFAULT_HEADING "default"
#define WHOLE_RUN_HEADING "whole run"

/* Its strings point into the file's text. */
typedef struct {
    const char *heading;
    const char *pattern; /* the value of PATTERN_KEY, or NULL */
    const char *counter; /* that of COUNTER_KEY, or NULL */
    Settings settings;
    unsigned line; /* of the heading */
} Section;

typedef struct {
    Rules *rules;
    Section section; /* the open one */
    unsigned line;
} Parser;

static bool section_is(const Section *section, const char *heading)
{
    return !section->pattern && g_ascii_strcasecmp(section->heading, heading) == 0;
}

static bool sets_nothing(const Settings *settings)
{
    const guint given = settings_count_given(settings);
    return given == 0 || (given == 1 && settings->given[SETTING_OPTIONAL]);
}

static bool applies_to_whole_run(Setting setting)
{
    return setting == SETTING_MAX_REGRESSION || setting == SETTING_MIN_TIME ||
           setting == SETTING_MAX_SECONDS || setting == SETTING_IGNORE;
}

static bool add_whole_run(Rules *rules, const Section *section, GError **error)
{
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (section->settings.given[setting] && !applies_to_whole_run(setting)) {
            return fail(error, ERROR_USAGE,
                        "[whole run] takes only max-regression, min-time, max-seconds and ignore");
        }
    }
    settings_override(&rules->whole_run, &section->settings);
    return true;
}

static bool add_rule(Rules *rules, const Section *section, GError **error)
{
    if (section->settings.measures == measure_bit(MEASURE_RUN)) {
        return fail(error, ERROR_USAGE,
                    "[%s] would check nothing, as `run` is no figure of a routine; choose another "
                    "metric, or say `ignore = true`",
                    section->heading);
    }
    if (rules->list->len == LIMIT_RULES) {
        return fail(error, ERROR_USAGE, "there are more than %d rules; one pattern can match many routines",
                    LIMIT_RULES);
    }
    Pattern *pattern = pattern_create(section->pattern ? section->pattern : section->heading, error);
    if (!pattern)
        return false;
    rules_add(rules, (Rule){.pattern = pattern, .settings = section->settings, .line = section->line});
    return true;
}

static bool add_section(Rules *rules, const Section *section, GError **error)
{
    if (section->counter) {
        if (!section_is(section, DEFAULT_HEADING) || rules->counter) {
            return fail(error, ERROR_USAGE,
                        "a check has one " COUNTER_KEY ", which is named once, in [default]");
        }
        rules->counter = g_strdup(section->counter);
    }
    if (section_is(section, DEFAULT_HEADING)) {
        settings_override(&rules->defaults, &section->settings);
        return true;
    }
    if (sets_nothing(&section->settings)) {
        return fail(error, ERROR_USAGE, "[%s] sets nothing; give it a key such as max-regression",
                    section->heading);
    }
    if (section_is(section, WHOLE_RUN_HEADING))
        return add_whole_run(rules, section, error);
    return add_rule(rules, section, error);
}

/* Gives false. */
static bool blame_line(const Parser *parser, unsigned line, GError **error)
{
    g_prefix_error(error, "%s:%u: ", parser->rules->path, line);
    return false;
}

static bool close_section(Parser *parser, GError **error)
{
    if (!add_section(parser->rules, &parser->section, error))
        return blame_line(parser, parser->section.line, error);
    return true;
}

static bool parse_heading(Parser *parser, char *line, GError **error)
{
    if (!g_str_has_suffix(line, "]"))
        return fail(error, ERROR_USAGE, "the section's heading does not end in ]");
    line[strlen(line) - 1] = '\0';
    const char *heading = g_strstrip(line + 1);
    if (!*heading)
        return fail(error, ERROR_USAGE, "the heading is empty; [default] applies to every routine");
    parser->section = (Section){.heading = heading, .line = parser->line};
    return true;
}

static bool fail_on_unknown_key(const char *key, GError **error)
{
    Suggestion suggestion = {.typed = key};
    suggestion_offer(&suggestion, PATTERN_KEY);
    suggestion_offer(&suggestion, COUNTER_KEY);
    for (Setting setting = 0; setting < SETTING_COUNT; setting++)
        suggestion_offer(&suggestion, setting_name(setting));
    g_autofree char *advice = suggestion_words(&suggestion, "", "; `profkit check --help` lists the keys");
    return fail(error, ERROR_USAGE, "there is no key '%.80s'%s", key, advice);
}

static bool parse_assignment(Section *section, char *line, GError **error)
{
    char *equals = strchr(line, '=');
    if (!equals)
        return fail(error, ERROR_USAGE, "expected KEY = VALUE or [PATTERN], not '%.80s'", line);
    *equals = '\0';
    const char *key = g_strstrip(line);
    const char *value = g_strstrip(equals + 1);

    if (strcmp(key, PATTERN_KEY) == 0) {
        if (section->pattern || !*value) {
            return fail(error, ERROR_USAGE,
                        "a section has one " PATTERN_KEY ", with a pattern such as ^solve|^step");
        }
        section->pattern = value;
        return true;
    }
    if (strcmp(key, COUNTER_KEY) == 0) {
        if (section->counter || !*value)
            return fail(error, ERROR_USAGE, COUNTER_KEY " is set once, to a name such as instructions");
        section->counter = value;
        return true;
    }
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (strcmp(key, setting_name(setting)) != 0)
            continue;
        if (section->settings.given[setting])
            return fail(error, ERROR_USAGE, "%s is set twice in [%s]", key, section->heading);
        return settings_parse(&section->settings, setting, value, error);
    }
    return fail_on_unknown_key(key, error);
}

/* A comment starts a line, or follows a blank. */
static void cut_comment(char *line)
{
    for (char *mark = strpbrk(line, "#;"); mark; mark = strpbrk(mark + 1, "#;")) {
        if (mark == line || g_ascii_isspace(mark[-1])) {
            *mark = '\0';
            return;
        }
    }
}

static bool parse_line(Parser *parser, char *line, GError **error)
{
    cut_comment(line);
    g_strstrip(line);
    if (strchr(line, '\r')) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "lines end in CR alone; save the file with LF or CRLF");
        return blame_line(parser, parser->line, error);
    }
    if (line[0] == '[') {
        if (!close_section(parser, error))
            return false;
        if (!parse_heading(parser, line, error))
            return blame_line(parser, parser->line, error);
    } else if (line[0] != '\0') {
        if (!parse_assignment(&parser->section, line, error))
            return blame_line(parser, parser->line, error);
    }
    return true;
}

Rules *rules_parse(const char *path, const char *text, size_t size, GError **error)
{
    if (size > LIMIT_RULES_BYTES || memchr(text, '\0', size)) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "%s is no rules file: those are text, of at most %ld MiB", path, LIMIT_RULES_BYTES >> 20);
        return NULL;
    }
    g_autoptr(Rules) rules = rules_create();
    rules->path = g_strdup(path);
    Parser parser = {.rules = rules, .section = {.heading = DEFAULT_HEADING, .line = 1}};

    g_autofree char *copy = g_strndup(text, size);
    char *rest = copy;
    for (parser.line = 1; rest; parser.line++) {
        if (!parse_line(&parser, strsep(&rest, "\n"), error))
            return NULL;
    }
    if (!close_section(&parser, error))
        return NULL;
    return g_steal_pointer(&rules);
}
