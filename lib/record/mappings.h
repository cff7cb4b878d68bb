/* Asks the kernel which file is mapped at an address. Safe in a signal handler, but slow. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *path; /* absolute, whatever the working folder was when the file was opened */
    uintptr_t start;  /* where its first byte is */
    bool executable;  /* at the address */

    /* For the search. */
    char block[4096];
    size_t taken, filled;
    char line[PATH_MAX + 128];
} MappedFile;

/* NULL if there is none, or if /proc cannot be read. */
MappedFile *pk_mapped_file_find(uintptr_t address);
void pk_mapped_file_release(MappedFile *file);
