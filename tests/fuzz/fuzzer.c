/* libFuzzer's entry points. $FUZZ_TARGET chooses the target; without it the program lists them. */
#include "tests/fuzz/targets.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's interface
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    if (g_getenv("FUZZ_TARGET"))
        return 0;
    g_autoptr(GPtrArray) names = fuzz_target_names();
    for (guint i = 0; i < names->len; i++)
        puts(names->pdata[i]);
    exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    fuzz_target_run(g_getenv("FUZZ_TARGET"), bytes);
    return 0;
}

/* Changing bytes seldom makes a number that just fits, so one mutation in four puts one in for another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const edges[] = {"0",
                                        "1",
                                        "1048575",
                                        "16777215",
                                        "2147483647",
                                        "4294967295",
                                        "4294967296",
                                        "9223372036",
                                        "4611686019",
                                        "9223372036854",
                                        "9223372036854775",
                                        "1e308",
                                        "-1",
                                        "nan",
                                        "1e-320",
                                        "9999999999999",
                                        "9223372036854775807",
                                        "18446744073709551615"};
    const char *edge = edges[seed / 4 % G_N_ELEMENTS(edges)];
    size_t start = size ? seed / 4 / G_N_ELEMENTS(edges) % size : 0;
    while (start < size && !g_ascii_isdigit(data[start]))
        start++;
    size_t end = start;
    while (end < size && g_ascii_isdigit(data[end]))
        end++;
    const size_t length = strlen(edge);
    const size_t changed = size - (end - start) + length;
    if (seed % 4 != 0 || start == end || changed > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, edge, length); // NOLINT(bugprone-not-null-terminated-result): within a text
    return changed;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
