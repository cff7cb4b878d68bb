/* `profkit export`: a picture in another tool's format. A new one is a file that defines NAME_exporter and a
 * line in registry.c. */
#pragma once

#include "formats/export/layers.h"

#include <stdio.h>

/* Percentages of the picture's time below which a routine or a call is not drawn. */
typedef struct {
    double node;
    double edge;
} Thresholds;

typedef struct {
    const Picture *picture; /* of the chosen counter */
    const GArray *layers;   /* Layer: that picture, then those of the other counters; if it takes them */
    Thresholds thresholds;
    const ShortNames *names; /* for what is drawn; NULL to draw them whole */
    FILE *out;               /* the caller checks it for write errors */
} Export;

typedef struct {
    const char *name;
    unsigned parts;      /* the PicturePart bits that it needs */
    bool binary;         /* and so not for a terminal */
    bool has_thresholds; /* if not, it keeps all of the time */
    bool is_drawing;     /* for people, who see short names; other tools get whole ones */
    bool takes_all_counters;
    bool whole_numbers; /* its figures have no fractions */
    bool (*write)(const Export *export, GError **error);
} Exporter;

const Exporter *const *exporters_all(void); /* NULL-terminated */

/* The header of the picture's document and its remarks, made visible: what a reader needs to judge it. */
GPtrArray *export_captions(const Picture *picture);

/* What a format of whole numbers must say of a counter with fractions, made visible; NULL of any other. */
char *export_scale_remark(const Counter *counter);

/* The program's name or, failing that, the run's. */
const char *export_program(const Picture *picture);

/* A copy of visible text that has `most` characters at most, and ends in "…" if it was cut. */
char *export_shorten(const char *text, glong most);
