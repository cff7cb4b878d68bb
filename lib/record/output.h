/* Writing the raw file without stdio, so that a signal handler may do it. */
#pragma once

#include "lib/record/recorder.h"

typedef struct {
    int descriptor;
    int error; /* the first errno */
    size_t used;
    char buffer[1 << 16];
} Output;

/* text.c */

void pk_put(Output *output, const char *text);
/* Blanks, control characters and '%' become %XX. */
void pk_put_escaped(Output *output, const char *text);
void pk_put_number(Output *output, uint64_t value, unsigned base, size_t least_digits);
/* "KEY VALUE" on a line of its own. */
void pk_put_line(Output *output, const char *key, const char *text);
void pk_put_number_line(Output *output, const char *key, uint64_t value);
void pk_flush(Output *output);

/* statistics.c: the last line of the header, then the host's and the process's figures. */
void pk_put_statistics(Output *output, uint64_t elapsed);

/* file_name.c: gives the finished file its name. Returns 0 or an errno. */
int pk_name_file(const char *temporary);
/* It has if the program holds another release's libprofkit.a, which records by itself. */
bool pk_process_has_file(void);

/* Room for the folder and a file's name. */
enum { FILE_PATH_BYTES = 2 * PATH_MAX + 512 };
