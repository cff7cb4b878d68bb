/* Within lib/store: having the disk take a long write while it goes on, so that the commit waits less. */
#pragma once

#include "lib/store/statement.h"

typedef bool (*StoreWrite)(Store *store, void *context, GError **error);

/* Calls `write` on the caller's thread. What lasts is still up to the commit. */
bool store_write_through(Store *store, StoreWrite write, void *context, GError **error);
