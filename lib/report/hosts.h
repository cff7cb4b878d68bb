/* The hosts that ran the selected peers. Part of --process-summary. */
#pragma once

#include "lib/select/view.h"

/* Adds a table for people, or else `hosts` to the document's `run` object. */
bool report_hosts(View *view, GError **error);
