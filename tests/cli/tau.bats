#!/usr/bin/env bats
load helpers
load timers

@test "only plain rows make the flat profile" {
    holds '[.routines[] | [.name, .self, .calls]] == [["dot \"fast\"", 4, 4], ["MPI_Send()", 3, 5], ["solve", 2, 1],
           [".TAU application", 1, 1]] and .run.self == 10 and (row("solve") | .line == 5 and .total == 7)' \
        report "$TIMERS/tau/profile.0.0.0"
}

@test "a rank's files are its threads" {
    holds '.run.peers == 1 and (row("dot \"fast\"") | .self == 5 and .calls == 10)' report "$TIMERS/tau"
    run -0 profkit report "$TIMERS/tau"
    says "TAU_THROTTLE=0"
    says "r&d/sim"
}

@test "paths cut at TAU's depth are marked partial, and self time adds up once" {
    holds '([.call_trace[].self] | add) == 10
           and ([.call_trace[] | select(.partial and .self != null) | .frames] | sort) == [["solve", "MPI_Send()"], ["solve", "dot \"fast\""]]
           and any(.call_graph[]; .caller == "solve" and .callee == "MPI_Send()" and .calls == 3 and .self == 1)' \
        report "$TIMERS/tau/profile.0.0.0" --call-trace --call-graph
    run -0 profkit report "$TIMERS/tau/profile.0.0.0" --call-trace forward
    says "?/solve/MPI_Send()"
}

@test "samples are hot lines" {
    holds '[.statements[] | [.routine, .line, .self]] == [["relax", 101, 1.5], ["memcpy", null, 0.5]]' \
        report "$TIMERS/tau" --statements
}

@test "message sizes count once, by remote peer where TAU has that" {
    holds '([.comm_peers[] | [.type, .remote_peer, .count, .bytes, .active]] | sort) ==
           [["broadcast", null, 3, 16, null], ["send", 1, 5, 320, null]]' report "$TIMERS/tau" --comm-peers
}

@test "loops of one routine, and namesakes in two files, stay apart" {
    tau_profile 'Loop: f [{a.c} {5,1}-{9,1}]' 1 1 3 'Loop: f [{a.c} {6,1}-{8,1}]' 1 2 2 \
        'g [{a.c} {1,1}]' 1 4 4 'g [{b.c} {1,1}]' 1 8 8 >profile.0.0.0
    holds '(.routines | length) == 4' report profile.0.0.0
}

@test "counters are not shown as seconds, and metrics are not mixed" {
    mkdir MULTI__TIME MULTI__PAPI_FP_OPS
    tau_profile main 1 5 5 >MULTI__TIME/profile.0.0.0
    METRIC=PAPI_FP_OPS tau_profile main 1 700 700 >MULTI__PAPI_FP_OPS/profile.0.0.0
    holds 'row("main").self == 700' report MULTI__PAPI_FP_OPS
    refused "2 different runs" .
}

@test "node -1 is skipped, and two runs' files of one thread are refused" {
    mkdir one two
    tau_profile main 1 5 5 | tee one/profile.-1.0.0 one/profile.0.0.0 >two/profile.0.0.0
    holds '.run.peers == 1 and row("main").calls == 1' report one
    refused "same rank and thread" one/profile.0.0.0 two/profile.0.0.0
}

@test "a file cut short is refused" {
    head -n 6 "$TIMERS/tau/profile.0.0.0" >profile.0.0.0
    refused "the timers end after 4 of 14" profile.0.0.0
}

# dated_profile PROGRAM START_SECONDS END_SECONDS: an empty argument leaves that attribute out.
dated_profile() {
    local metadata
    metadata=$(printf '<attribute><name>%s</name><value>%s</value></attribute>' Padding "$(printf %5000s x)" \
        Executable "$1" 'Starting Timestamp' "${2:+${2}000000}" 'Ending Timestamp' "${3:+${3}000000}")
    tau_profile main 1 1000000 1000000 | sed "2s|\$| <metadata>$metadata</metadata>|"
}

@test "ranks left by an earlier run, or by another program, are named and not mixed in" {
    dated_profile /bin/sim 1700000100 1700000160 >profile.0.0.0
    dated_profile /tmp/sim 1700000130 1700000161 >profile.1.0.0
    dated_profile '' '' 1700000170 >profile.2.0.0
    dated_profile '' '' '' >profile.3.0.0
    holds '.run.peers == 4' report .
    rm profile.[23].0.0
    for stale in '/bin/sim 1700000000 1700000090' '/bin/old 1700000100 1700000160' '/bin/sim 1600000000'; do
        # shellcheck disable=SC2086 # three arguments
        dated_profile $stale >profile.2.0.0
        refused "2 different runs" .
        says ": ./profile.2.0.0"
    done
}

@test "a merged profile is known, and says how to convert it" {
    printf '<profile_xml>\n<thread id="0.0.0.1" node="0" context="0" thread="0">\n' >tauprofile.xml
    refused "paraprof --dump" tauprofile.xml
    refused "paraprof --dump" .
}
