#include "lib/compare/rules.h"

#include "lib/model/figure.h"
#include "lib/select/selection.h"
#include "lib/util/limits.h"
#include "lib/util/suggest.h"

#include <string.h>

#define DEFAULT_MAX_REGRESSION 0.10L
#define DEFAULT_MIN_SHARE 0.01L
#define PATTERN_KEY "match"

const char *const measure_names[] = {"self", "total", "calls", "lines", "imbalance", "run", "share"};

const char *const setting_names[] = {"metric",      "max-regression",    "min-time",  "min-count",
                                     "max-seconds", "max-total-seconds", "max-share", "max-calls",
                                     "ignore",      "optional"};

void settings_set(Settings *settings, Setting setting, long double value)
{
    settings->given |= 1U << setting;
    settings->values[setting] = value;
}

typedef struct {
    const char *suffix; /* NULL ends a list */
    long double scale;
} Unit;

static bool parse_amount(const char *text, const Unit *units, long double *amount)
{
    char *end = NULL;
    const long double number = strtold(text, &end);
    if (end == text || end > text + strspn(text, "0123456789.eE+") || !(number < 0x1p64L))
        return false;
    for (end += strspn(end, " \t"); units->suffix; units++) {
        if (strcmp(end, units->suffix) == 0) {
            *amount = number * units->scale;
            return true;
        }
    }
    return false;
}

static bool parse_flag(const char *text, long double *flag)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *flag = (long double)(i % 2);
            return true;
        }
    }
    return false;
}

static bool parse_measures(const char *text, long double *bits)
{
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    unsigned found = 0;
    for (char **name = names; *name; name++) {
        Measure measure = 0;
        while (measure < MEASURE_SHARE && strcmp(g_strstrip(*name), measure_names[measure]) != 0)
            measure++;
        if (measure == MEASURE_SHARE)
            return false;
        found |= 1U << measure;
    }
    *bits = found;
    return found != 0;
}

/* Gives NULL, or what the text should have been. */
static const char *parse_value(Setting setting, const char *text, long double *value)
{
    static const Unit times[] = {{"%", -0.01L},       {"", SECOND},        {"s", SECOND},
                                 {"ms", MILLISECOND}, {"us", MICROSECOND}, {0}};
    static const Unit percentages[] = {{"%", 0.01L}, {"", 0.01L}, {0}}, counts[] = {{"", 1}, {0}};
    switch (setting) {
    case SETTING_METRIC:
        return parse_measures(text, value) ? NULL
                                           : "a list from self, total, calls, lines, imbalance and run";
    case SETTING_MAX_REGRESSION:
    case SETTING_MAX_SHARE:
        /* A bare 0.1 could as well mean 10% as 0.1%. */
        return parse_amount(text, percentages, value) && (strchr(text, '%') || *value == 0 || *value >= 0.02L)
                   ? NULL
                   : "a percentage such as 10%";
    case SETTING_MIN_TIME:
        return parse_amount(text, times, value) ? NULL
                                                : "a time such as 50ms, or a share of the run such as 1%";
    case SETTING_MAX_SECONDS:
    case SETTING_MAX_TOTAL_SECONDS:
        return parse_amount(text, times + 1, value) ? NULL : "a time such as 2.5 or 300ms";
    case SETTING_MIN_COUNT:
    case SETTING_MAX_CALLS:
        return parse_amount(text, counts, value) ? NULL : "a count such as 1000";
    default:
        return parse_flag(text, value) ? NULL : "true or false";
    }
}

bool settings_parse(Settings *settings, Setting setting, const char *text, GError **error)
{
    long double value = 0;
    const char *wanted = parse_value(setting, text, &value);
    if (wanted)
        return fail(error, ERROR_USAGE, "%s takes %s, not '%s'", setting_names[setting], wanted, text);
    settings_set(settings, setting, value);
    return true;
}

bool settings_have_budget(const Settings *settings)
{
    return setting_given(settings, SETTING_MAX_SECONDS) ||
           setting_given(settings, SETTING_MAX_TOTAL_SECONDS) || setting_given(settings, SETTING_MAX_SHARE) ||
           setting_given(settings, SETTING_MAX_CALLS);
}

static void override(Settings *settings, const Settings *with)
{
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (setting_given(with, setting))
            settings_set(settings, setting, with->values[setting]);
    }
}

static void rule_clear(gpointer rule)
{
    pattern_destroy(((Rule *)rule)->pattern);
}

Rules *rules_create(void)
{
    Rules *rules = g_new0(Rules, 1);
    rules->rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    g_array_set_clear_func(rules->rules, rule_clear);
    rules->defaults.values[SETTING_MAX_REGRESSION] = DEFAULT_MAX_REGRESSION;
    rules->defaults.values[SETTING_MIN_TIME] = -DEFAULT_MIN_SHARE;
    return rules;
}

void rules_destroy(Rules *rules)
{
    if (!rules)
        return;
    g_free(rules->path);
    g_array_unref(rules->rules);
    g_free(rules);
}

/* GKeyFile is of no use here: it forgets line numbers, and refuses the brackets that patterns have. */
typedef struct {
    Rules *rules;
    unsigned line;       /* the one to blame */
    const char *heading; /* of the open section, as are the next two */
    const char *pattern;
    Rule rule;
} Parser;

