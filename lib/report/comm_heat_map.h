/* A map, drawn in characters, of how many bytes each peer sends to each other. */
#pragma once

#include "lib/select/view.h"

/* Adds it to the view's document as a table for people, unless no bytes were sent. */
bool add_comm_heat_map(View *view, GError **error);
