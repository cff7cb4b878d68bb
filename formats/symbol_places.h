/* Which symbols a profile has in several source files or modules, as static routines of one name are. Only
 * those get a scope, so that any other routine keeps its identity when it moves to another file. */
#pragma once

#include <glib.h>

typedef struct SymbolPlaces SymbolPlaces;

SymbolPlaces *symbol_places_create(void);
void symbol_places_destroy(SymbolPlaces *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolPlaces, symbol_places_destroy)

/* Both texts are borrowed. The path may be NULL. */
void symbol_places_add(SymbolPlaces *places, const char *symbol, const char *path);

/* For Routine.scope, once all are added: the last part of the path, or NULL. */
const char *symbol_places_scope(const SymbolPlaces *places, const char *symbol, const char *path);
