/* Which rank and thread each column of values belongs to. */
#pragma once

#include "formats/read/cube/anchor.h"
#include "formats/reading.h"

typedef struct {
    int32_t rank;
    uint32_t number; /* within the rank. Its devices' streams come after its own threads */
    uint32_t column;
    bool is_stream;
    const char *host;
} CubeThread;

/* An array of CubeThread, by rank and number, and not empty. NULL, and an error without the path, if the
 * columns are not those of single threads. */
GArray *cube_threads_list(const CubeAnchor *anchor, const Reading *reading, GError **error);
