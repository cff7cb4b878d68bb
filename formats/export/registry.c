#include "formats/export/export.h"

/* One line for each exporter. */
// clang-format off
#define EXPORTERS(X) \
    X(flamegraph) \
    X(dot) \
    X(folded) \
    X(callgrind) \
    X(pprof) \
    /* end of the list */
// clang-format on

#define DECLARE(name) extern const Exporter name##_exporter;
#define LIST(name) &name##_exporter,

EXPORTERS(DECLARE)

const Exporter *const *exporters_all(void)
{
    static const Exporter *const exporters[] = {EXPORTERS(LIST) NULL};
    return exporters;
}
