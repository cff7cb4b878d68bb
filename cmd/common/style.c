#include "cmd/common/style.h"

#include "cmd/common/destination.h"
#include "cmd/common/environment.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 120, NARROWEST_WIDTH = 40, WIDEST_WIDTH = 10000 };

static const char *const time_unit_names[] = {
    [TIME_UNIT_SECOND] = "second",
    [TIME_UNIT_MILLISECOND] = "msecond",
    [TIME_UNIT_MICROSECOND] = "usecond",
    NULL,
};

const Option style_options[] = {
    {"long", NULL, "more columns"},
    {"time-unit", "UNIT", "the unit of times in tables; also $PROFKIT_TIME_UNIT",
     .choices = &time_unit_names[TIME_UNIT_SECOND]},
    {"truncate", NULL, "cut names to fit the terminal's width; the default on a terminal"},
    {"no-truncate", NULL, "never cut names"},
    {"full-names", NULL, "whole C++ names, with types and arguments"},
    {"file-path", NULL, "show whole paths of source files"},
    {"no-file-path", NULL, "show only their last part; the default"},
    {0},
};

static unsigned terminal_width(void)
{
    const char *stated = environment_value("COLUMNS");
    guint64 columns = 0;
    if (stated && g_ascii_string_to_unsigned(stated, 10, NARROWEST_WIDTH, WIDEST_WIDTH, &columns, NULL))
        return (unsigned)columns;
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= NARROWEST_WIDTH)
        return size.ws_col;
    return USUAL_WIDTH;
}

static const char *workspace(void)
{
    if (environment_value("GITHUB_WORKSPACE"))
        return environment_value("GITHUB_WORKSPACE");
    if (environment_value("CI_PROJECT_DIR"))
        return environment_value("CI_PROJECT_DIR");
    return environment_value("PWD");
}

static bool time_unit_from(const Arguments *arguments, TimeUnit *time_unit, GError **error)
{
    const char *name = value_of(arguments, "time-unit");
    if (!name)
        name = environment_value("PROFKIT_TIME_UNIT");
    if (!name) {
        *time_unit = TIME_UNIT_NOT_CHOSEN;
        return true;
    }
    for (TimeUnit candidate = TIME_UNIT_SECOND; time_unit_names[candidate]; candidate++) {
        if (strcmp(name, time_unit_names[candidate]) == 0) {
            *time_unit = candidate;
            return true;
        }
    }
    /* The parser has checked the option, so the fault is the variable's. */
    return fail(error, ERROR_USAGE, "PROFKIT_TIME_UNIT must be second, msecond or usecond, not '%s'", name);
}

bool style_from(const Arguments *arguments, Style *style, GError **error)
{
    const bool terminal = output_is_terminal(arguments);
    const bool long_listing = given(arguments, "long");
    const bool truncate = switch_of(arguments, "truncate", terminal && !long_listing);
    const bool colour_wanted =
        !environment_value("NO_COLOR") && g_strcmp0(environment_value("TERM"), "dumb") != 0;
    const bool utf8 = g_get_charset(NULL);
    *style = (Style){
        .long_listing = long_listing,
        .file_path = switch_of(arguments, "file-path", false),
        .width = truncate ? terminal_width() : WIDTH_UNLIMITED,
        .fits_page = switch_of(arguments, "truncate", !long_listing) && !given(arguments, "full-names"),
        .colour = terminal && colour_wanted,
        .bars = terminal && utf8,
        .filler = environment_value("PROFKIT_SPACE_FILLER"),
        .workspace = workspace(),
    };
    return time_unit_from(arguments, &style->time_unit, error);
}
