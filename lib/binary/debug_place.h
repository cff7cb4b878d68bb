/* What debug information says of an address. A text is NULL if unknown, and equal texts share one pointer. */
#pragma once

#include <stdint.h>

typedef struct {
    const char *name; /* its linker name if it has one */
    const char *file; /* where it is declared */
} InlinedRoutine;

/* One copy of a routine's code within another. */
typedef struct InlinedCall {
    InlinedRoutine routine;
    const char *call_file; /* where the call is written */
    uint32_t call_line;
    const struct InlinedCall *outer; /* the copy that makes the call; NULL if that routine is not inlined */
} InlinedCall;

typedef struct {
    const char *file;
    uint32_t line;              /* 0 without a file */
    const InlinedCall *inlined; /* the innermost, or NULL */
    uint64_t line_start;        /* of this stretch of the line's code; 0 if unknown */
} DebugPlace;

/* How much to read of inlined calls, which are most of a C++ program's debug information. */
typedef enum {
    INLINES_ALL,
    INLINES_OUTERMOST, /* perhaps only those, without their routines: enough to place a routine's start */
} InlineDetail;
