/* The names in one Callgrind file. `(7) text` gives a name a number, and `(7)` alone repeats it. */
#pragma once

#include "formats/read/callgrind/costs.h"

/* Each has its own numbers. */
typedef enum { NAME_OF_OBJECT, NAME_OF_FILE, NAME_OF_FUNCTION, NAME_SPACE_COUNT } NameSpace;

typedef enum {
    KEY_OBJECT,
    KEY_FUNCTION_FILE,
    KEY_LINE_FILE,
    KEY_FUNCTION,
    KEY_CALLED_OBJECT,
    KEY_CALLED_FILE,
    KEY_CALLED_FUNCTION,
    KEY_JUMP_TARGET, /* only its number matters */
} NameKey;

typedef struct {
    const char *prefix; /* "fn=" */
    NameKey key;
    NameSpace space;
} NameLine;

/* NULL if the line gives no name. */
const NameLine *name_line_of(const char *line);

typedef struct {
    const char *text; /* interned; NULL for an unknown object or file */
    bool reentered;   /* of a function: it had a recursion number */
} CallgrindName;

typedef struct {
    CallgrindCosts *costs;
    GHashTable *numbered[NAME_SPACE_COUNT]; /* to CallgrindName */
    bool looked_ahead;
} CallgrindNames;

void callgrind_names_init(CallgrindNames *names, CallgrindCosts *costs);
void callgrind_names_clear(CallgrindNames *names);

/* Reads `text`, which follows the `=` in the reading's current line, and may change it. */
bool callgrind_names_read(CallgrindNames *names, const Reading *reading, NameSpace space, char *text,
                          CallgrindName *name, GError **error);
