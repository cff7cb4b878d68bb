/* The parts of a path, which may come from Windows. */
#pragma once

/* The start of the part that ends at `end`. */
const char *path_part_before(const char *path, const char *end);

/* The last part. */
const char *source_name(const char *path);
