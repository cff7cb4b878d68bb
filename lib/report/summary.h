#pragma once

#include "lib/select/view.h"

/* For a parallel run that spends time in a runtime, adds the summary's split to the header as one line. */
bool say_time_split(View *view, GError **error);
