/* The KEY=VALUE fields of one record of a raw file.
 *
 * The first fault is kept, and the rest of the record is then read to no effect. So a caller takes all its
 * fields, and looks at `error` once. */
#pragma once

#include "formats/reading.h"

enum { NATIVE_MOST_FIELDS = 24 };

typedef struct {
    const char *key;
    const char *value;
    bool taken;
} NativeField;

typedef struct {
    Reading *reading;
    NativeField fields[NATIVE_MOST_FIELDS];
    size_t count;
    bool has_odd_figure;
    GError *error; /* names the file and line */
} NativeRecord;

/* The next line that is neither blank nor a comment, trimmed. */
char *native_next_line(Lines *lines);
/* Terminates the word at *cursor, and moves to the next. */
char *native_cut_word(char **cursor);
/* Undoes %XX in place; false if an escape is malformed. */
bool native_unescape(char *text);

void record_fail(NativeRecord *record, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The fields point into `text`, which is changed. */
void record_split(NativeRecord *record, char *text);
/* Fails if a field was not taken. */
void record_finish(NativeRecord *record);

/* NULL, or unknown, if the field is absent or empty. */
const char *record_take_text(NativeRecord *record, const char *key);
Figure record_take_figure(NativeRecord *record, const char *key);
Figure record_take_up_to(NativeRecord *record, const char *key, Figure limit);

/* An odd one costs a warning: see odd_figure.h. */
Figure record_parse_figure(NativeRecord *record, const char *what, const char *text);

/* A number that stands outside the fields. `what` names it in a message. */
Figure record_parse_number(NativeRecord *record, const char *what, const char *text, Figure limit);
