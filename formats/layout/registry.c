#include "formats/layout/layout.h"

/* One line for each layout. */
// clang-format off
#define LAYOUTS(X) \
    X(gprof) \
    X(vernier) \
    X(drhook) \
    X(arcane) \
    /* end of the list */
// clang-format on

#define DECLARE(name) extern const Layout name##_layout;
#define LIST(name) &name##_layout,

LAYOUTS(DECLARE)

const Layout *const *layouts_all(void)
{
    static const Layout *const layouts[] = {LAYOUTS(LIST) NULL};
    return layouts;
}
