/* Within lib/render: the JSON that the page's script reads. */
#pragma once

#include "lib/render/html.h"

#define ESCAPED_LESS_THAN "\\u003c"

json_t *page_data(const Document *document, const Illustrations *illustrations, const Style *style);

/* Cuts the text from byte `start` on to what a page shows of one name or cell, and gives the whole. */
const char *page_clip(GString *text, size_t start);
