# shellcheck shell=bash
# Runs with figures chosen by the test, for diff, check and history.
load peers

# timed NAME ROUTINE=MILLISECONDS[/CALLS]... [-- IMPORT OPTION...]: imports a run of timers.
timed() {
    local name=$1 records=() figures
    shift
    while (($#)) && [[ $1 != -- ]]; do
        figures=${1##*=}
        [[ $figures == */* ]] || figures+=/1
        records+=("path id=$((${#records[@]} + 1)) name=${1%=*} self=${figures%/*} calls=${figures#*/}")
        shift
    done
    peer run.out 0 "${records[@]}"
    profkit import run.out --name "$name" "${@:2}" >/dev/null
}

# sampled NAME ROUTINE=SAMPLES...: imports a run of 10 ms samples.
sampled() {
    local name=$1 id=0
    shift
    {
        printf '%s\n' "profkit-raw 1" "program app" "method sampling" "period 10000000"
        for routine; do echo "path id=$((++id)) name=${routine%=*} samples=${routine#*=}"; done
        echo end
    } >run.out
    profkit import run.out --name "$name" --tag commit="$name" >/dev/null
}

# finds STATUS FILTER ARGUMENT...: like holds, for a command that ends with the status.
# In the filter, of("name") is the first finding of that name, and all_of("verdict") the names that have it.
finds() {
    local expected=$1 filter=$2 json actual=0
    shift 2
    json=$(profkit "$@" --format json) || actual=$?
    ((actual == expected)) || { echo "status $actual, not $expected" && head -c 4000 <<<"$json" && return 1; }
    is_true "def of(\$n): [.findings[] | select(.name == \$n)][0];
             def all_of(\$v): [.findings[] | select(.verdict == \$v) | .name]; $filter" <<<"$json"
}

# stacks NAME STACK=SAMPLES... [-- IMPORT OPTION...]: imports a run of folded stacks, whose commit is its name.
stacks() {
    local name=$1
    shift
    : >run.folded
    while (($#)) && [[ $1 != -- ]]; do
        echo "${1%=*} ${1##*=}" >>run.folded
        shift
    done
    profkit import run.folded --name "$name" --tag commit="$name" "${@:2}" >/dev/null
}

# counted FILE ROUTINE=INSTRUCTIONS...: writes what Callgrind would.
counted() {
    local file=$1
    shift
    printf '%s\n' "# callgrind format" "events: Ir" "fl=app.c" >"$file"
    for routine; do printf 'fn=%s\n7 %s\n' "${routine%=*}" "${routine#*=}" >>"$file"; done
}
