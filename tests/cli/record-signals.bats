#!/usr/bin/env bats
# The recorder shares signals with the program, and samples at any instruction. Neither may show.
load record

setup_file() {
    # Bound at once, since the loader needs much stack for a first call.
    cc -O2 -g -pthread -Wl,-z,now "$TESTDATA/record/signals.c" -o "$PROGRAMS/signals"
    ulimit -c 0
}

# samples CASE ROUTINE: the case succeeds, and its 150 ms of work are found in the routine.
samples() {
    sampling signals "$1"
    shows "row(\"$2\").total > 0.5 * .run.self and .run.self > 0.03"
    rm signals_s_*
}

@test "wrong unwind tables do not crash the program, nor reach its handler of faults" {
    samples wrong-frame wrong_frame
    samples own-fault wrong_frame
    samples odd-table odd_table
}

@test "code with little stack to spare is sampled, and does not run out" {
    for way in small-thread small-coroutine small-signal-stack; do
        "$PROGRAMS/signals" $way
        samples $way spin
    done
    samples large-signal-stack large_signal_stack
}

@test "samples do not wake a program that waits for a SIGURG of its own" {
    sampling signals wait-for-urgent
}

@test "a real crash still ends the program" {
    for way in crash crash-handled crash-handled-once; do
        run -139 sampling signals $way
    done
}

@test "a program that handles, resets or blocks every signal is sampled, and sees no sample" {
    for way in handle-all reset-all block-all block-urgent cancel-pending; do
        samples $way spin
    done
}

@test "the program, its threads and its children see the actions, mask and limits that they would without us" {
    cc -pthread "$TESTDATA/record/inherit.c" -o inherit
    # A sanitized profkit would install a handler of its own before it starts the program.
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0
    for start in "" "--ignore-signal=URG,SEGV,TERM --block-signal=URG,INT" --block-signal; do
        # shellcheck disable=SC2086 # several options
        env $start ./inherit >bare
        [[ $(wc -l <bare) -gt 25 ]]
        for method in sampling interval; do
            # shellcheck disable=SC2086
            env $start "$PROFKIT" record --method $method ./inherit >recorded 2>warnings
            diff bare recorded
        done
    done
}

@test "SIGTERM kills a program that lets it in only while it waits" {
    run -143 sampling signals term-in-suspend
}

@test "another thread's exit does not overtake SIGTERM, and the report warns once" {
    PROFKIT_RANK=0 PROFKIT_RANKS=2 run -143 sampling signals exit-while-dying
    run -0 profkit report signals_s_0.out --process-summary
    [[ $(grep -c partial <<<"$output") == 1 ]]
    says "rank 0 was ended early (SIGTERM)"
}

@test "C11 threads are sampled, and quick_exit leaves a file" {
    samples c11-thread spin
    samples quick-exit spin
}

@test "samples keep their callers after a just-in-time compiler has made the program's unwinder take locks" {
    samples generated-code generated_code
}

@test "a handler that jumps out, even of the recorder, leaves no routine running" {
    instrumented cc jumps -pthread "$TESTDATA/record/signals.c"
    for way in timeouts timeouts-on-high-stack; do
        interval jumps $way
        shows 'row("leaf").total > 0 and all(.routines[]; .self <= .total + 1e-4)'
        shows 'any(.call_trace[]; .path | endswith("/work_until_timeouts/leaf")) and
               any(.call_trace[]; .path | endswith("/time_out")) and
               all(.call_trace[]; .path | test("time_out.*(leaf|time_out)") | not)' --call-trace forward --item all
        rm jumps_i_*
    done
}
