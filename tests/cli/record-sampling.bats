#!/usr/bin/env bats
# Whether samples are true. Expected shares are what the programs measure on their own CPU clocks.
load record

setup_file() {
    cc -O1 -g "$TESTDATA/record/clocks.c" -o "$PROGRAMS/clocks"
    cc "$TESTDATA/record/without_perf.c" -o "$PROGRAMS/without_perf"
}

# Root without its capabilities has only a user's right to perf_event_open.
unprivileged() {
    if ((EUID == 0)) && setpriv --bounding-set=-all true 2>/dev/null; then
        setpriv --bounding-set=-all "$@"
    else
        "$@"
    fi
}

# timed CASE OPTION...: records the case, and sets `share` to the percentage that the program measured.
timed() {
    rm -f clocks_s_*
    unprivileged "$PROFKIT" record "${@:2}" "$PROGRAMS/clocks" "$1" >measured
    share=$(awk '{ part += $1; whole += $2 } END { print whole ? 100 * part / whole : "null" }' measured)
}

# The recorder's own word is not enough, or a recorder that never tried would pass.
needs_task_clock() {
    needs perf
    unprivileged perf stat -e task-clock:u true 2>/dev/null || skip "perf_event_open is forbidden here"
}

@test "work that is done early in each turn on a shared core gets its share" {
    needs_task_clock
    timed take-turns
    grep -qx 'clock task' clocks_s_*.out
    shows ".run.peers == 2 and (100 * row(\"work\").self / .run.self | near($share; 13))"
    run -0 profkit report clocks_s_*.out
    says "shares are within"
}

@test "without perf_event_open, a shared core gets a warning in place of the bound" {
    "$PROGRAMS/without_perf" "$PROFKIT" record "$PROGRAMS/clocks" take-turns
    [[ $(cat clocks_s_*.out | grep -cx 'clock tick') == 2 ]]
    run -0 profkit report clocks_s_*.out
    says "context switches"
    never_says "shares are within"
}

@test "system calls and page faults are charged to the routine that caused them" {
    needs_task_clock
    for case in 'system-calls read_zeros' 'page-faults touch_pages'; do
        timed "${case% *}"
        # On a loaded machine the ticks may miss some, which must not go to the other routine.
        shows "100 * row(\"other_work\").total / .run.self | near(100 - $share; 14)" --item all
        shows "100 * row(\"${case#* }\").total / .run.self > 0.6 * $share" --item all
    done
}

@test "--rate gives that rate, and the header counts the samples that were taken" {
    needs_task_clock
    for rate in 100 1000 5000; do
        timed steady --rate $rate
        count=$(grep -o ' samples=[0-9]*' clocks_s_*.out | awk -F= '{ n += $2 } END { print n }')
        shows "(.run.sample_period * $rate | near(1; 0.031)) and ($count / stat(\"cpu time\") / $rate | near(1; 0.2))" \
            --process-summary
        run -0 profkit report clocks_s_*.out
        says "from $count samples"
    done
}

@test "a rate that the tick cannot give is said to be out of reach" {
    run -0 "$PROGRAMS/without_perf" "$PROFKIT" record --rate 5000 "$PROGRAMS/clocks" steady
    says "not 5000"
    shows 'row("work").self > 0.25 and .run.sample_period >= 0.001'
    rm clocks_s_*
    PROFKIT_SAMPLE_CLOCK=tick run -0 profkit record --rate 50 "$PROGRAMS/clocks" steady
    never_says warning
    grep -qx 'clock tick' clocks_s_*.out
}

@test "no system call fails with EINTR" {
    timed short-sleeps --rate 10000
    shows '.run.self > 0.1'
}

@test "the recorder holds no descriptor, and outlives the closing of all, or the end of the task clock" {
    bare=$("$PROGRAMS/clocks" descriptors)
    [[ $bare == 0* && $(sampling clocks descriptors) == "$bare" ]]
    for case in close-all stop-perf-events; do
        timed $case
        shows 'row("work").self > 0.22'
    done
}
