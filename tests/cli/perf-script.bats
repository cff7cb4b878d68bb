#!/usr/bin/env bats
load helpers
load timers

# sample HEADER FRAME...: a sample with its call chain, in perf's columns. A frame is "ADDRESS REST".
sample() {
    local frame
    echo "$1"
    shift
    for frame; do
        printf '\t%16s %s\n' "${frame%% *}" "${frame#* }"
    done
    echo
}

# in_solve HEADER
in_solve() {
    sample "$1" '1110 solve+0x10 (/opt/sim)' '1150 main+0x10 (/opt/sim)'
}

@test "processes are peers in pid order, and each event is a counter" {
    holds '.run.peers == 2 and (row("dot(double*, int)") | .self == 0.015 and .max_peer == 1 and .peers == 1)
           and row("<no symbol in libblas.so.3>").self == 0.005 and row("exp").self == 0.005 and row("main").total == 0.025
           and row("square") == null' report "$TIMERS/perf.txt" --statistics sum
    holds '.run.unit == "seconds" and .run.sample_period == 0.005' report "$TIMERS/perf.txt" --counter cpu-clock:u
    holds '.run.unit == "page-faults" and (row("dot(double*, int)") | .self == 5000000 and .max_peer == 0)
           and row("exp") == null' report "$TIMERS/perf.txt" --statistics sum --counter page-faults
}

@test "of several files each is one peer" {
    cp "$TIMERS/perf.txt" perf.0.txt
    cp "$TIMERS/perf.txt" perf.1.txt
    holds '.run.peers == 2 and row("main").total == 0.025' report .
}

@test "without call chains, with source lines, in cycles" {
    printf '%s\n' '    my prog  8637  1032.108459:    700 cycles:u:      55b1b8047167 leaf+0x2e (/opt/my prog)' '  a.c:7' \
        '    my prog  8637  1032.108559:    300 cycles:u:      55b1b8047177 add+0x2 (/opt/my prog)' '  prog[1177]' >flat
    holds '(row("leaf") | .self == 700 and .total == null) and row("add").self == 300
           and [.statements[] | [.file, .line, .self]] == [["a.c", 7, 700]]' report flat --routines --statements
}

@test "annotate keeps apart the routines of two sources that perf knows by one name" {
    printf 'app 7 1.00%s: 1000 cpu-clock:\n\t 4010 %s+0x1 (/bin/app)\n  util.c:3\n\n' 1 near 2 far 3 far >perf.txt
    holds '.annotation | length == 1 and (.[0].self | near(1e-6; 1e-12))' annotate perf.txt near
}

@test "any field list is read, with and without call chains, whatever a thread is called" {
    local mask name header weight
    for mask in {0..31}; do
        : >chains
        : >flat
        for name in sim 'a 1.5: 7 b:' cc1 '# pool 2' 'PERF_RECORD_X' sim sim; do
            header=
            ((mask & 2)) && header+=$(printf '%5d ' 500)
            ((mask & 4)) && header+=$(printf '%12s: ' 10.000001)
            ((mask & 8)) && header+=$(printf '%10d ' 7)
            ((mask & 16)) && header+='cycles: '
            ((mask == 1)) && name=sim # with nothing beside it, a name such as these is ambiguous
            if ((mask & 1)); then
                in_solve "$name $header" >>chains
                printf '%16s %s %16s solve\n' "$name" "$header" 401110 >>flat
            else
                in_solve "$header" >>chains
                printf '%s %16s solve\n' "$header" 401110 >>flat
            fi
        done
        weight=$((mask & 8 ? 49 : 7))
        holds ".run.self == $weight and row(\"solve\").self == $weight and row(\"main\").total == $weight" report chains
        holds "[.routines[] | [.name, .self]] == [[\"solve\", $weight]]" report flat
    done
}

