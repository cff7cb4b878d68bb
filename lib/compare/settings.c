#include "lib/compare/settings.h"

#include <string.h>

#define DEFAULT_MAX_REGRESSION 0.10L
#define DEFAULT_MIN_SHARE 0.01L
#define PERCENT 0.01L

/* A smaller number without its sign, such as 0.1, could as well mean 10% as 0.1%. */
#define LEAST_BARE_PERCENTAGE 0.02L

#define PERCENTAGE_WORDS "a percentage such as 10%"
#define TIME_WORDS "a time such as 2.5 or 300ms"
#define COUNT_WORDS "a count such as 1000"
#define FLAG_WORDS "true or false"

static const struct {
    const char *name;
    const char *takes;
} setting_info[SETTING_COUNT] = {
    [SETTING_METRIC] = {"metric", "a list from self, total, calls, lines, imbalance and run"},
    [SETTING_MAX_REGRESSION] = {"max-regression", PERCENTAGE_WORDS},
    [SETTING_MIN_TIME] = {"min-time", "a time such as 50ms, or a share of the run such as 1%"},
    [SETTING_MIN_COUNT] = {"min-count", COUNT_WORDS},
    [SETTING_MAX_SECONDS] = {"max-seconds", TIME_WORDS},
    [SETTING_MAX_TOTAL_SECONDS] = {"max-total-seconds", TIME_WORDS},
    [SETTING_MAX_SHARE] = {"max-share", PERCENTAGE_WORDS},
    [SETTING_MAX_CALLS] = {"max-calls", COUNT_WORDS},
    [SETTING_IGNORE] = {"ignore", FLAG_WORDS},
    [SETTING_OPTIONAL] = {"optional", FLAG_WORDS},
};

const char *setting_name(Setting setting)
{
    return setting_info[setting].name;
}

Settings settings_default(void)
{
    return (Settings){.max_regression = DEFAULT_MAX_REGRESSION,
                      .min_time = {.form = FLOOR_AS_SHARE, .amount = DEFAULT_MIN_SHARE}};
}

/* A decimal number that is not negative, then perhaps blanks, then the suffix. */
static bool parse_with_suffix(const char *text, const char *suffix, long double scale, long double *value)
{
    char *end = NULL;
    const long double number = strtold(text, &end);
    const bool is_decimal = end > text && end <= text + strspn(text, "0123456789.eE+");
    if (!is_decimal || number >= 0x1p64L)
        return false;
    const char *rest = end + strspn(end, " \t");
    if (strcmp(rest, suffix) != 0)
        return false;
    *value = number * scale;
    return true;
}

static bool parse_count(const char *text, long double *count)
{
    return parse_with_suffix(text, "", 1, count);
}

static bool parse_time(const char *text, long double *nanoseconds)
{
    static const struct {
        const char *suffix;
        Figure scale;
    } units[] = {{"", SECOND}, {"s", SECOND}, {"ms", MILLISECOND}, {"us", MICROSECOND}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (parse_with_suffix(text, units[i].suffix, units[i].scale, nanoseconds))
            return true;
    }
    return false;
}

bool parse_percentage(const char *text, long double *fraction)
{
    if (parse_with_suffix(text, "%", PERCENT, fraction))
        return true;
    if (!parse_with_suffix(text, "", PERCENT, fraction))
        return false;
    return *fraction == 0 || *fraction >= LEAST_BARE_PERCENTAGE;
}

static bool parse_time_floor(const char *text, TimeFloor *floor)
{
    if (parse_with_suffix(text, "%", PERCENT, &floor->amount)) {
        floor->form = FLOOR_AS_SHARE;
        return true;
    }
    floor->form = FLOOR_IN_NANOSECONDS;
    return parse_time(text, &floor->amount);
}

