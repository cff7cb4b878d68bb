/* Reading and writing text without stdio, so that a signal handler may do it. */
#pragma once

#include "lib/record/recorder.h"

typedef struct {
    int descriptor;
    int error; /* the first errno */
    size_t used;
    char buffer[1 << 16];
} Output;

void pk_put(Output *output, const char *text);
/* Blanks, control characters and '%' become %XX. */
void pk_put_escaped(Output *output, const char *text);
void pk_put_number(Output *output, uint64_t value, unsigned base, int least_digits);
/* "KEY VALUE" on a line of its own. */
void pk_put_line(Output *output, const char *key, const char *text);
void pk_put_number_line(Output *output, const char *key, uint64_t value);
void pk_flush(Output *output);

/* The start of a file, terminated; empty if it cannot be read. Returns the length. */
size_t pk_read_file(const char *path, char *text, size_t size);
/* The number on the line of a /proc file that holds `label`, or -1. */
int64_t pk_labelled_number(const char *text, const char *label);

/* The last line of the header, then the host's and the process's figures. */
void pk_put_statistics(Output *output, uint64_t elapsed);
