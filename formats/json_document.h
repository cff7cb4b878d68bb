/* An input that is one JSON document. */
#pragma once

#include "formats/reading.h"

#include <jansson.h>

/* The caller releases it. Integers are all reals if one passes 63 bits, as a wrapped count does. */
json_t *read_json_document(Reading *reading, GError **error);
