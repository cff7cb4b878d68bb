/* What `check` asks of each routine: thresholds, budgets and ignores, from options and a rules file. */
#pragma once

#include "lib/model/catalog.h"
#include "lib/select/pattern.h"

typedef enum {
    MEASURE_SELF,
    MEASURE_TOTAL,
    MEASURE_CALLS,
    MEASURE_LINES,
    MEASURE_IMBALANCE,
    MEASURE_RUN,
    MEASURE_SHARE, /* only in budgets */
    MEASURE_COUNT
} Measure;

extern const char *const measure_names[MEASURE_COUNT];

typedef enum {
    SETTING_METRIC,         /* a bit for each Measure */
    SETTING_MAX_REGRESSION, /* a fraction */
    SETTING_MIN_TIME,       /* nanoseconds; if negative, a fraction of the whole run */
    SETTING_MIN_COUNT,
    SETTING_MAX_SECONDS, /* this and the next in nanoseconds */
    SETTING_MAX_TOTAL_SECONDS,
    SETTING_MAX_SHARE, /* a fraction */
    SETTING_MAX_CALLS,
    SETTING_IGNORE,
    SETTING_OPTIONAL,
    SETTING_COUNT
} Setting;

extern const char *const setting_names[SETTING_COUNT];

typedef struct {
    unsigned given; /* a bit for each Setting */
    long double values[SETTING_COUNT];
} Settings;

static inline bool setting_given(const Settings *settings, Setting setting)
{
    return settings->given >> setting & 1;
}

void settings_set(Settings *settings, Setting setting, long double value);

/* ERROR_USAGE, saying what the setting takes, if the text is not that. */
bool settings_parse(Settings *settings, Setting setting, const char *text, GError **error);

bool settings_have_budget(const Settings *settings);

typedef struct {
    Pattern *pattern;
    Settings settings;
    unsigned line;
} Rule;

typedef struct {
    char *path;         /* of the file, or NULL */
    Settings defaults;  /* built in, then the file's [default]; the caller may put options on top */
    Settings whole_run; /* the file's [whole run] */
    GArray *rules;      /* Rule, in the file's order */
} Rules;

Rules *rules_create(void);
void rules_destroy(Rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rules, rules_destroy)

/* `text` need not end in NUL; `path` is only for messages. Failures are ERROR_USAGE, and name the line. */
Rules *rules_parse(const char *path, const char *text, size_t size, GError **error);

/* Either may be NULL. A pattern is tried on the routine's name and symbol or, for a line, on its file. */
bool rule_matches(const Rule *rule, const Routine *routine, const char *file);

/* The defaults, overridden by each rule that matches in turn. */
Settings rules_for(const Rules *rules, const Routine *routine, const char *file);
Settings rules_for_whole_run(const Rules *rules);