@test "lines of source in call chains hide neither the events nor the time" {
    for event in '1000 cpu-clock' '3 page-faults' '1000 cpu-clock'; do
        echo "sim 5 1.000001: $event: "
        printf '\t%16s %s (/opt/sim)\n  a.c:%d\n' 1110 solve+0x10 7 1130 step+0x10 12 1150 main+0x10 20
        echo
    done >text
    holds '.run.unit == "seconds" and (row("main").total | near(2e-6; 1e-12)) and .run.notes["unnamed event"] == null' report text
    holds '[.statements[] | [.file, .line, .self]] == [["a.c", 7, 3]]' report text --counter page-faults --statements
}

@test "the address and source of a sample's data are not its frame" {
    local header data
    for header in '' "$(printf '%16s ' sim)" "$(printf '%16s %5d %12s: %10d page-faults: ' sim 5 1.000001 1)"; do
        for data in "$(printf %16x 0)" "$(printf '%16x table+0x0 (/opt/sim)' 0x404040)" \
            "$(printf '%16x%16x |OP LOAD|LVL L1 hit|SNP None|TLB L1 hit|LCK No%16d' 0x404040 0x68100142 31)"; do
            printf '%s %16s %s (/opt/sim)\n' "$header$data" 401110 solve+0x10 "$header$data" 401118 solve+0x18 \
                "$header$data" ffffffff8187cfb8 fault+0x8 >flat
            holds '[.routines[] | [.name, .self]] == [["solve", 2], ["fault", 1]]' report flat
            [[ $header == *faults* ]] || continue
            in_solve "$header$data" >chain
            holds '[.routines[] | [.name, .total]] == [["solve", 1], ["main", 1]]' report chain
        done
    done
    printf '%016x %016x T solve\n' 4400 27 4500 28 >symbols
    run -3 profkit report symbols
    says "not a profile"
}

@test "what perf prints of a real program gives perf report's counts, in every field list" {
    needs gcc perf
    cat >a.c <<'END'
#include <sys/prctl.h>
#include <time.h>
volatile long sink;
void other(void);
static void step(void) { while (clock() < CLOCKS_PER_SEC / 20) for (int i = 0; i < 99999; i++) sink++; }
int main(void) { prctl(PR_SET_NAME, "a 1.5: 7 b:"); step(); other(); }
END
    cat >b.c <<'END'
#include <time.h>
extern volatile long sink;
static void step(void) { while (clock() < CLOCKS_PER_SEC / 10) for (int i = 0; i < 99999; i++) sink++; }
void other(void) { step(); }
END
    gcc -g -O0 a.c b.c -o sim
    perf record -q -N -e cpu-clock:u -c 1000000 -d -g -o perf.data ./sim || skip "perf may not sample here"
    local counts fields
    counts=$(perf report --stdio --no-children -g none --sort symbol -F sample,symbol | awk '$3 == "step" { print $1 }' | jq -sc sort)
    for fields in +pid +srcline +addr,+data_src +misc,+insn,+insnlen,+srccode; do
        perf script -F "$fields" --show-task-events --show-mmap-events >text
        holds "[.routines[] | select(.name == \"step\") | .self * 1000 | round] | sort == $counts and length == 2" report text
        run -0 profkit report text
        never_says "left out"
    done
    for fields in ip,sym comm,tid,ip,sym,dso time,event,ip,sym addr,ip,sym event,addr,data_src,ip,sym; do
        holds "row(\"step\").self == ($counts | add)" report - < <(perf script -F $fields)
        holds "row(\"step\").self == ($counts | add)" report - < <(perf script -F $fields --hide-call-graph)
    done
    refused "perf script -i FILE" perf.data
}

