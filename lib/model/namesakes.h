/* Routines that go by one name, such as two static functions, and the label that tells them apart. */
#pragma once

#include "lib/model/catalog.h"

typedef struct Namesakes Namesakes;

Namesakes *namesakes_create(void);
void namesakes_destroy(Namesakes *namesakes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Namesakes, namesakes_destroy)

/* Notes that the routine is shown as `name`. Both are borrowed. A routine may be added more than once. */
void namesakes_add(Namesakes *namesakes, const char *name, const Routine *routine);

/* Whether two or more routines were added under the name. */
bool namesakes_share(const Namesakes *namesakes, const char *name);

/* "name (solver.c)": with the routine's scope, else its file, else its symbol. The caller frees it. */
char *namesake_label(const char *name, const Routine *routine);
