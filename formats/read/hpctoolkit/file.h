/* One file of a database: little-endian records that point at each other by their offsets in the file. An
 * offset of 0 means none. A read outside the file gives 0 or NULL and sets `damaged`, so a caller may take
 * all the fields of a record and look at that once. */
#pragma once

#include "formats/input.h"
#include "lib/util/error.h"

#include <stdint.h>

typedef struct {
    Input *input;
    bool damaged;
} DbFile;

typedef struct {
    uint64_t first;
    uint64_t count;
    uint64_t stride;
} DbArray;

/* Opens the folder's KIND.db, and checks its version and that it is whole. */
bool db_file_open(DbFile *file, const Input *folder, const char *kind, GError **error);
void db_file_clear(DbFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DbFile, db_file_clear)

/* Fails if it is damaged, or has changed since it was opened. */
bool db_file_check(const DbFile *file, GError **error);

/* The field that lies `field` bytes into the record. */
uint64_t db_integer(DbFile *file, uint64_t record, unsigned field, unsigned width);
uint64_t db_pointer(DbFile *file, uint64_t record, unsigned field);
double db_real(DbFile *file, uint64_t record, unsigned field);
const char *db_string(DbFile *file, uint64_t record, unsigned field); /* NULL for a record or text of 0 */

/* The array, or an empty one if it does not lie within the file. */
DbArray db_array(DbFile *file, uint64_t first, uint64_t count, uint64_t stride);

static inline uint64_t db_array_at(DbArray array, uint64_t index)
{
    return array.first + index * array.stride;
}
