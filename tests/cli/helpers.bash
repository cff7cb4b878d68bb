# shellcheck shell=bash
# Shared by the command-line tests. Each test starts in an empty folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
export ROOT TESTDATA=$ROOT/testdata SAMPLES=$ROOT/../shared/samples
export PROFKIT=${PROFKIT:-$ROOT/build/profkit}
unset "${!PROFKIT_@}" COLUMNS NO_COLOR

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

profkit() {
    "$PROFKIT" "$@"
}

# needs COMMAND...: skips the test if one is not installed.
needs() {
    for tool; do
        command -v "$tool" >/dev/null || skip "$tool is not installed"
    done
}

needs_samples() {
    [[ -d $SAMPLES ]] || skip "no sample files beside the checkout"
}

# holds FILTER ARGUMENT...: runs profkit with JSON output, and fails unless the jq filter gives true.
# In the filter, row("name") is a routine's row, and near(x; tolerance) compares numbers.
holds() {
    local filter=$1 json
    shift
    json=$(profkit "$@" --format json) || return
    jq -e "def row(\$n): [.routines[] | select(.name == \$n)][0];
           def near(\$x; \$tolerance): . != null and (. - \$x | fabs) <= \$tolerance; $filter" <<<"$json" >/dev/null ||
        { echo "not true: $filter" && head -c 4000 <<<"$json" && return 1; }
}

# says TEXT: the last `run` printed the text.
says() {
    # shellcheck disable=SC2154 # bats sets output
    [[ $output == *"$1"* ]] || { echo "missing: $1" && return 1; }
}

never_says() {
    [[ $output != *"$1"* ]] || { echo "unexpected: $1" && return 1; }
}
