/* A gmon file's addresses as a peer's rows. The files of one run name nearly the same addresses, so each bin
 * and arc is resolved once, by whichever worker first meets it. Later files go straight from it to its items.
 */
#pragma once

#include "lib/resolve/gmon/program.h"

typedef struct GmonResolver GmonResolver;

GmonResolver *gmon_resolver_create(GmonProgram *program, Locator *locator); /* borrows both */
void gmon_resolver_destroy(GmonResolver *resolver);

/* Safe on several threads at once: it takes the catalog's lock when it must. May add notes to reading->run.
 * Errors name reading->input. */
bool gmon_resolve(GmonResolver *resolver, const RawProfile *raw, Reading *reading, Peer *peer,
                  GError **error);
