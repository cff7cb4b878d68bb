/* Within lib/render: the page's data for the counters that it does not open with. */
#pragma once

#include "lib/render/html.h"

/* Of CounterPage. */
json_t *page_counters(const GArray *counters, const Style *style);
