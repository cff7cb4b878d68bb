#include "lib/import/merge.h"
#include "cmd/common/open_run.h"
#include "lib/util/plural.h"

static void announce(const MergeOutcome *outcome)
{
    const guint added = outcome->copied + outcome->joined;
    printf("Added %u run%s", added, plural(added));
    if (outcome->joined > 0)
        printf(", %u joined from %u shard%s", outcome->joined, outcome->shards, plural(outcome->shards));
    if (outcome->known > 0)
        printf("; %u %s in the store already", outcome->known, outcome->known == 1 ? "was" : "were");
    putchar('\n');
}

static bool merge(const Arguments *arguments, GError **error)
{
    if (arguments->operand_count == 0) {
        return fail(error, ERROR_USAGE,
                    "merge needs the stores to take in, as in `profkit merge job-1.db job-2.db`");
    }
    const MergeOptions options = {
        .sources = arguments->operands,
        .summary_only = given(arguments, "summary-only"),
        .allow_missing = given(arguments, "allow-missing-shards"),
    };
    g_autoptr(Store) target = store_open(store_path_from(arguments), STORE_CREATE, error);
    if (!target)
        return false;
    MergeOutcome outcome;
    if (!merge_stores(target, &options, &outcome, error))
        return false;
    if (!store_commit(target, error))
        return false;
    announce(&outcome);
    return true;
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return merge(arguments, error) ? STATUS_OK : STATUS_INPUT;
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
                   "shards of one run (see `import --shard`) become that run; name the store itself to join "
                   "shards that were imported into it. The other stores are only read, and a failed merge "
                   "changes nothing.",
    .groups = (const OptionGroup[]){{"Options", options}, {0}},
    .examples = examples,
    .names = NAMES_FILE,
    .run = run,
};