@test "side-band records are no samples" {
    {
        echo 'perf-exec     0     0.000000: PERF_RECORD_COMM: perf-exec:500/500'
        echo 'sim   500    10.000000: PERF_RECORD_NAMESPACES 500/500 - nr_namespaces: 7'
        printf '\t\t[0/net: 4/0xf0000000, 1/uts: 4/0xeffffffe]\n'
        for _ in 1 2 3 4 5; do
            in_solve 'sim   500    10.000001:    1000000 cpu-clock: '
            echo PERF_RECORD_FINISHED_ROUND
        done
        echo 'sim   500    10.000002: PERF_RECORD_LOST lost 12'
    } >out
    holds '.run.self == 0.005' report out
    run -0 profkit report out
    says "out:29: perf lost samples"
    never_says "left out"
}

@test "a hybrid processor's forms of one event add up, and other events do not" {
    {
        in_solve 'sim   500    10.000001:       1000 cpu_atom/cycles/P: '
        in_solve 'sim   500    10.000002:    9000000 cpu_core/cycles:P/: '
        in_solve 'sim   500    10.000003:         20 cpu_core/cycles/k: '
        in_solve 'sim   500    10.000004:        300 cpu_core/instructions/P: '
    } >out
    holds '.run.unit == "instructions" and .run.self == 300' report out
    holds '.run.self == 9001000' report out --counter cycles
    holds '.run.self == 20' report out --counter cycles:k
}

@test "events without periods count samples under their own names, and one without frames is left out" {
    {
        in_solve 'sim   500    10.000001: cache-misses:u: '
        in_solve 'sim   500    10.000002: cpu-clock:u: '
        in_solve 'sim   500    10.000003: cpu-clock:u: '
        echo 'sim   500    10.000004: sched:sched_wakeup: comm=sim'
    } >out
    holds '.run.unit == "samples" and .run.self == 2' report out
    holds '.run.unit == "samples" and .run.self == 1' report out --counter cache-misses
    run -0 profkit report out
    says "the samples of sched:sched_wakeup name no routine"
}

@test "only some events need have call chains" {
    {
        in_solve 'sim   500    10.000001:          5 cycles: '
        printf 'sim   500    10.000002:          7 cache-misses: %16s solve+0x10 (/opt/sim)\n' 1110
    } >out
    holds 'row("main").total == 5' report out --counter cycles
    holds '[.routines[] | [.name, .self, .total]] == [["solve", 7, null]]' report out --counter cache-misses
}

@test "ranks of different events are never averaged" {
    in_solve 'sim   500    10.000001:    4000000 cycles:u: ' >perf.0.txt
    in_solve 'sim   500    10.000001:        200 cache-misses:u: ' >perf.1.txt
    refused "no counter is in every file" .
    in_solve 'sim   500    10.000002:    2000000 cycles:u: ' >>perf.1.txt
    holds 'row("solve").self == 3000000' report .
    holds 'row("solve").self == 200' report . --counter cache-misses
}

@test "each member of a group that perf reads together has perf report's sum" {
    needs gcc perf
    echo '#include <stdlib.h>
          #include <time.h>
          int main(void) { while (clock() < CLOCKS_PER_SEC / 20) { volatile char *p = malloc(1 << 16); *p = 1; } }' >a.c
    gcc a.c -o sim
    perf record -q -N -e '{cpu-clock,page-faults}:Su' -c 1000000 -o perf.data ./sim || skip "perf may not sample here"
    local sums
    sums=$(perf report --stdio --no-group | awk '/^# Event count/ { print $NF }' | jq -sc .)
    perf script >text
    holds "(.run.self * 1e9 | round) == ${sums}[0]" report text
    holds ".run.self == ${sums}[1]" report text --counter page-faults
}

@test "routines of one name stay apart where their starts tell, and together in processes loaded elsewhere" {
    local header='sim   500    10.000001:          1 cycles: '
    {
        sample "$header" '1110 step+0x10 (/opt/sim)'
        sample "$header" '1120 step+0x20 (/opt/sim)'
        sample "$header" '1120 step+0x20 (/opt/sim)'
        sample "$header" '2110 step+0x10 (/opt/sim)'
        sample "$header" '3004 step.cold+0x4 (/opt/sim)' '1120 step+0x20 (/opt/sim)' | sed 's/step/walk/'
    } >chains
    holds '[.routines[] | [.name, .self]] | sort == [["step", 1], ["step", 3], ["walk", 1]]' report chains
    printf "$header %16s %s (/opt/sim)\n" 55b1b8047110 step+0x10 561234569120 step+0x20 55b1b8047210 step+0x10 >flat
    holds '[.routines[].self] == [2, 1]' report flat
}

