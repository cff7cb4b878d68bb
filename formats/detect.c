#include "formats/detect.h"

#include <string.h>

static Confidence probe(const Format *format, const Input *input, ProbeScope scope)
{
    if (scope == PROBE_OPENING && format->probe_opening)
        return format->probe_opening(input);
    if (scope == PROBE_WHOLE && format->probe_whole)
        return format->probe_whole(input);
    if (scope == PROBE_FOLDER && format->probe_folder)
        return format->probe_folder(input);
    return CONFIDENCE_NONE;
}

static void add_rival(Detection *detection, const Format *format)
{
    if (strcmp(format->name, detection->format->name) < 0) {
        detection->rival = detection->format;
        detection->format = format;
    } else if (!detection->rival || strcmp(format->name, detection->rival->name) < 0) {
        detection->rival = format;
    }
}

Detection detect_format(const Format *const *formats, const Input *input, ProbeScope scope)
{
    Detection best = {.confidence = CONFIDENCE_NONE};
    for (const Format *const *format = formats; *format; format++) {
        const Confidence confidence = probe(*format, input, scope);
        if (confidence > best.confidence) {
            best = (Detection){.format = *format, .confidence = confidence};
        } else if (best.format && confidence == best.confidence) {
            add_rival(&best, *format);
        }
    }
    return best;
}

bool detection_check(const Detection *detection, const Input *input, GError **error)
{
    if (!detection->rival)
        return true;
    return fail(error, ERROR_INPUT, "%s: it could be read as %s or as %s; choose with --input-format",
                input->path, detection->format->name, detection->rival->name);
}