static bool close_section(Parser *parser, GError **error)
{
    const Settings *settings = &parser->rule.settings;
    if (!parser->pattern && g_ascii_strcasecmp(parser->heading, "default") == 0) {
        override(&parser->rules->defaults, settings);
        return true;
    }
    const unsigned next_line = parser->line;
    parser->line = parser->rule.line;
    if (!(settings->given & ~(1U << SETTING_OPTIONAL))) {
        return fail(error, ERROR_USAGE, "[%s] sets nothing; give it a key such as max-regression",
                    parser->heading);
    }
    if (!parser->pattern && g_ascii_strcasecmp(parser->heading, "whole run") == 0) {
        if (settings->given & ~(1U << SETTING_MAX_REGRESSION | 1U << SETTING_MIN_TIME |
                                1U << SETTING_MAX_SECONDS | 1U << SETTING_IGNORE)) {
            return fail(error, ERROR_USAGE,
                        "[whole run] takes only max-regression, min-time, max-seconds and ignore");
        }
        override(&parser->rules->whole_run, settings);
    } else {
        if (settings->values[SETTING_METRIC] == 1U << MEASURE_RUN) {
            return fail(error, ERROR_USAGE,
                        "[%s] would check nothing, as `run` is no figure of a routine; choose another "
                        "metric, or say `ignore = true`",
                        parser->heading);
        }
        if (parser->rules->rules->len == LIMIT_RULES) {
            return fail(error, ERROR_USAGE,
                        "there are more than %d rules; one pattern can match many routines", LIMIT_RULES);
        }
        parser->rule.pattern = pattern_create(parser->pattern ? parser->pattern : parser->heading, error);
        if (!parser->rule.pattern)
            return false;
        g_array_append_val(parser->rules->rules, parser->rule);
    }
    parser->line = next_line;
    return true;
}

/* A comment starts a line, or follows a blank. */
static char *without_comment(char *text)
{
    for (char *at = text; (at = strpbrk(at, "#;")); at++) {
        if (at == text || g_ascii_isspace(at[-1])) {
            *at = '\0';
            break;
        }
    }
    return g_strstrip(text);
}

static bool open_section(Parser *parser, char *line, GError **error)
{
    if (!close_section(parser, error))
        return false;
    if (!g_str_has_suffix(line, "]"))
        return fail(error, ERROR_USAGE, "the section's heading does not end in ]");
    line[strlen(line) - 1] = '\0';
    *parser = (Parser){parser->rules, parser->line, g_strstrip(line + 1), .rule.line = parser->line};
    return *parser->heading ||
           fail(error, ERROR_USAGE, "the heading is empty; [default] applies to every routine");
}

static bool parse_assignment(Parser *parser, char *line, GError **error)
{
    char *equals = strchr(line, '=');
    if (!equals)
        return fail(error, ERROR_USAGE, "expected KEY = VALUE or [PATTERN], not '%.80s'", line);
    *equals = '\0';
    const char *key = g_strstrip(line), *value = g_strstrip(equals + 1);
    if (strcmp(key, PATTERN_KEY) == 0) {
        const bool first = !parser->pattern;
        parser->pattern = value;
        return (first && *value) ||
               fail(error, ERROR_USAGE,
                    "a section has one " PATTERN_KEY ", with a pattern such as ^solve|^step");
    }
    Suggestion suggestion = {.typed = key};
    suggestion_offer(&suggestion, PATTERN_KEY);
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (strcmp(key, setting_names[setting]) == 0) {
            return setting_given(&parser->rule.settings, setting)
                       ? fail(error, ERROR_USAGE, "%s is set twice in [%s]", key, parser->heading)
                       : settings_parse(&parser->rule.settings, setting, value, error);
        }
        suggestion_offer(&suggestion, setting_names[setting]);
    }
    g_autofree char *advice = suggestion_words(&suggestion, "", "; `profkit check --help` lists the keys");
    return fail(error, ERROR_USAGE, "there is no key '%.80s'%s", key, advice);
}

static bool parse_lines(Parser *parser, char *text, GError **error)
{
    for (char *rest = text; rest; parser->line++) {
        char *line = without_comment(strsep(&rest, "\n"));
        if (strchr(line, '\r'))
            return fail(error, ERROR_USAGE, "lines end in CR alone; save the file with LF or CRLF");
        if (*line && !(*line == '[' ? open_section : parse_assignment)(parser, line, error))
            return false;
    }
    return close_section(parser, error);
}

Rules *rules_parse(const char *path, const char *text, size_t size, GError **error)
{
    if (size > LIMIT_RULES_BYTES || memchr(text, '\0', size)) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "%s is no rules file: those are text, of at most %ld MiB", path, LIMIT_RULES_BYTES >> 20);
        return NULL;
    }
    g_autoptr(Rules) rules = rules_create();
    g_autofree char *copy = g_strndup(text, size);
    Parser parser = {.rules = rules, .line = 1, .heading = "default", .rule.line = 1};
    rules->path = g_strdup(path);
    if (parse_lines(&parser, copy, error))
        return g_steal_pointer(&rules);
    g_prefix_error(error, "%s:%u: ", path, parser.line);
    return NULL;
}

bool rule_matches(const Rule *rule, const Routine *routine, const char *file)
{
    return routine_matches(routine, rule->pattern) || (file && pattern_matches(rule->pattern, file));
}

Settings rules_for(const Rules *rules, const Routine *routine, const char *file)
{
    Settings settings = rules->defaults;
    for (guint i = 0; i < rules->rules->len; i++) {
        if (rule_matches(&g_array_index(rules->rules, Rule, i), routine, file))
            override(&settings, &g_array_index(rules->rules, Rule, i).settings);
    }
    return settings;
}

Settings rules_for_whole_run(const Rules *rules)
{
    Settings settings = rules->defaults;
    settings.given &= ~(1U << SETTING_MAX_SECONDS); /* that budget is each routine's */
    override(&settings, &rules->whole_run);
    return settings;
}
