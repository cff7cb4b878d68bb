/* Annotated source as text. */
#pragma once

#include "lib/document/listing.h"
#include "lib/render/render.h"

#define NEVER_RAN "#####" /* in place of a count, as gcov and tcov have it */

/* Share, time and count in the margin. The document gives the unit and resolution of times. */
void render_listing(const Listing *listing, const Document *document, const Style *style, GString *out);

/* As Sun's tcov does: counts in the margin, the `top` most executed blocks, and a summary. A line whose
 * blocks are not known is one block. Fails if the listing has no counts. */
bool render_tcov(const Listing *listing, guint top, GString *out, GError **error);

/* A line of source, made visible, with blanks for its tabs. */
void append_source_text(GString *out, const char *text);
