#include "lib/util/error.h"

GQuark profkit_error_quark(void)
{
    return g_quark_from_static_string("profkit");
}
