#include "formats/json_document.h"

json_t *read_json_document(Reading *reading, GError **error)
{
    const Input *input = reading->input;
    json_error_t cause;
    json_t *root = json_loadb(input->data, input->size, 0, &cause);
    if (!root && json_error_code(&cause) == json_error_numeric_overflow)
        root = json_loadb(input->data, input->size, JSON_DECODE_INT_AS_REAL, &cause);
    if (!root) {
        reading->lines.number = (unsigned)MAX(cause.line, 0);
        reading_set_error(reading, error, "the JSON is damaged or cut short: %s", cause.text);
    }
    return root;
}
