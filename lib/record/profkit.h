/* The profkit recorder: time named parts of a program. Link with `pkg-config --cflags --libs profkit`.
 *
 * Every call is thread-safe and leaves errno alone. An event ends on the thread, and in the routine, where it
 * began. Events nest: ending one also ends those left open inside it. Names are copied. */
#ifndef PROFKIT_H
#define PROFKIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

void profkit_region_begin(const char *name);
void profkit_region_end(const char *name);

/* `chunks` is the number of pieces that the loop was cut into for threads, or 0. */
void profkit_loop_begin(const char *name);
void profkit_loop_end(const char *name, int64_t iterations, int64_t chunks);

void profkit_forall_begin(const char *name);
void profkit_forall_end(const char *name);

void profkit_array_assignment_begin(const char *name);
void profkit_array_assignment_end(const char *name);

/* One execution that was timed elsewhere, such as by GPU events. It is listed under the current event, whose
 * own time does not change, since the two may have overlapped. */
void profkit_region_add(const char *name, double seconds);
void profkit_loop_add(const char *name, double seconds, int64_t iterations, int64_t chunks);

/* Names a message buffer for --comm-variables. A NULL name forgets the range: do that before freeing it. */
void profkit_name_variable(const void *buffer, size_t bytes, const char *name);

/* Level 0 stops the clock and the counts on every thread; any higher level runs them. The first level is
 * $PROFKIT_LEVEL, or 1. A program may keep costly timing of its own, such as GPU events, for level 2. */
void profkit_set_level(int level);
int profkit_level(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
