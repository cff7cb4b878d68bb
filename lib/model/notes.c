#include "lib/model/notes.h"

#include <string.h>

bool note_is_hint(const char *topic)
{
    static const char *const hints[] = {NOTE_AMBIGUOUS_SOURCE,
                                        NOTE_DEBUG_INFORMATION,
                                        NOTE_FRACTIONS,
                                        NOTE_LAUNCHER,
                                        NOTE_NEWER_SOURCE,
                                        NOTE_NO_CALLS,
                                        NOTE_NO_PIDS,
                                        NOTE_OTHER_EVENTS,
                                        NOTE_SHARED_LIBRARIES,
                                        NOTE_SHORT_SOURCE,
                                        NOTE_UNNAMED_THREADS,
                                        NOTE_WIDE_BINS,
                                        NOTE_LOSSY_CALLS,
                                        NOTE_PARTIAL_PEERS,
                                        NOTE_SAMPLES,
                                        NOTE_MCOUNT,
                                        NOTE_NO_SELF,
                                        NOTE_ROUNDED_CALLS,
                                        NOTE_RUNNING_TIMERS,
                                        NOTE_SINGLE_RANKS,
                                        NOTE_OUTSIDE_REGIONS,
                                        NOTE_TIME_UNIT,
                                        NULL};
    return g_strv_contains(hints, topic);
}

bool note_concerns_counter(const char *topic, const Counter *counter, bool is_primary)
{
    if (g_str_has_prefix(topic, NOTE_PEERS_WITHOUT))
        return strcmp(topic + strlen(NOTE_PEERS_WITHOUT), counter->name) == 0;
    return is_primary || strcmp(topic, NOTE_SAMPLES) != 0;
}
