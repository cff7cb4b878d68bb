/* The timers and events of one of TAU's profiles, which follow its two lines of heading. */
#pragma once

#include "formats/format.h"

/* What the file's name and heading say of them. */
typedef struct {
    Peer *peer; /* in the counter of the file's metric */
    uint32_t thread;
    Figure unit;              /* of a timer's figures */
    Figure timers;            /* how many rows of them there are */
    bool has_sums_of_squares; /* an old column, after the inclusive figure */
} TauProfile;

/* What the timers that follow must be multiplied by to keep their fractions; 1 if they have none that matter.
 */
Figure tau_scale_of_timers(Lines *lines, const TauProfile *profile);

bool tau_read_timers(Reading *reading, const TauProfile *profile, GError **error);
bool tau_read_events(Reading *reading, const TauProfile *profile, GError **error);