static bool parse_flag(const char *text, bool *flag)
{
    static const char *const words_for_true[] = {"true", "yes", "on", "1", NULL};
    static const char *const words_for_false[] = {"false", "no", "off", "0", NULL};
    g_autofree char *word = g_ascii_strdown(text, -1);
    *flag = g_strv_contains(words_for_true, word);
    return *flag || g_strv_contains(words_for_false, word);
}

/* Empty if the name is none of theirs. */
static MeasureSet measures_named(const char *name)
{
    for (unsigned measure = 0; measure < NAMED_MEASURES; measure++) {
        if (strcmp(name, measure_name(measure)) == 0)
            return measure_bit(measure);
    }
    return 0;
}

static bool parse_measures(const char *text, MeasureSet *measures)
{
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    *measures = 0;
    for (char **name = names; *name; name++) {
        const MeasureSet named = measures_named(g_strstrip(*name));
        if (!named)
            return false;
        *measures |= named;
    }
    return *measures != 0;
}

static bool parse_value(Settings *settings, Setting setting, const char *text)
{
    switch (setting) {
    case SETTING_METRIC:
        return parse_measures(text, &settings->measures);
    case SETTING_MAX_REGRESSION:
        return parse_percentage(text, &settings->max_regression);
    case SETTING_MIN_TIME:
        return parse_time_floor(text, &settings->min_time);
    case SETTING_MIN_COUNT:
        return parse_count(text, &settings->min_count);
    case SETTING_MAX_SECONDS:
        return parse_time(text, &settings->max_self_time);
    case SETTING_MAX_TOTAL_SECONDS:
        return parse_time(text, &settings->max_total_time);
    case SETTING_MAX_SHARE:
        return parse_percentage(text, &settings->max_share);
    case SETTING_MAX_CALLS:
        return parse_count(text, &settings->max_calls);
    case SETTING_IGNORE:
        return parse_flag(text, &settings->ignore);
    case SETTING_OPTIONAL:
        return parse_flag(text, &settings->optional);
    case SETTING_COUNT:
        break;
    }
    g_assert_not_reached();
}

bool settings_parse(Settings *settings, Setting setting, const char *text, GError **error)
{
    if (!parse_value(settings, setting, text)) {
        return fail(error, ERROR_USAGE, "%s takes %s, not '%s'", setting_name(setting),
                    setting_info[setting].takes, text);
    }
    settings->given[setting] = true;
    return true;
}

void settings_override(Settings *settings, const Settings *with)
{
    if (with->given[SETTING_METRIC])
        settings->measures = with->measures;
    if (with->given[SETTING_MAX_REGRESSION])
        settings->max_regression = with->max_regression;
    if (with->given[SETTING_MIN_TIME])
        settings->min_time = with->min_time;
    if (with->given[SETTING_MIN_COUNT])
        settings->min_count = with->min_count;
    if (with->given[SETTING_MAX_SECONDS])
        settings->max_self_time = with->max_self_time;
    if (with->given[SETTING_MAX_TOTAL_SECONDS])
        settings->max_total_time = with->max_total_time;
    if (with->given[SETTING_MAX_SHARE])
        settings->max_share = with->max_share;
    if (with->given[SETTING_MAX_CALLS])
        settings->max_calls = with->max_calls;
    if (with->given[SETTING_IGNORE])
        settings->ignore = with->ignore;
    if (with->given[SETTING_OPTIONAL])
        settings->optional = with->optional;
    for (Setting setting = 0; setting < SETTING_COUNT; setting++)
        settings->given[setting] |= with->given[setting];
}

guint settings_count_given(const Settings *settings)
{
    guint count = 0;
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (settings->given[setting])
            count++;
    }
    return count;
}

bool settings_have_budget(const Settings *settings)
{
    return settings->given[SETTING_MAX_SECONDS] || settings->given[SETTING_MAX_TOTAL_SECONDS] ||
           settings->given[SETTING_MAX_SHARE] || settings->given[SETTING_MAX_CALLS];
}
