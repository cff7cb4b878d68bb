/* From addresses to routines and lines: the import's side of lib/binary. */
#pragma once

#include "formats/format.h"
#include "lib/model/summary.h"
#include "lib/resolve/options.h"

/* The executables of one import, shared by its workers. Does nothing until a reader needs it. */
typedef struct Executables Executables;

Executables *executables_create(const ResolveOptions *options);
void executables_destroy(Executables *executables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executables, executables_destroy)

/* Opens the program of a run's gmon files, if the user named it. It only saves time, and is safe beside any
 * resolver. */
void executables_open_ahead(Executables *executables);

/* True for an ELF, PE or Mach-O program, judged by its opening bytes. */
bool looks_executable(const Input *opening);

/* Called once, after all peers, with the run's catalog and merged summaries. Sets the run's program, build
 * id, FACT_EXECUTABLE and notes, and the text of the hottest KIND_ADDRESS items. */
void executables_describe_run(Executables *executables, Run *run, const Counter *counter, Catalog *catalog,
                              Summary *const summaries[KIND_COUNT]);

/* Called last. Fails if one has changed since it was opened, or is the file `output`, which may be NULL. */
bool executables_check(const Executables *executables, const char *output, GError **error);

/* A view of the executables, which remembers addresses as ids of one catalog. */
typedef struct Resolver Resolver;

Resolver *resolver_create(Executables *executables, Catalog *catalog);
void resolver_destroy(Resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolver, resolver_destroy)

CodeResolver *resolver_for_readers(Resolver *resolver);

/* Turns peer->raw into rows and releases it. May add to reading->run. Errors name reading->input.
 * Unlike the readers' resolver, it is safe on several threads at once. */
bool resolver_resolve(Resolver *resolver, Reading *reading, Peer *peer, GError **error);
