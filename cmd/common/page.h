/* The pictures of `--format html`. They borrow from the views and their datasets. */
#pragma once

#include "cmd/options.h"
#include "lib/analysis/view.h"
#include "lib/render/html.h"

bool illustrate_run(const Arguments *arguments, View *view, Illustrations *illustrations, GError **error);
