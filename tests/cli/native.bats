#!/usr/bin/env bats
# Raw files as a script writes them, and the analyses of them. Expected figures follow from testdata/native.
load record

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$TESTDATA"/native/*.out .
}

# refused SED-SCRIPT TEXT: the edited file is refused with that text.
refused() {
    sed "$1" "$TESTDATA/native/solver_i_0.out" >edited.out
    run -3 profkit report edited.out
    says "$2"
}

@test "the manual's example is a whole file" {
    awk '/^```/ { if (seen++) exit; next } seen' "$ROOT/docs/raw-format.md" >example.out
    holds 'row("main").self == 0.5 and row("time step").self == 1.5 and row("time step").calls == 50' report example.out
}

@test "percentages follow the time base" {
    shows 'row("main").percent == 50'
    shows 'row("main").percent == 100' --time-base profiled
}

@test "traces spell loops as parts of their routine" {
    shows 'path("/main/time step.DO_LOOP") == 50' --call-trace forward
    shows 'path("DO_LOOP.time step\\main") == 50' --call-trace
    PROFKIT_CALL_FORWARD_SYMBOL='>' shows 'path(".>time step.DO_LOOP") == 50' --call-trace forward --call-depth 1
}

@test "the interval summary ranks events, and takes every filter" {
    shows '[.interval_summary[] | [.event, .name, .total]] == [["routine", "main", 2], ["region", "time step", 1.7],
           ["do_loop", "cells", 1.3], ["send", "push", 0.25], ["receive", "pull", 0.05]]' --interval-summary
    shows '.interval_summary[2] | [.routine, .line, .iterations, .min, .min_peer, .max, .max_peer] ==
           ["time step", 40, 5000, 0.9, 0, 1.7, 1]' --interval-summary
    for case in 'hpf main,time step,cells' 'message_comm push,pull' 'comm_type push,pull' 'do_loop,SEND cells,push' \
        'socket_comm '; do
        shows "[.interval_summary[].name] | join(\",\") == \"${case#* }\"" --interval-summary --event-list "${case%% *}"
    done
    shows '[.interval_summary[].name] == ["time step", "cells", "pull"]' --interval-summary --routine-list 'time step' --peer-ids 1
    run -2 profkit report . --event-list loop
}

@test "communication by peer is never averaged, and is cut as one list" {
    shows '[.comm_peers[] | [.peer, .remote_peer, .type, .count, .bytes, .active, .idle, .percent, .idle_percent]] ==
           [[0, 1, "send", 50, 40000, 0.1, 0.4, 12.5, 10], [1, 0, "receive", 50, 40000, 0.1, 0, 2.5, 0]]' --comm-peers
    shows '[.comm_peers[].peer] == [0]' --comm-peers --item 1
    shows '[.comm_peers[].peer] == [1]' --comm-peers --peer-ids 1
    shows '[.comm_peers[].peer] == [1]' --comm-peers --event-list receive
}

@test "communication by statement and by variable" {
    shows '[.comm_statements[] | [.line, .call, .bytes, .max_peer]] == [[52, "push", 20000, 0], [54, "pull", 20000, 1]]' \
        --comm-statements
    shows '[.comm_statements[].line] == [54]' --comm-statements --event-list receive --file-list solver.py
    shows '[.comm_variables[] | [.send_var, .recv_var, .bytes]] == [["halo", null, 40000], [null, "ghosts", 40000]]' \
        --comm-variables --statistics sum
}

@test "the heat map is drawn only on a terminal" {
    needs script
    LC_ALL=C NO_COLOR=1 run -0 script -qec "'$PROFKIT' report . --comm-peers" /dev/null
    says "0  . ##"
    says "1  . ."
    run -0 profkit report . --comm-peers
    never_says "Heat map"
}

@test "the process summary names the slow peer, not the one that waits" {
    shows '.process_summary[] | select(.name == "compute time") | [.value, .min, .min_peer, .max, .max_peer] == [1.7, 1.5, 0, 1.9, 1]' \
        --process-summary
    shows 'stat("cells_moved") == 13.5 and stat("send bytes") == 20000 and .run.hosts[1].host == "node2"' --process-summary
    run -0 profkit report . --process-summary
    says "The slowest is peer 1"
    says node2
}

@test "an analysis without data says what provides it" {
    sed -i '/^comm/d' solver_i_*.out
    run -3 profkit report . --comm-peers
    says "profkit record"
    shows 'has("comm_peers") | not' --all
    shows 'has("routines") and has("call_trace") and has("loops") and has("interval_summary") and has("process_summary")' --all
}

