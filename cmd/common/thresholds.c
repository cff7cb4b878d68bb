#include "cmd/common/thresholds.h"

#include "cmd/common/controls.h"

const Option threshold_options[] = {
    {"max-regression", "PERCENT",
     "a change of up to this much never counts; 10% by default, or 1% of counted instructions"},
    {"min-time", "TIME", "nor does one of up to this time (50ms) or share of the run; 1% by default"},
    {"min-count", "N",
     "nor does one of up to this many calls or executions; by default 0.2% of all, or 0 with "
     "--max-regression"},
    {"same-machine", NULL, "both sides ran on one steady machine: take times as they are"},
    {0},
};

/* Each use of --metric adds to its list; of another option the last use counts. */
static char *text_of_setting(const Arguments *arguments, Setting setting)
{
    if (setting == SETTING_METRIC)
        return joined_values(arguments, setting_name(setting), ",");
    return g_strdup(value_of(arguments, setting_name(setting)));
}

bool settings_from(const Arguments *arguments, Settings *settings, GError **error)
{
    static const Setting options[] = {SETTING_METRIC, SETTING_MAX_REGRESSION, SETTING_MIN_TIME,
                                      SETTING_MIN_COUNT};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (!given(arguments, setting_name(options[i])))
            continue;
        g_autofree char *text = text_of_setting(arguments, options[i]);
        if (!settings_parse(settings, options[i], text, error)) {
            g_prefix_error(error, "--");
            return false;
        }
    }
    return true;
}
