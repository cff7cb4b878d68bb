/* Telling an input's format by its content. The order of the formats plays no part. */
#pragma once

#include "formats/format.h"

/* Which of each format's probes is asked. */
typedef enum { PROBE_OPENING, PROBE_WHOLE, PROBE_FOLDER } ProbeScope;

typedef struct {
    const Format *format; /* the one whose probe is surest; NULL if none knows the input */
    Confidence confidence;
    const Format
        *rival; /* one whose probe is as sure, or NULL. Of several, the first two by name are given */
} Detection;

/* `formats` is NULL-terminated. */
Detection detect_format(const Format *const *formats, const Input *input, ProbeScope scope);

/* Fails if there is a rival, with a message that says how to choose. */
bool detection_check(const Detection *detection, const Input *input, GError **error);
