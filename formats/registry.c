#include "formats/format.h"

#include <string.h>

/* One line for each format, in the order in which their probes are tried. */
#define FORMATS(X)       \
    X(native)            \
    X(tau_unranked)      \
    X(tau)               \
    X(vernier)           \
    X(drhook)            \
    X(drhook_memory)     \
    X(arcane_json)       \
    X(arcane)            \
    X(gcov_json)         \
    X(tcovd)             \
    X(tinycc)            \
    X(gcov)              \
    X(lcov)              \
    X(gcov_intermediate) \
    X(gprof_annotated)   \
    X(tcov)              \
    X(tcov_d)            \
    X(gprof_text)        \
    X(perf_script)       \
    X(folded)            \
    X(gmon)              \
    /* end of the list */

#define DECLARE(name) extern const Format name##_format;
#define LIST(name) &name##_format,

FORMATS(DECLARE)

const Format *const *formats_all(void)
{
    static const Format *const formats[] = {FORMATS(LIST) NULL};
    return formats;
}

const Format *format_named(const char *name)
{
    const Format *const *format = formats_all();
    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

const Format *format_of_opening(const Input *opening)
{
    const Format *const *format = formats_all();
    while (*format && !((*format)->probe_opening && (*format)->probe_opening(opening)))
        format++;
    return *format;
}

const Format *format_of_whole(const Input *input)
{
    const Format *const *format = formats_all();
    while (*format && !((*format)->probe_whole && (*format)->probe_whole(input)))
        format++;
    return *format;
}
