#!/usr/bin/env bats
# The CI recipes of docs/ci.md. Each job gets a fresh checkout, and only the cached store travels.
load helpers

# checkout FOLDER ROUNDS: a project whose hot routine has that much work. Its profkit is the one under test.
checkout() {
    mkdir -p "$1/third_party/profkit/build" "$1/src"
    ln -s "$PROFKIT" "$1/third_party/profkit/build/profkit"
    echo 'setup all: ; @:' >"$1/third_party/profkit/Makefile"
    # shellcheck disable=SC2016 # make expands them
    echo 'app: src/app.c ; $(CC) $(CFLAGS) $(LDFLAGS) $< -o $@' >"$1/Makefile"
    echo "#include <time.h>
        __attribute__((noinline)) void hot(int rounds)
        { while (clock() < rounds * CLOCKS_PER_SEC / 100) for (volatile int i = 0; i < 1000000; i++); }
        int main(void) { hot($2); return 0; }" >"$1/src/app.c"
}

job() {
    (cd "$1" && /usr/bin/python3 "$BATS_TEST_DIRNAME/run_recipe.py" "$ROOT/docs/ci.md" "$2" "$3")
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    /usr/bin/python3 -c 'import yaml' || not_installed python3-yaml
    checkout first 1
    checkout main 3
    checkout slower 30
}

@test "the GitHub recipe passes without a baseline, and annotates a slower routine" {
    run -0 job first github change
    says "::warning title=profkit check::No baseline"
    run -0 job main github main
    grep -q 'Whole run' main/summary.md
    cp main/profkit.db slower/
    run -1 job slower github change
    says "::error file=src/app.c,line="
    grep -q '^## Regression: hot' slower/summary.md
}

@test "the GitLab recipe passes without a baseline, and reports a slower routine" {
    run -0 job first gitlab change
    grep -q '<skipped' first/profkit.xml
    run -0 job main gitlab main
    cp main/baseline.db slower/
    run -1 job slower gitlab change
    says "Regression: hot"
    grep -A 1 'name="hot" file="src/app.c"' slower/profkit.xml | grep -q '<failure'
    cmp main/baseline.db slower/baseline.db
}
