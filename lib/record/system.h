/* Files and text for code that a signal handler may run.
 *
 * The calls on files go straight to the kernel. Those of the C library are cancellation points, and other
 * libraries, ours for sockets among them, put their own in their place. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* These four behave as their namesakes. The descriptor does not outlive an exec. */
int pk_open(const char *path, int flags);
int pk_close(int descriptor);
ssize_t pk_read(int descriptor, void *bytes, size_t size);
ssize_t pk_write(int descriptor, const void *bytes, size_t size);

pid_t pk_thread_id(void);
void pk_sleep(long milliseconds);

/* The start of a file, terminated; empty if it cannot be read. Returns the length. */
size_t pk_read_file(const char *path, char *text, size_t size);

/* The digits at *text, which is moved past them. The base is 10 or 16. */
uint64_t pk_scan_number(const char **text, unsigned base);
/* The number after `label` and any blanks or colons. False if either is missing. */
bool pk_labelled_number(const char *text, const char *label, uint64_t *number);

/* As snprintf, for %s, %d and %ju only. The C library's may allocate, once a program has added conversions.
 */
__attribute__((format(printf, 3, 4))) void pk_format(char *text, size_t size, const char *format, ...);
void pk_format_list(char *text, size_t size, const char *format, va_list arguments);

typedef struct {
    char text[24];
} Digits;

Digits pk_digits(uint64_t value, unsigned base, size_t least_digits);

/* As strerror, which takes a lock, for what writing a file can meet. */
const char *pk_error_words(int error);
