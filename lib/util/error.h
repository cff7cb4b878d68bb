/* Errors that the libraries return. Only cmd/ prints them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PROFKIT_ERROR (profkit_error_quark())
GQuark profkit_error_quark(void);

typedef enum {
    ERROR_USAGE,   /* the command line is wrong */
    ERROR_INPUT,   /* a file is wrong, or cannot be read or written */
    ERROR_STORE,   /* the store is wrong, or cannot be read or written */
    ERROR_NO_DATA, /* the run does not hold what was asked for */
    ERROR_NO_RUN,  /* no such store or run */
} ErrorCode;

/* Sets *error and gives false, so that a function can `return fail(...)`. */
#define fail(error, code, ...) (g_set_error((error), PROFKIT_ERROR, (code), __VA_ARGS__), false)

/* Adds to the end of the message, as g_prefix_error adds to its start. Does nothing without an error. */
void error_append(GError **error, const char *text);
