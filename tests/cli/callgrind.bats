#!/usr/bin/env bats
# Callgrind's and Cachegrind's files: small ones written here, real samples, and what Valgrind writes today.
load helpers

SOLVER=$TESTDATA/texts/callgrind.out.solver
PROGRAMS=$ROOT/../shared/programs

# dump [HEADER_LINE...] <BODY: a whole file with the event Ir and absolute positions.
dump() {
    printf '%s\n' '# callgrind format' 'creator: callgrind-3.19.0' 'cmd: ./app' "$@" 'events: Ir'
    awk '{ print } /^[0-9]/ && !call { sum += $2 } { call = /^calls=/ } END { print "totals:", sum + 0 }' RS='[\n;]'
}

# work COST [HEADER_LINE...]
work() {
    dump "${@:2}" <<<"fl=a.c;fn=work;1 $1"
}

@test "self, total, calls and lines, in every event" {
    holds '.run.self == 1187 and .run.program == "app" and .run.estimated_totals == false and
           [.routines[] | [.name, .self, .total, .calls]] ==
           [["dot", 990, 990, 10], ["solve", 110, 1070, 1], ["sqrt", 60, 60, 4], ["walk", 20, 20, 4], ["main", 7, 1187, null]] and
           row("walk").self_calls == 3 and row("walk").line == 31 and row("solve").file == "/work/src/step.c"' report "$SOLVER"
    holds 'row("solve") | .self == 31 and .total == 41' report "$SOLVER" --counter D1mr
    holds '[.statements[] | [.file, .line, .self]] ==
           [["/work/include/kernel.h", 4, 30], ["/work/src/step.c", 41, 10], ["/work/src/step.c", 21, 1]]' \
        report "$SOLVER" --counter D1mr --statements
}

@test "call traces and --focus follow what calls cost, not their number, and say so" {
    # Nine of dot's ten calls come from main, but solve's one call has 900 of its 990.
    holds '[.call_trace[] | select(.path | endswith("dot")) | .total] | sort == [90, 900]' report "$SOLVER" --call-trace forward
    holds 'row("dot").self == 900 and row("dot").estimated' report "$SOLVER" --focus solve
    run -0 profkit report "$SOLVER" --call-trace forward
    says "by what their calls cost"
    holds '.call_graph[] | select(.caller == "main" and .callee == "solve") | .self == 110 and .children == 960 and .estimated' \
        report "$SOLVER" --call-graph
    run -0 profkit report "$SOLVER" --call-graph
    says "A call's total is measured"
}

@test "a cycle's totals count nested calls once, and are unknown where recursion is not numbered" {
    # main > even > odd > even > odd, each of which costs 10.
    dump >numbered <<<"fl=a.c;fn=main;1 1;cfn=even;calls=1 5;2 40;fn=even;5 10;cfn=odd;calls=1 9;5 30
fn=odd;9 10;cfn=even'2;calls=1 5;9 20;fn=even'2;5 10;cfn=odd'2;calls=1 9;5 10;fn=odd'2;9 10"
    holds '[row("even", "odd", "main") | [.self, .total, .calls]] == [[20, 40, 2], [20, 30, 2], [1, 41, null]]' report numbered
    sed "s/'2//" numbered >plain
    holds 'all(row("even", "odd"); .self == 20 and unknown("total")) and row("main").total == 41' report plain
    sed "s/'2//" "$SOLVER" >direct
    holds 'row("walk").total == 20' report direct
}

@test "chains of callers are folded" {
    dump >chains <<<"fl=a.c;fn=main;1 1;cfn=f'main;calls=2 5;1 30;fn=f'main;5 20;cfn=f'2'f;calls=1 5;5 10;fn=f'2'f;5 10"
    holds '(.routines | length) == 2 and (row("f") | [.self, .total, .calls] == [30, 30, 3])' report chains
}

@test "clones are one routine, even where one starts in a header, unless they are kept" {
    dump >clones <<<"fl=a.cc;fn=main;1 1;cfn=f(int);calls=3 5;1 70
fn=f(int);5 10;cfi=b.h;cfn=f(int) [clone .part.0];calls=2 7;5 60;fl=b.h;fn=f(int) [clone .part.0];7 60"
    holds '(.routines | length) == 2 and (row("f(int)") | [.self, .total, .calls, .file] == [70, 70, 3, "a.cc"])' report clones
    holds 'row("f(int).part.0").self == 60 and row("f(int)").self == 10' report clones --no-fold-clones
}

