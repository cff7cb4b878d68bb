/* A binary's debug information, from the binary itself or from its debug file. Nothing is read before the
 * first question. Answers last as long as the DebugInfo. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/binary/debug_place.h"

typedef struct DebugInfo DebugInfo;

DebugInfo *debug_info_create(Binary *binary, InlineDetail detail); /* borrows the binary */
void debug_info_destroy(DebugInfo *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugInfo, debug_info_destroy)

DebugPlace debug_info_place(DebugInfo *info, uint64_t address);

/* Reads what is known of the code around these addresses (uint64_t) on several cores. It only saves time. */
void debug_info_prepare(DebugInfo *info, const GArray *addresses);