# steps START COUNT [START COUNT]...: samples of a millisecond in routines called step that start there.
steps() {
    while (($#)); do
        yes "$(sample 'sim   500    10.000001:    1000000 cpu-clock: ' "$(printf %x $((0x$1 + 16))) step+0x10 (/opt/sim)")
" | head -n $(($2 * 3))
        shift 2
    done
}

@test "a rank that sampled only one of two namesakes lists it as the others do, in shards too" {
    mkdir run
    steps 1100 3 2100 1 >run/perf.0
    steps 1100 5 >run/perf.1
    local both='[.routines[] | [.name, .self, .peers]] == [["step", 0.004, 2], ["step", 0.0005, 1]]'
    holds "$both" report run
    profkit import run --shard 0/2 --store 0.db
    profkit import run --shard 1/2 --store 1.db
    profkit merge 0.db 1.db
    holds "$both" report
}

@test "namesakes are compared as one, since a rebuild moves them" {
    steps 1100 3000 2100 1000 >old
    steps 2100 3000 3100 1000 >moved
    steps 2100 6000 3100 1000 >slower
    steps 1100 4000 >single
    for base in old single; do
        holds '[.findings[] | [.name, .base, .new]] == [["step", 4, 4]]' diff $base moved
        run -0 profkit check --baseline $base moved --same-machine
        run -1 profkit check --baseline $base slower --same-machine
        says step
    done
}

@test "an inlined frame, marked on its line of source, belongs to its host" {
    printf '%b\n' 'sim   500    10.000001:          5 cycles: ' '\t            1110 square+0x4' '  a.h:2 (inlined)' \
        '\t            1110 solve+0x10 (/opt/sim)' '  a.c:7' '\t            1150 main+0x10 (/opt/sim)' '  sim[1150]' >out
    holds 'row("solve").self == 5 and row("square") == null and [.statements[] | [.file, .line]] == [["a.h", 2]]' \
        report out --routines --statements
}

@test "a line that fits nothing is named, and the frames under it join no other sample" {
    local header='sim   500    10.000001:          1 cycles: '
    { in_solve "$header" && in_solve "$header" | sed '$d' && sample 'sim 5#0 garbled' '1190 io+0x1 (/opt/sim)'; } >out
    holds '.run.self == 2 and row("io") == null' report out
    run -0 profkit report out
    says "out:8: this line is no part of a sample"
    says "out:9: the frames from here on have no sample's header"
    in_solve "$header" | sed '2a\\tgarbled' >frame
    refused "frame:3: expected a frame" frame
    in_solve "$header" | head -c -21 >short
    run -0 profkit report short
    says "short:3: the file ends in the middle of a frame"
}

@test "a log's text above samples that have no header changes nothing" {
    { echo 'Exported on Monday' && in_solve '' && in_solve '' && in_solve ''; } | sed 2d >out
    holds 'row("solve").self == 3' report out
}

@test "text without symbols says how to get them" {
    printf 'sim   500    10.00000%s:          1 cycles: \n' 1 2 3 >out
    refused "found no sample with a symbol" out
}

@test "shards of one file give the peers of a single import" {
    for pid in 100 200; do
        in_solve "sim   $pid/$pid    10.000000: 1000000000 cpu-clock:u: "
    done >perf.txt
    profkit import perf.txt --shard 0/2 --store 0.db
    profkit import perf.txt --shard 1/2 --store 1.db
    profkit merge 0.db 1.db
    holds '.run.peers == 2 and row("solve").self == 1' report
}
