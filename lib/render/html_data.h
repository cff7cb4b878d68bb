/* Within lib/render: the JSON that the page's script reads. */
#pragma once

#include "lib/render/html.h"

/* Of one counter. For the portion, see html_budget.h. */
json_t *page_data(const Document *document, const Illustrations *illustrations, const Style *style,
                  double portion);

json_t *page_unit(Unit unit);

/* Sets the keys `routines`, `files`, `flame` and `graph` of that data. */
void page_data_add_picture(json_t *data, const Picture *picture, const ShortNames *names, double portion);