@test "a routine that is entered again through a clone has no total" {
    dump >clones <<<"fl=a.c;fn=main;1 1;cfn=f;calls=1 5;1 30;fn=f;5 10;cfn=g;calls=1 9;5 20
fn=g;9 10;cfn=f.isra.0;calls=1 5;9 10;fn=f.isra.0;5 10;fn=other'2;20 1"
    holds '(row("f") | .self == 20 and unknown("total")) and row("g").total == 20' report clones
}

@test "a routine whose first instruction is inlined from further up has its own line and listing" {
    seq -f 'line %g' 40 >a.c
    dump >hosted <<<"fl=a.c;fn=main;38 1;cfn=user;calls=1 3;38 50;cfn=between;calls=1 10;39 700
fn=user;3 20;30 25;31 5;fn=between;10 600;fi=b.h;2 100"
    holds 'row("user").line == 30 and row("between").line == 10' report hosted
    holds '[.annotation[] | select(.self > 0) | [.line, .self]] == [[3, 20], [30, 25], [31, 5]]' annotate hosted user
    run -0 profkit annotate hosted user
    never_says b.h
}

@test "calls through nameless stubs go to their targets, and make no cycle" {
    # main > stub > qsort > compare > another stub > strcmp, which main calls through that stub too.
    dump >stubs <<<"ob=/app;fl=a.c;fn=main;1 1;cob=???;cfn=0x10;calls=1 0;1 171;cob=???;cfn=0x20;calls=1 0;1 501
fn=compare;5 10;cob=???;cfn=0x20;calls=10 0;5 60;fn=qsort;7 100;cfn=compare;calls=10 5;7 70;fn=strcmp;9 550
ob=???;fn=0x10;0 1;cob=/app;cfn=qsort;calls=1 7;0 170;fn=0x20;0 11;cob=/app;cfn=strcmp;calls=11 9;0 550"
    holds '[row("main", "qsort", "strcmp", "<no symbol>").total] == [673, 170, 550, 12] and row("strcmp").calls == 11' report stubs
    holds '[.call_graph[] | select(.callee == "strcmp") | [.caller, .calls, .self]] == [["main", 1, 500], ["compare", 10, 50]] and
           all(.call_graph[]; unknown("caller_cycle"))' report stubs --call-graph
}

@test "Fortran names are spelled as elsewhere, and addresses are no routines" {
    dump >names <<<"ob=/x/app;fl=a.f90;fn=__mesh_MOD_fill;1 9;fl=???;fn=0x0000000000001050;0 2;fn=0x0000000000001080;0 3
ob=/lib/libz.so.1;fn=0x0000000000002000;0 1"
    holds '[.routines[] | [.name, .self]] == [["mesh::fill", 9], ["<no symbol>", 5], ["<no symbol in libz.so.1>", 1]]' report names
}

# namesakes FOLDER LIBRARY_VERSION COST
namesakes() {
    dump <<<"ob=$1/app;fl=$1/mesh/util.c;fn=init;1 $3;fl=$1/io/util.c;fn=init;1 2000;fl=$1/main.c;fn=init;1 3000
ob=$1/libx.so.$2;fl=$1/main.c;fn=init;1 4000"
}

@test "namesakes stay apart, and are the same routines in another checkout" {
    namesakes /one/src 1.0 1000 >base
    namesakes /other/place/tree 1.1 1500 >new
    run -0 profkit report base
    for label in 'mesh/util.c' 'io/util.c' 'main.c' 'main.c in libx.so'; do
        says "init ($label)"
    done
    holds '[.findings[] | select(.base != .new) | [.base, .new]] == [[1000, 1500]]' diff base new
}

@test "a routine is one row on ranks that ran its namesake and ranks that did not" {
    dump 'pid: 70' >cg.0 <<<"fl=a.c;fn=init;1 10;fl=b.c;fn=init;1 4"
    dump 'pid: 71' >cg.1 <<<"fl=a.c;fn=init;1 30"
    holds '[.routines[].self] == [20, 2]' report cg.0 cg.1
}

