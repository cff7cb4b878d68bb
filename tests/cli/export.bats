#!/usr/bin/env bats
# Each export is read by its real consumer, which must arrive at the figures that were put in.
load helpers
load peers

# Milliseconds. Rank 1 has twice rank 0's, but for the extra routine; the average of all is 1680.
solver() {
    local n=$(($1 + 1))
    peer "run/app_i_$1.out" "$1" "path id=1 name=main calls=1 self=$((n * 20))" \
        "path id=2 parent=1 name=solve calls=4 self=$((n * 100))" \
        "path id=3 parent=2 name=dot calls=40 self=$((n * 600))" \
        "path id=4 parent=1 name=check calls=1 self=$((n * 78))" \
        "path id=5 parent=4 name=dot calls=2 self=$((n * 300))" \
        "path id=6 parent=1 name=log calls=1 self=$((n * 2))" "${@:2}"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    solver 0 "path id=7 parent=1 name=save calls=1 self=60"
    solver 1
    profkit import run
}

# 2^16 call paths, of which an estimate lists 10,000.
lattice() {
    awk 'BEGIN {
        print "volatile long sink; void a16(void) { for (int i = 0; i < 1500; i++) sink++; } void b16(void) { a16(); }"
        for (n = 15; n > 0; n--)
            printf "void a%d(void) { a%d(); b%d(); } void b%d(void) { a%d(); b%d(); }\n", n, n + 1, n + 1, n, n + 1, n + 1
        print "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 5) { a1(); b1(); } }"
    }' >lattice.c
    cc -g -pg lattice.c -o lattice && ./lattice && profkit import gmon.out
}

