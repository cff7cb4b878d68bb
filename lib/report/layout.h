/* `report --layout`: hands a view's peers to one of the layouts in formats/. */
#pragma once

#include "formats/layout/layout.h"
#include "lib/select/view.h"

/* `page` brings `flat` and `graph`. */
bool lay_out_view(View *view, const Layout *layout, LayoutPage page, GString *out, GError **error);