@test "parts and threads of a process make one peer, whose empty file is passed over" {
    mkdir out
    : >out/callgrind.out.500
    work 1 'pid: 500' 'part: 1' 'thread: 1' 'desc: Trigger: dump' >out/callgrind.out.500.1-01
    work 20 'pid: 500' 'part: 2' 'thread: 1' 'desc: Trigger: Program termination' >out/callgrind.out.500-01
    work 300 'pid: 500' 'part: 2' 'thread: 2' 'desc: Trigger: Program termination' >out/callgrind.out.500-02
    holds '.run | .peers == 1 and .threads == 2 and .self == 321 and .notes == {}' report out/*
    holds '[.routines[] | [.thread, .self]] | sort == [[0, 21], [1, 300]]' report out --threads split
    run -0 profkit report out
    never_says skipped
    run -0 profkit report out/callgrind.out.500-0?
    says "only 1 of the process's first 2 parts"
}

@test "a rank comes from the file's name, or else from the order of pids" {
    mkdir named pids combined
    for rank in 0 1 3; do
        work $((rank + 1)) 'pid: 7' 'part: 1' 'desc: Trigger: Program termination' >named/cg.$rank.7
        work $((rank + 1)) "pid: 9$rank" >pids/callgrind.out.9$rank
        work $((rank + 1)) "pid: 9$rank" 'part: 1' 'desc: Trigger: dump' >combined/cg.$rank
    done
    for folder in named combined; do
        holds '[.routines[] | [.peer, .self]] == [[0, 1], [1, 2], [3, 4]]' report $folder --statistics per-peer
    done
    holds '[.routines[] | [.peer, .self]] == [[0, 1], [1, 2], [2, 4]]' report pids --statistics per-peer
    holds '.run.peers == 1 and .run.notes == {}' report named/cg.3.7
    run -0 profkit report pids
    says "took 3 processes for the ranks of one run"
    for files in named pids/callgrind.out.90; do
        run -0 profkit report $files
        never_says "ranks of one run"
    done
    sed -i 's|\./app|./other|' pids/callgrind.out.93
    run -3 profkit report pids
    says "2 different runs"
}

@test "a run in which Callgrind counted nothing, and callgrind_annotate's report, say what is wrong" {
    needs valgrind callgrind_annotate
    for option in --instr-atstart=no --toggle-collect=absent; do
        valgrind -q --tool=callgrind --callgrind-out-file=empty.cg $option true
        run -3 profkit report empty.cg
        says "empty.cg: Callgrind counted nothing"
    done
    callgrind_annotate --auto=no "$SOLVER" >report.txt
    run -3 profkit report report.txt
    says "this is what callgrind_annotate prints"
}

@test "a long command line hides neither the format nor the thread" {
    for thread in 1 2; do
        work 5 'pid: 9' "cmd: ./app $(seq -s ' ' 2000)" "thread: $thread" >cg-0$thread
    done
    holds '.run | .peers == 1 and .threads == 2' report cg-01 cg-02
}

@test "cg_diff's differences are not read as costs" {
    needs cg_diff
    printf '%s\n' 'cmd: ./app' 'events: Ir' fl=a.c fn=up '1 5' fn=down '2 9' 'summary: 14' >old
    printf '%s\n' 'cmd: ./app' 'events: Ir' fl=a.c fn=up '1 8' fn=down '2 2' 'summary: 10' >new
    cg_diff old new >change
    run -3 profkit report change
    says "change:1: this is what cg_diff writes"
}

@test "the empty file beside those of the threads points to them" {
    : >cg
    work 5 'pid: 9' 'thread: 1' >cg-01
    run -3 profkit report cg
    says "--separate-threads=yes"
}

@test "a file that is cut anywhere is refused" {
    for bytes in $(seq 60 37 $(($(wc -c <"$SOLVER") - 2))); do
        head -c "$bytes" "$SOLVER" >part
        run -3 profkit report part
        says "cut short"
    done
    sed '/^0x1300 40/s/ 90 / 80 /' "$SOLVER" >short
    run -3 profkit report short
    says "short:69: the file is cut short or damaged: it states a total of 1187 Ir, but its lines add up to 1177"
}

@test "--skip-bad leaves no trace of a process's bad file" {
    work 1 'pid: 5' 'thread: 1' >cg-01
    work 20 'pid: 5' 'thread: 2' | sed '$d' >cg-02
    work 300 'pid: 5' 'thread: 3' >cg-03
    holds '.run.self == 301' report cg-0? --skip-bad
    sed -i '$d' cg-01
    holds '.run.self == 300' report cg-0? --skip-bad
}

@test "a wrapped figure costs a warning that names its line" {
    sed 's/^0x1300 40 90 5/0x1300 40 90 18446744073709551611/' "$SOLVER" >wrapped
    run -0 profkit report wrapped
    says "wrapped:61: a figure is out of range"
    holds 'row("dot").self == 225' report wrapped --counter Dr
}

@test "bad lines are named" {
    while IFS='|' read -r body message; do
        dump <<<"$body" >bad
        run -3 profkit report bad
        says "$message"
    done <<'END'
fl=a.c;1 5|bad:6: there is no `fn=` line
fn=(4);1 5|bad:5: no line gives the name of (4)
fn=f;1 5 6|bad:6: the line has more costs
fn=f;1 5.5|bad:6: a cost must be a whole number
fn=f;1z 5|bad:6: a position must be
fn=f;calls=1 1;1 5|bad:6: there is no `cfn=` line
fn=f;oops|bad:6: this is no line of
thread: 99999999|bad:5: a thread is a number up to
fn=f;1 4000000000000000000;1 4000000000000000000;1 4000000000000000000|bad:8: a sum passes 2^63
fn=f;1 5;totals: 5;events: Dr|bad:8: these are not the events
pid: 1;pid: 2|bad:6: a second process
END
}

@test "a name's number may be huge, or come before the name" {
    dump >early <<<"fl=a.c;fn=(4000000000000);1 5;fn=(0) g;2 1;fn=(4000000000000) f;1 2"
    holds 'row("f").self == 7 and row("g").self == 1' report early
}

@test "Cachegrind: a routine under two files is one, without calls or totals" {
    printf '%s\n' 'cmd: ./app' 'events: Ir Dr' fl=k.h fn=sweep '5 30 .' fl=a.c fn=sweep '9 4 2' 'summary: 34 2' >whole
    holds '(.routines | length) == 1 and (row("sweep") | .self == 34 and .file == "a.c" and unknown("total") and unknown("calls"))' \
        report whole
    sed '$d' whole >part
    run -3 profkit report part
    says "no closing \`summary:\` line"
}

@test "other tools' files: units of time, quotes in names, and calls that name no file" {
    printf '%s\n' 'version: 1' 'creator: other 3.2' 'cmd: index.php' 'events: Time_(10ns) Memory_(bytes)' \
        'fl=b.php' "fn=it's" '3 2000 64' 'fl=a.php' 'fn={main}' '1 500 8' "cfn=it's" 'calls=2 0 0' '4 2000 64' \
        'summary: 2600 9000' >other
    holds '.run.unit == "seconds" and [.routines[] | [.self, .total, .calls]] == [[2e-5, 2e-5, 2], [5e-6, 2.5e-5, null]] and
           (.routines[0].name | length) == 4' report other
    holds '.run.unit == "bytes" and .run.self == 72' report other --counter 'Memory_(bytes)'
}

@test "profkit's own export reads back" {
    for file in "$SOLVER" "$TESTDATA/texts/stacks.folded" "$TESTDATA/timers/gprof-gnu.txt"; do
        profkit export "$file" --to callgrind -o exported
        same <(profkit report "$file" --item all --format json | jq -c '.run.estimated_totals, (.routines[] | [.name, .self])') \
            <(profkit report exported --item all --format json | jq -c '.run.estimated_totals, (.routines[] | [.name, .self])')
    done
    profkit export "$TESTDATA/texts/stacks.folded" --to callgrind -o exported
    holds 'all(.routines[]; unknown("calls"))' report exported
}

@test "memory does not grow with the file" {
    needs /usr/bin/time
    [[ $(ldd "$PROFKIT") != *libasan* ]] || skip "the sanitizer keeps freed memory"
    awk -v pad="$(printf '#%0900d' 0)" '{ text = text $0 "\n" } END { for (i = 0; i < 30000; i++) print text pad }' "$SOLVER" >large
    /usr/bin/time -f %M -o small.kb "$PROFKIT" report "$SOLVER"
    /usr/bin/time -f %M -o large.kb "$PROFKIT" report large --format json | is_true '.run.self == 30000 * 1187'
    (($(<large.kb) - $(<small.kb) < $(wc -c <large) / 1024 / 4))
}

@test "samples: two position columns, jumps and thirteen events" {
    needs_samples
    local file=$SAMPLES/callgrind/callgrind.out.instr
    holds '.run.self == 769691 and [row("sweep", "norm", "fib", "solve").self] == [399680, 120040, 67390, 36322] and
           [row("solve", "fib", "even").total] == [663920, 67390, 1640] and [row("sweep", "fib").calls] == [20, 4650]' \
        report "$file" --item all
    holds 'row("sweep").self == 39960' report "$file" --counter Dw
    holds '[.statements[:2][] | [.file, .line, .self]] == [["/src/kern.h", 5, 159880], ["/src/heat.c", 12, 119880]]' \
        report "$file" --statements
}

@test "samples: parts, threads and Cachegrind" {
    needs_samples
    cd "$SAMPLES/callgrind"
    holds '.run.self == 769691 and [row("sweep", "norm", "fib", "solve", "main").self] == [399680, 120040, 67390, 36322, 33] and
           row("solve").total == 663920 and row("main").calls == 1' report callgrind.out.parts --item all
    holds '[.routines[] | select(.name == "sweep") | [.thread, .self, .calls]] | sort ==
           [[0, 399680, 20], [1, 799360, 40], [2, 1199040, 60]]' report callgrind.out.threads* --threads split
    holds '.run.self == 793406 and [row("sweep", "fib", "solve").self] == [399680, 67390, 36312] and
           row("sweep").file == "/src/heat.c"' report cachegrind.out.heat
    holds 'row("sweep").self == 42' report cachegrind.out.heat --counter Bcm --item all
}

@test "Valgrind's options change no figure of a program's own routines" {
    needs valgrind
    cat >walk.c <<'END'
static volatile int sink;
static void leaf(void) { sink++; }
static void walk(int depth) { leaf(); if (depth) { walk(depth - 1); walk(depth - 1); } }
int main(void) { walk(6); return 0; }
END
    cc -g -o walk walk.c
    own() {
        profkit report "$@" --item all --format json |
            jq -c '[.routines[] | select(.name == "leaf" or .name == "walk") | [.name, .self, .total, .calls]]'
    }
    valgrind -q --tool=callgrind --callgrind-out-file=plain ./walk
    own plain | is_true 'map(.[3]) == [127, 127] and .[0][2] == .[0][1] + .[1][1]'
    valgrind -q --tool=callgrind --callgrind-out-file=parts --dump-before=main --dump-after=main --separate-threads=yes \
        --separate-callers=3 --dump-instr=yes --collect-jumps=yes ./walk
    valgrind -q --tool=callgrind --callgrind-out-file=spelled --separate-recs=1 --compress-strings=no --compress-pos=no ./walk
    same <(own parts*) <(own plain)
    same <(own spelled) <(own plain)
    valgrind -q --tool=cachegrind --cachegrind-out-file=flat ./walk 2>/dev/null
    same <(own flat | jq 'map(.[:2])') <(own plain | jq 'map(.[:2])')
}

@test "Lua: every routine's every event is callgrind_annotate's, and annotate shows misses by line" {
    [[ -d $PROGRAMS/lua ]] || skip "no programs beside the checkout"
    needs valgrind callgrind_annotate python3
    local lua
    lua=$(realpath "$PROGRAMS/lua")
    # Optimising two files is enough for inlining and clones, and is quick.
    cc -g -DLUA_USE_POSIX -c "$lua"/l*.c
    cc -g -O2 -c "$lua"/{ltable,lstring}.c
    cc -o lua ./*.o -lm
    valgrind -q --tool=callgrind --cache-sim=yes --callgrind-out-file=lua.out ./lua -e \
        'local t = {} for i = 1, 3000 do t[i] = tostring(i * 7919 % 3001) end table.sort(t) pcall(error)'
    run -0 python3 "$BATS_TEST_DIRNAME/check_callgrind.py" "$PROFKIT" "$PWD/lua.out"
    [[ $output =~ ^9\ events,\ [0-9]{3,}\ routines,\ [0-9]{3,}\ totals$ ]]
    same <(profkit annotate lua.out lstring.c --counter D1mr --context all --format json |
        jq -r '.annotation[] | select(.self > 0) | "\(.line) \(.self)"') \
        <(callgrind_annotate --show=D1mr --show-percs=no --auto=no --context=100000 lua.out "$lua/lstring.c" |
            sed '1,/^-- User-annotated/d; /^ *[0-9,.]* *=> /d' | tail -n +4 | tr -d , |
            awk '/^--/ { exit } $1 + 0 > 0 { print NR, $1 }')
}
