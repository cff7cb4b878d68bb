/* `profkit export`: a picture in another tool's format. A new one is a file that defines NAME_exporter and a
 * line in exporters.c. */
#pragma once

#include "lib/document/picture.h"

#include <stdio.h>

/* Percentages of the picture's time below which a routine or a call is not drawn. */
typedef struct {
    double node;
    double edge;
} Thresholds;

typedef struct {
    const char *name;
    unsigned parts; /* the PicturePart bits that it needs */
    bool binary;
    /* The caller checks `out` for write errors. */
    bool (*write)(const Picture *picture, Thresholds thresholds, FILE *out, GError **error);
} Exporter;

const Exporter *const *exporters_all(void); /* NULL-terminated */

/* The header of the picture's document and its remarks, made visible: what a reader needs to judge it. */
GPtrArray *export_captions(const Picture *picture);