@test "files of an older job are left out, and a missing rank is noticed" {
    sed 's/^rank 1/rank 2/; s/^ranks 2/ranks 3/; s/^start 17/start 16/' solver_i_1.out >solver_i_2.out
    sed '/^rank/d; s/^job.*/job serial/; s/^start 17/start 15/' solver_i_1.out >solver_i_p77.out
    run -0 profkit import .
    says solver_i_2.out
    says solver_i_p77.out
    holds '.run.peers == 2' report
    run -0 profkit report solver_i_0.out
    says "missing"
}

@test "sampled stacks by name: recursion is folded, and totals are counted once" {
    cat >stacks.out <<'END'
profkit-raw 1
method sampling
period 1000000
path id=1 name=main file=a.c line=1
path id=2 parent=1 name=even file=a.c line=5
path id=3 parent=2 name=odd file=a.c line=9 samples=100
path id=4 parent=3 name=even file=a.c line=6 samples=300
end
END
    holds '[row("even", "odd") | [.self, .total]] == [[0.3, 0.4], [0.1, 0.4]]' report stacks.out
    holds '[.call_trace[].path] == ["/main", "/main/even*", "/main/even*/odd"]' report stacks.out --call-trace forward
    holds '[.statements[] | [.line, .self]] == [[6, 0.3], [9, 0.1]]' report stacks.out --statements
}

# sampled HEADER-LINE RECORD...: writes a file with 400 samples in `work`.
sampled() {
    printf '%s\n' 'profkit-raw 1' 'method sampling' 'period 4000000' "$@" \
        'path id=1 name=work samples=400 self=2000000000' end >sampled.out
}

@test "the error bound rests on the samples taken, and gives way to a warning where it cannot hold" {
    for lines in 'clock task|stat involuntary_switches 400' 'clock tick|stat involuntary_switches 30'; do
        sampled "${lines%|*}" "${lines#*|}" 'path id=2 event=unplaced self=20000000'
        run -0 profkit report sampled.out
        says "from 400 samples of 4.00 ms; shares are within 4.9 points"
    done
    for clock in 'clock tick' '# not said'; do
        sampled "$clock" 'stat involuntary_switches 300' 'stat voluntary_switches 100'
        run -0 profkit report sampled.out
        says "with 400 context switches"
        never_says "within"
    done
    sampled 'clock task' 'path id=2 event=unplaced self=500000000'
    run -0 profkit report sampled.out
    never_says "within"
    holds 'row("(system time)").percent == 20 and (.run.notes["sampling error"] | contains("20 points"))' report sampled.out
}

@test "a file cut at any line, or inside one, is called truncated" {
    local size
    size=$(wc -c <solver_i_0.out)
    for length in 20 43 130 250 $((size - 40)) $((size - 4)) $((size - 2)); do
        head -c $length solver_i_0.out >cut.out
        run -3 profkit report cut.out
        says truncated
    done
}

@test "a malformed file is refused with its line and the cause" {
    refused 's/^profkit-raw 1/profkit-raw 2/' "version 2"
    refused '/^method/d' "method interval"
    refused 's/^rank 0/clock sundial/' "not task or tick"
    refused 's/^rank 0/rank 2/' "ranks count from 0"
    refused 's/parent=2 name=cells/parent=9 name=cells/' "edited.out:14: parent=9 names no earlier path"
    refused 's/id=3/id=2/' "needs an id"
    refused 's/time%20step/time step/' "%20"
    refused 's/calls=1 /cals=1 /' "'cals'"
    refused 's/calls=1 /calls=one /' "not a whole number"
    refused 's/total=2000000000/total=2.0/' "not a whole number"
    refused 's/name=main/at=1:0x10/' "no earlier module"
    refused 's/event=region/event=regoin/' "unknown event"
    refused 's/^end/&\npath id=9 name=late/' "after \`end\`"
    refused 's/total=[0-9]*/self=4000000000000000000/' "2^63"
}

@test "CRLF, a byte-order mark and log text above change nothing" {
    { printf '\xef\xbb\xbfJob 7 starts\r\n\r\n' && sed 's/$/\r/' solver_i_0.out; } >saved.out
    holds 'row("time step").total == 1.5' report saved.out
}

@test "a recording without samples says so" {
    printf '%s\n' 'profkit-raw 1' 'program app' 'method sampling' 'period 5000000' 'stat elapsed_time 1000' end >app.out
    run -3 profkit report app.out
    says "no sample was taken"
}
