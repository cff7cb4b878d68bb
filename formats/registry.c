#include "formats/format.h"

#include <string.h>

/* One line for each format, in the order in which the help lists them. */
#define FORMATS(X)       \
    X(native)            \
    X(tau_unranked)      \
    X(tau)               \
    X(tau_merged)        \
    X(cube)              \
    X(cube_xml)          \
    X(hpctoolkit)        \
    X(hpctoolkit_other)  \
    X(vernier)           \
    X(drhook)            \
    X(drhook_memory)     \
    X(arcane_json)       \
    X(arcane)            \
    X(caliper)           \
    X(caliper_json)      \
    X(gptl)              \
    X(gptl_summary)      \
    X(gptl_digest)       \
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
    X(callgrind)         \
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
    for (const Format *const *format = formats_all(); *format; format++) {
        if (strcmp((*format)->name, name) == 0)
            return *format;
    }
    return NULL;
}
