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

# not_installed WHAT: skips the test for want of something in tests/packages.txt. .ci/run counts that as a failure.
not_installed() {
    skip "not installed: $1"
}

# needs COMMAND...: skips the test if one is not installed. Not for setup_file, where bats 1.8 fails instead.
needs() {
    local tool
    for tool; do
        command -v "$tool" >/dev/null || not_installed "$tool"
    done
}

skip_under_sanitizers() {
    [[ -z ${SANITIZE:-} ]] || skip "it measures time, or its commands run under the sanitizers elsewhere"
}

needs_samples() {
    [[ -d $SAMPLES ]] || skip "no sample files beside the checkout"
}

# Here all() is false of nothing, and unknown("key") tells a null from a missing key or row.
# shellcheck disable=SC2016 # jq's own variables
JQ_WORDS='def all(values; condition): [values | condition | not] | length > 0 and (any | not);
          def all(condition): all(.[]; condition);
          def all: all(.);
          def unknown($key): has($key) and .[$key] == null;
          def row($name): [.routines[] | select(.name == $name)][0];
          def near($value; $tolerance): . != null and (. - $value | fabs) <= $tolerance;'

# is_true FILTER <JSON: the jq filter gives something, and nothing false or null. `jq -e` looks only at the last
# result, and passes on empty input.
is_true() {
    local json
    json=$(cat)
    jq -en "$JQ_WORDS input | [$1] | all" <<<"$json" >/dev/null ||
        { echo "not true: $1" && head -c 4000 <<<"$json" && return 1; }
}

# holds FILTER ARGUMENT...: the filter is true of profkit's JSON output.
# In the filter, row("name") is a routine's row, and near(x; tolerance) compares numbers.
holds() {
    local filter=$1 json
    shift
    json=$(profkit "$@" --format json) || return
    is_true "$filter" <<<"$json"
}

# same FILE FILE: like diff, but two commands in <(...) that fail and print nothing do not agree.
same() {
    local first
    first=$(<"$1")
    [[ -n $first ]] || { echo "nothing to compare" && return 1; }
    diff <(printf '%s\n' "$first") <(printf '%s\n' "$(<"$2")")
}

# says TEXT: the last `run` printed the text.
says() {
    # shellcheck disable=SC2154 # bats sets output
    [[ $output == *"$1"* ]] || { echo "missing: $1" && return 1; }
}

never_says() {
    [[ $output != *"$1"* ]] || { echo "unexpected: $1" && return 1; }
}
