/* Notes that can be judged only from all peers together. */
#pragma once

#include "lib/model/dataset.h"

#define NOTE_MISSING_PEERS "missing peers"
#define NOTE_BAD_FILES "bad files"

/* Sets or clears the notes on missing peers, partial peers and too few samples. Call after dataset_add_up. */
void note_whole_run(Dataset *dataset);
