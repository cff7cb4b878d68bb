/* --event-list: types of event, and groups of them, by name. */
#pragma once

#include "lib/model/catalog.h"
#include "lib/util/error.h"

/* Gives a bit for each EventType that the comma-separated list leaves out. */
bool event_list_parse(const char *list, uint32_t *hidden_events, GError **error);

/* All that such a list may hold. */
GPtrArray *event_list_names(void);
