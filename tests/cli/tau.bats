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
    says "?/solve/MPI_Send"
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

# metric NAME RANK.CONTEXT.THREAD ROW...: a profile in that metric's folder, with one message of 64 bytes.
metric() {
    mkdir -p "MULTI__$1"
    {
        METRIC=$1 tau_profile "${@:3}"
        printf '1 userevents\n# eventname numevents max min mean sumsqr\n"Message size sent to all nodes" 1 64 64 64 4096\n'
    } >"MULTI__$1/profile.$2"
}

four_metrics() {
    local rank
    for rank in 0 1; do
        metric TIME $rank.0.0 main 1 2000000 2000000
        metric TIME $rank.0.1 main 1 1000000 1000000
        metric CPU_TIME $rank.0.0 main 1 500000 500000
        metric PAPI_L1_DCM $rank.0.0 main 1 700 700
        metric PAPI_L1_DCM $rank.0.1 main 1 $((100 + rank * 200)) $((100 + rank * 200))
    done
    metric ENERGY 0.0.0 main 1 3 3
    metric ENERGY 1.0.0 main 1 0.0005 0.0005
}

# counters_are_whole: the newest run is that of four_metrics.
counters_are_whole() {
    holds '.run.peers == 2 and .run.clock == "wall" and (row("main") | .self == 2 and .calls == 2)
           and [.comm_peers[] | [.count, .bytes]] == [[2, 128], [2, 128]]' report --routines --comm-peers
    holds 'row("main") | .self == 900 and .min == 800 and .calls == 2' report --counter PAPI_L1_DCM
    holds 'row("main").self == 0.5' report --counter CPU_TIME
    holds 'row("main") | .self == 1.50025 and .min == 0.0005' report --counter ENERGY
}

@test "MULTI__ folders are the counters of one run, each at its own scale" {
    four_metrics
    profkit import .
    counters_are_whole
    profkit import MULTI__*
    counters_are_whole
    holds 'row("main").self == 900 and .run.unit == "PAPI_L1_DCM"' report MULTI__PAPI_L1_DCM
}

@test "a comparison gives a counter with fractions in its own unit" {
    mkdir old new
    (cd old && metric ENERGY 0.0.0 main 1 1.5 1.5)
    (cd new && metric ENERGY 0.0.0 main 1 2.25 2.25)
    holds '.whole_run.base == 1.5 and (.findings[0] | [.base, .new, .difference]) == [1.5, 2.25, 0.75]' \
        diff old/MULTI__ENERGY new/MULTI__ENERGY
}

@test "shards of several metrics give the same run" {
    mkdir job
    (cd job && four_metrics)
    for shard in 0 1 2; do
        profkit import job --shard $shard/3 --store $shard.db
    done
    profkit merge 0.db 1.db 2.db
    counters_are_whole
}

@test "ranks of different metrics are not averaged, nor are two runs' metrics mixed" {
    METRIC=PAPI_TOT_CYC tau_profile main 1 4000000 4000000 >profile.0.0.0
    METRIC=PAPI_L1_DCM tau_profile main 1 200 200 >profile.1.0.0
    refused "no counter is in every file" .
    mkdir -p runs/{a,b}
    (cd runs/a && metric TIME 0.0.0 main 1 5 5)
    (cd runs/b && metric PAPI_L1_DCM 0.0.0 main 1 5 5)
    refused "2 different runs" runs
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
