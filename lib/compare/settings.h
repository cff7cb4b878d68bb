/* What is asked of a routine or of the whole run: measures, floors and budgets. Each setting is a key of a
 * rules file, and the first four are options too. */
#pragma once

#include "lib/compare/measure.h"

typedef enum {
    SETTING_METRIC,
    SETTING_MAX_REGRESSION,
    SETTING_MIN_TIME,
    SETTING_MIN_COUNT,
    SETTING_MAX_SECONDS,
    SETTING_MAX_TOTAL_SECONDS,
    SETTING_MAX_SHARE,
    SETTING_MAX_CALLS,
    SETTING_IGNORE,
    SETTING_OPTIONAL,
    SETTING_COUNT
} Setting;

const char *setting_name(Setting setting); /* "max-regression" */

typedef struct {
    enum { FLOOR_IN_NANOSECONDS, FLOOR_AS_SHARE } form;
    long double amount; /* a share is a fraction of the baseline's whole run */
} TimeFloor;

/* Long doubles hold every 64-bit count exactly. */
typedef struct {
    bool given[SETTING_COUNT];  /* by the user */
    MeasureSet measures;        /* if empty, the command chooses */
    long double max_regression; /* a fraction */
    TimeFloor min_time;
    long double min_count;
    long double max_self_time; /* these two in nanoseconds */
    long double max_total_time;
    long double max_share; /* a fraction */
    long double max_calls;
    bool ignore;
    bool optional;
} Settings;

/* In place of the built-in max-regression, where every instruction was counted. */
#define INSTRUCTIONS_FLOOR 0.01

/* The built-in floors, with nothing given. */
Settings settings_default(void);

/* ERROR_USAGE, saying what the setting takes, if the text is not that. */
bool settings_parse(Settings *settings, Setting setting, const char *text, GError **error);

/* "10%" or "10". A bare number so small that it may be meant as a fraction is refused. */
bool parse_percentage(const char *text, long double *fraction);

/* Copies what `with` was given. */
void settings_override(Settings *settings, const Settings *with);

guint settings_count_given(const Settings *settings);
bool settings_have_budget(const Settings *settings);