folded_sum() {
    profkit export --to folded "$@" | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# Nanoseconds of self time by routine, from the flat profile.
our_flat() {
    profkit report --format json | jq -r '.routines[] | select(.self > 0) | "\(.name) \(.self * 1e9 | round)"' | sort
}

pprof_flat() {
    go tool pprof -top -unit=ns -nodefraction=0 "$1" | awk '$1 ~ /^[0-9]+ns$/ { sub("ns", "", $1); print $6, $1 }' | sort
}

callgrind_flat() {
    callgrind_annotate --auto=no --threshold=100 "$@" | tr -d , | awk '/^ *[1-9][0-9]* .*:/ { sub(/.*:/, "", $NF); print $NF, $1 }' | sort
}

# box NAME ATTRIBUTE: of the first frame of that name in flame.svg.
box() {
    xmllint --xpath "string(//*[*[local-name()='title'][starts-with(., '$1: ')]]/*[local-name()='rect']/@$2)" flame.svg
}

@test "folded stacks are microseconds, averaged over the peers" {
    run -0 --separate-stderr profkit export --to folded
    [ "$output" = "main 30000
main;check 117000
main;check;dot 450000
main;log 3000
main;save 30000
main;solve 150000
main;solve;dot 900000" ]
}

@test "the filters of report apply" {
    [ "$(folded_sum --statistics sum)" = 3360000 ]
    [ "$(folded_sum --peer-ids 1)" = 2200000 ]
    [ "$(folded_sum --exclude dot)" = 330000 ]
    [ "$(profkit export --to folded --match dot)" = $'main;check;dot 450000\nmain;solve;dot 900000' ]
    [ "$(profkit export --to folded --focus check)" = $'main;check 117000\nmain;check;dot 450000' ]
    run -0 profkit export --to folded --match nothing
    says "the filters leave none"
}

@test "rounding an average of samples loses none" {
    mkdir stacks
    printf 'main;%s 1\n' a b c d >stacks/0.folded
    printf 'main;%s 2\n' a b c d >stacks/1.folded
    [ "$(folded_sum stacks)" = 6 ]
}

@test "folded names hold no separator, and do not end in what looks like a weight" {
    peer odd_i_0.out 0 "path id=1 name=a;b self=1" "path id=2 parent=1 name=rank%203 self=2"
    [ "$(profkit export odd_i_0.out --to folded)" = $'a:b 1000\na:b;rank_3 2000' ]
}

@test "a loop is a frame, and follows the filters of its routine" {
    peer loop_i_0.out 0 "path id=1 name=main self=1" "path id=2 parent=1 name=step self=2" \
        "path id=3 parent=2 name=cells event=do_loop self=4"
    run -0 profkit export loop_i_0.out --to folded
    says "main;step;DO_LOOP cells 4000"
    [ "$(folded_sum loop_i_0.out --exclude step)" = 1000 ]
    [ "$(folded_sum loop_i_0.out --match step)" = 6000 ]
}

@test "paths on different threads share the time of the routine's slowest" {
    peer threads_i_0.out 0 "path id=1 name=a self=0" "path id=2 parent=1 name=work self=300" \
        "thread 1" "path id=1 name=b self=0" "path id=2 parent=1 name=work self=100"
    run -0 profkit export threads_i_0.out --to folded
    says $'a;work 225000\nb;work 75000'
    says "scaled down"
    [ "$(profkit export threads_i_0.out --to folded --threads sum)" = $'a;work 300000\nb;work 100000' ]
}

@test "static routines of one name stay apart" {
    for file in one two; do
        printf 'volatile long sink_%s;\n%s\nvoid %s(void) { work(); }\n' $file \
            "static void work(void) { for (int i = 0; i < 1000; i++) sink_$file++; }" $file >$file.c
    done
    echo 'void one(void), two(void); int main(void) { one(); two(); }' >main.c
    cc -g -pg main.c one.c two.c -o twins && ./twins
    run -0 profkit export gmon.out --to dot --node-threshold 0
    says 'label="work (one.c)'
    says 'label="work (two.c)'
}

@test "a flame graph's widths are its times" {
    needs xmllint
    profkit export --to flamegraph -o flame.svg
    xmllint --noout flame.svg
    # 1680 ms take 1180 pixels, less one for the gap between frames.
    [ "$(box main width) $(box solve width) $(box check width)" = "1179.00 736.50 397.25" ]
    [ "$(box dot x) $(box dot y)" = "$(box check x) $(($(box check y) + 18))" ]
    grep -q '<title>solve: 1.05 s (62.50%)</title>' flame.svg
}

@test "Graphviz draws the routines and calls above the thresholds" {
    needs dot
    graph() { profkit export --to dot "$@" | dot -Tjson0; }
    names='[.objects[].tooltip] | sort | join(" ")'
    [ "$(graph | jq -r "$names")" = "check dot main save solve" ]
    [ "$(graph --node-threshold 0 | jq -r "$names")" = "check dot log main save solve" ]
    [ "$(graph --node-threshold 50% | jq -r "$names")" = "dot main solve" ]
    [ "$(graph | jq '.edges | length')" = 5 ]
    [ "$(graph --edge-threshold 50 | jq '.edges | length')" = 4 ] # without check -> dot; each routine keeps a caller
    run -0 graph
    says '1.35 s (80.4%)'
    says '0.5 calls'
    says 'Drawn: 5 of 6 routines'
    # shellcheck disable=SC2016 # jq's own variable
    is_true 'def saturation($n): .objects[] | select(.tooltip == $n) | .fillcolor | split(" ")[1] | tonumber;
           saturation("dot") > saturation("solve") and saturation("solve") > saturation("main")' <<<"$output"
}

@test "pruning leaves a cycle attached to its caller" {
    cat >cycle.c <<'END'
#include <time.h>
volatile long sink;
void enter(int again);
void work(int again) { for (int i = 0; i < 10000000; i++) sink++; if (again) enter(0); }
void pass_on(int again) { work(again); }
void enter(int again) { pass_on(again); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 5) enter(1); }
END
    cc -pg cycle.c -o cycle && ./cycle
    run -0 profkit export gmon.out --to dot --node-threshold 50
    [ "$(grep -c -- '->' <<<"$output")" = 4 ]
    says 'label="pass_on'
}

@test "callgrind_annotate finds the self and inclusive times" {
    needs callgrind_annotate
    profkit export --to callgrind -o out
    run -0 callgrind_annotate out
    says "1,680,000,000 (100.0%)  PROGRAM TOTALS"
    same <(our_flat) <(callgrind_flat out)
    run -0 callgrind_flat --inclusive=yes out
    says "solve 1050000000"
    says "dot 1350000000"
}

@test "pprof finds the flat and cumulative times" {
    needs go
    profkit export --to pprof -o out
    same <(our_flat) <(pprof_flat out)
    run -0 go tool pprof -top -cum out
    says "of 1680ms total"
    [[ $output =~ 150ms[^$'\n']*1050ms\ +62.50%\ +solve ]]
}

# dot has two callers, and a line of its own and one from a header. Only `touch` lacks instructions.
counted() {
    seq -f 'step(%.0f);' 40 | tee sim.c >vector.h
    cat >callgrind.out.1 <<'END'
events: Ir D1mr
fl=sim.c
fn=main
2 100 1
cfn=solve
calls=3 10
3 650 14
cfn=dot
calls=1 20
4 300 30
cfn=touch
calls=1 30
5 0 7
fn=solve
11 50 4
cfn=dot
calls=6 20
12 600 10
fn=dot
21 701 3
fi=vector.h
7 199 37
fl=sim.c
fn=touch
31 0 7
totals: 1050 52
END
    profkit import callgrind.out.1 --name counted
}

@test "pprof has every counter, the chosen one by default, and lists lines" {
    needs go
    counted
    flat() { go tool pprof -top -nodefraction=0 "$@" out | awk '$1 + 0 > 0 && $2 ~ /%$/ { $2 = $3 = $4 = $5 = ""; print }' | tr -s ' ' | paste -sd,; }
    profkit export --to pprof --counter D1mr -o out
    [ "$(flat)" = "40 dot,7 touch,4 solve,1 main" ]
    [ "$(flat -sample_index=Ir)" = "900 dot,100 main,50 solve" ]
    [ "$(flat -lines)" = "37 dot vector.h:7,7 touch sim.c:31,4 solve sim.c:11,3 dot sim.c:21,1 main sim.c:2" ]
    run -0 go tool pprof -sample_index=Ir -list '^dot$' out
    [[ $output =~ 701\ +701\ +21:step\(21\) && $output =~ 199\ +199\ +7:step\(7\) ]]
    run -0 go tool pprof -top -sample_index=Ir out
    [[ $output =~ 650\ +61.90%\ +solve ]]
}

@test "pprof's lines add up when paths are too light to share them in proportion" {
    needs go
    lattice
    profkit export --to pprof -o out
    same <(profkit report --statements --format json | jq -r '.statements[] | select(.self > 0 and .line) | "\(.line) \(.self * 1e9 | round)"' |
        awk '{ sum[$1] += $2 } END { for (line in sum) printf "%d %.0f\n", line, sum[line] }' | sort) \
        <(go tool pprof -top -lines -unit=ns -nodefraction=0 out |
            awk '$1 ~ /^[0-9]+ns$/ && sub(/.*c:/, "", $NF) { sum[$NF] += $1 } END { for (line in sum) printf "%d %.0f\n", line, sum[line] }' | sort)
}

@test "a Callgrind export has every counter, the chosen one first, and reads back the same" {
    needs callgrind_annotate
    counted
    profkit export --to callgrind --counter D1mr -o out
    grep -qx 'events: D1mr Ir' out
    run -0 callgrind_annotate --show-percs=no --threshold=100 out
    [[ $output =~ 52\ +1,050\ +PROGRAM && $output =~ 37\ +199\ +step\(7\) && $output =~ 7\ +0\ +sim.c:touch ]]
    profkit import out --name again
    for columns in 'name, self, total, calls FROM counter_routines' 'file, line, routine, self_sum FROM counter_lines' \
        'caller, callee, calls_sum, self_sum + children_sum FROM counter_arcs'; do
        same <(profkit sql "SELECT counter, $columns WHERE run = run_id('counted')" --format csv | sort) \
            <(profkit sql "SELECT counter, $columns WHERE run = run_id('again')" --format csv | sort)
    done
}

@test "pictures of a count follow --counter, and say nothing of time" {
    counted
    run -0 --separate-stderr profkit export --to folded --counter D1mr
    [ "$output" = $'main 1\nmain;dot 30\nmain;solve 4\nmain;solve;dot 10\nmain;touch 7' ]
    run -0 profkit export --to flamegraph --counter D1mr
    says '<title>solve: 14 D1mr (26.92%)</title>'
    never_says time
    run -0 profkit export --to dot --counter D1mr
    says 'self 40 D1mr (76.9%)'
    never_says time
}

@test "a counter with fractions says what it was multiplied by" {
    printf '1 templated_functions_MULTI_ENERGY\n# Name Calls Subrs Excl Incl ProfileCalls #\n%s\n0 aggregates\n' \
        '"main" 1 0 2.25 2.25 0 GROUP="TAU_DEFAULT"' >profile.0.0.0
    run -0 profkit export profile.0.0.0 --to folded
    says 'main 2250000'
    says 'ENERGY is multiplied by 1000000'
    profkit export profile.0.0.0 --to callgrind | grep -x 'events: ENERGY_x1000000'
    profkit export profile.0.0.0 --to flamegraph | grep 'main: 2.25 ENERGY'
}

@test "estimated paths are labelled, and past the cap still add up routine by routine" {
    lattice
    run -0 profkit export --to folded -o out
    says "Call paths are estimated"
    says "Only the 10000 heaviest paths are listed"
    [ "$(awk '{ sub(/.*;/, ""); sum[$1] += $2 * 1000 } END { for (name in sum) printf "%s %.0f\n", name, sum[name] }' out |
        awk '{ printf "%s %.0f\n", $1, $2 / 1e7 }' | sort)" = "$(our_flat | awk '{ printf "%s %.0f\n", $1, $2 / 1e7 }')" ]
    for format in flamegraph dot callgrind; do
        profkit export --to $format 2>/dev/null | grep -q "are estimated"
    done
    needs go callgrind_annotate
    profkit export --to pprof -o out
    same <(our_flat) <(pprof_flat out)
    go tool pprof -comments out | grep -q "are estimated"
    profkit export --to callgrind -o out
    same <(our_flat) <(callgrind_flat out)
    callgrind_annotate out | grep -E '^ *[1-9][0-9,]* .*volatile long sink'
}

@test "a run without callers gives one frame for each routine" {
    run -0 profkit export "$TESTDATA/timers/vernier" --to folded
    says "every routine stands alone"
    holds ".routines | map(.self) | add | near($(folded_sum "$TESTDATA/timers/vernier") / 1e6; 1e-6)" \
        report "$TESTDATA/timers/vernier"
}

@test "a very deep stack is exported whole, and drawn cut" {
    { seq -f 'f%.0f' -s ';' 100000 | tr -d '\n' && echo ' 7'; } >deep.folded
    profkit export deep.folded --to folded | cmp - deep.folded
    profkit export deep.folded --to flamegraph | grep -q "deeper than 300"
    profkit export deep.folded --to pprof | gzip -t
}

@test "mistakes are named" {
    run -2 profkit export
    says "needs --to"
    run -2 profkit export --to dot --node-threshold 200
    says "from 0 to 100"
    run -2 profkit export --to folded --node-threshold 1
    says "is for --to dot"
    run -2 profkit export --to folded --threads split
    run -3 profkit export "$TESTDATA/lines/starred.gcov" --to flamegraph
    says "no self times"
    for format in folded pprof; do
        run -3 profkit export --to $format -o /dev/full
        says "No space left"
    done
}
