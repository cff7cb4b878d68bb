/* A routine's name as people type it. */
#pragma once

/* Without type, parameters, template arguments, ABI tags and anonymous namespaces: "ns::Grid::fill" for
 * "void ns::Grid<int>::fill<double>(double) const". An operator keeps its signs. The caller frees it. */
char *bare_name(const char *name);
