/* The pictures of `--format html`. They borrow from the views and their datasets. */
#pragma once

#include "cmd/common/options.h"
#include "lib/render/html.h"
#include "lib/select/view.h"

bool illustrate_run(const Arguments *arguments, View *view, Illustrations *illustrations, GError **error);
