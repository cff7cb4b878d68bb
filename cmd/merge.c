#include "lib/import/merge.h"
#include "cmd/common/open_run.h"
#include "lib/document/table.h"
#include "lib/util/plural.h"

static ExitStatus run(const Arguments *arguments, GError **error)
{
    const MergeOptions options = {arguments->operands, given(arguments, "summary-only"),
                                  given(arguments, "allow-missing-shards")};
    if (arguments->operand_count == 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "merge needs the stores to take in, as in `profkit merge job-1.db job-2.db`");
        return STATUS_USAGE;
    }
    MergeOutcome outcome;
    g_autoptr(Store) target = store_open(store_path_from(arguments), STORE_CREATE, error);
    if (!target || !merge_stores(target, &options, &outcome, error) || !store_commit(target, error))
        return STATUS_INPUT;
    printf("Added %u run%s", outcome.copied + outcome.joined, plural(outcome.copied + outcome.joined));
    if (outcome.joined)
        printf(", %u joined from %u shard%s", outcome.joined, outcome.shards, plural(outcome.shards));
    if (outcome.known)
        printf("; %u %s in the store already", outcome.known, outcome.known == 1 ? "was" : "were");
    putchar('\n');
    return STATUS_OK;
}

static const Option options[] = {
    STORE_OPTION,
    {"summary-only", NULL, "keep the statistics over peers, but not each peer's own figures"},
    {"allow-missing-shards", NULL,
     "join a run although some of its shards are missing; its reports then say so"},
    {0},
};

static const Example examples[] = {
    {"profkit merge job-*/profkit.db", "gather the runs of several CI jobs"},
    {"profkit merge profkit-shard-*.db", "join what `mpirun profkit import --shard auto` wrote"},
    {0},
};

const Command merge_command = {
    .name = "merge",
    .operands = "STORE...",
    .summary = "add other stores' runs to the store, joining the shards of a run",
    .description = "Adds the runs of other stores to the store, leaving out those that it has already. The "
                   "shards of one run "
                   "(see `import --shard`) become that run; name the store itself to join shards that were "
                   "imported into it. "
                   "The other stores are only read, and a failed merge changes nothing.",
    .groups = (const OptionGroup[]){{"Options", options}, {0}},
    .examples = examples,
    .names = NAMES_FILE,
    .run = run,
};
