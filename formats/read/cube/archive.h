/* The tar archive that a .cubex is. Header checksums are not verified, since CubeW 4.8 writes wrong ones. */
#pragma once

#include "formats/input.h"
#include "lib/util/error.h"

typedef struct {
    const char *data; /* within the input */
    size_t size;
} CubeMember;

/* Whether the input starts as a tar archive, and its name or a member's is Cube's. */
bool cube_archive_probe(const Input *opening);

/* A table of CubeMember by name, without any folder. NULL, and an error without the path, if it is damaged.
 */
GHashTable *cube_archive_list(const Input *input, GError **error);

/* The member's content, inflated if it is gzip data. */
GBytes *cube_member_inflate(const CubeMember *member, GError **error);
