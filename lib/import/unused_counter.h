#pragma once

#include "lib/model/dataset.h"

/* For a whole run, after dataset_add_up: drops its Format.optional_counter if no peer has a figure in it. */
void drop_unused_counter(Dataset *primary);
