#!/usr/bin/env bats
load helpers
load gate

@test "diff lists the largest change first, with improvements and new and vanished routines" {
    timed old a=1000 b=2000 c=500 d=500 e=500 f=500 lost=100
    timed new a=1500 b=1000 c=500 d=500 e=500 f=500 fresh=200
    finds 0 '[.findings[:4][] | [.name, .base, .new, .difference, .change, .verdict]] ==
        [["b", 2, 1, -1, -50, "improvement"], ["a", 1, 1.5, 0.5, 50, "regression"],
         ["fresh", 0, 0.2, 0.2, null, "new"], ["lost", 0.1, 0, -0.1, -100, "gone"]]' diff old new
    run -0 profkit diff old --item 2
    says "2 smaller changes are left out"
    says "4 others did not change"
    finds 0 '[.findings[].name] == ["a"]' diff old --match '^a$'
}

@test "diff by path joins call sites, and tells callers apart" {
    peer old/run.out 0 "path id=1 name=main self=0" "path id=2 parent=1 name=x self=0" \
        "path id=3 parent=2 name=leaf file=a.c line=5 self=100" "path id=4 parent=1 name=leaf file=a.c line=9 self=100"
    peer new/run.out 0 "path id=1 name=main self=0" "path id=2 parent=1 name=x self=0" \
        "path id=3 parent=2 name=leaf file=a.c line=15 self=400" "path id=4 parent=1 name=leaf file=a.c line=19 self=100"
    finds 0 '[.findings[] | select(.base > 0) | [.name, .difference]] == [["/main/x/leaf", 0.3], ["/main/leaf", 0]]' \
        diff old/ new/ --by path
    finds 0 'of("leaf") | .base == 0.1 and .new == 0.4' diff old/ new/ --focus '^x$'
    [[ ! -e profkit.db ]]
}

@test "a moved checkout, shifted lines and clones make no routine new" {
    mkdir -p one/src two/deeper/src
    for file in a b; do
        echo "volatile int sink_$file;
            __attribute__((noinline)) static void helper(int n, int unused) { sink_$file += n; }
            void $file(int n) { for (int i = 0; i < n; i++) helper(i, 7); }" >"one/src/$file.c"
    done
    echo 'void a(int), b(int); int main(void) { a(3); b(50); return 0; }' >one/src/main.c
    for file in one/src/*; do printf '\n\n\n' | cat - "$file" >"two/deeper/${file#one/}"; done
    (cd one && gcc -O0 -g -pg src/*.c -o app && ./app)
    (cd two/deeper/src && gcc -O2 -g -pg ./*.c -o app && ./app)
    nm two/deeper/src/app | grep -q 'helper\.'
    finds 0 '([.findings[] | select(.name == "helper") | [.base, .new]] | sort) == [[3, 3], [50, 50]] and
        all(.findings[]; .verdict == "unchanged" or .name == "main")' diff one/gmon.out two/deeper/src/gmon.out --metric calls
}

@test "lines are followed through insertions, deletions and a moved checkout" {
    printf '%s\n' "-:0:Source:/one/a.c" "5:1:first();" "7:2:same();" "3:3:doomed();" "9:4:middle();" "8:5:same();" \
        "2:6:last();" >old.gcov
    printf '%s\n' "-:0:Source:/two/a.c" "4:1:added();" "5:2:first();" "7:3:same();" "9:4:middle();" "6:5:inserted();" \
        "8:6:same();" "3:7:last();" >new.gcov
    finds 0 '[.findings[] | select(.verdict != "unchanged") | [.line, .base, .new, .verdict]] ==
        [[5, 0, 6, "new"], [1, 0, 4, "new"], [3, 3, 0, "gone"], [7, 2, 3, "regression"]]' diff old.gcov new.gcov --by line
}

@test "repeats are the runs of the same commit, or with --last the newest" {
    timed main a=900 -- --tag commit=1
    timed main a=100 -- --tag commit=2
    timed main a=700
    timed main a=300 -- --tag commit=2
    timed pr a=400
    timed pr a=500
    finds 0 '.baseline.runs == [2, 4] and .run.runs == [6] and of("a").base == 0.2' diff main pr
    finds 0 '.baseline.runs == [2, 3, 4] and .run.runs == [5, 6]' diff main pr --last 3
    finds 0 '.baseline.runs == [5] and .run.runs == [6]' diff pr
    run -0 profkit diff tag:commit=2
    says "runs 2, 4"
    for _ in {1..11}; do timed many a=1 -- --tag commit=3; done
    finds 0 '.run.runs == [range(8; 18)]' diff main
}

@test "a change in peers, method or clock is pointed out, and weights are not compared with times" {
    sampled one a=100
    many_peers two 2 1
    run -0 profkit diff one two/
    says "differ in peers: 1 in 'one', 2 in 'two/'"
    says "differ in method: sampling"
    says "differ in clock: cpu in 'one', wall"
    echo 'main;a 5' >stacks.folded
    run -3 profkit diff one stacks.folded
    says "cannot be compared"
}

@test "history finds the run that stepped, with its commit" {
    commit=0
    for time in 1000 1020 990 1010 1000 1510 1490 1500; do
        timed main solve=$time/$((10 + (commit > 2))) other=1000 -- --tag commit=c$((++commit))
    done
    holds '[.steps[] | [.run, .commit, .base, .new]] == [[6, "c6", 1.004, 1.5]] and .sparkline == "▁▁▁▁▁███" and
        (.history[0] | .value == 1 and .percent == 50 and .tags == ["commit=c1"])' history solve
    holds '[.steps[].run] == [4]' history solve --metric calls
    holds '[.history[].value] == [2.49, 2.5] and .steps == []' history --last 2
    run -0 profkit history solve
    says "Stepped up at run 6, commit c6: 1.00 s to 1.50 s (+49%)."
    run -3 profkit history slove
    says "did you mean 'solve'"
}

@test "history shows a missing routine as unknown, and keeps to the runs asked for" {
    timed main a=100 b=100
    timed pr a=900
    timed main a=100 b=100
    holds '[.history[].value] == [0.1, null, 0.1]' history b
    holds '[.history[].run] == [1, 3]' history a --runs main
}

@test "diff, check and history label the figures that are estimated, and only those" {
    cat >app.c <<'END'
volatile int sink;
void leaf(void) { for (int i = 0; i < 1000; i++) sink++; }
int main(void) { for (int i = 0; i < 100; i++) leaf(); return 0; }
END
    gcc -O0 -pg app.c -o app && ./app
    for name in old new; do profkit import gmon.out --name "$name"; done
    for options in '--metric total' '--by path --metric calls' '--focus leaf'; do
        read -ra words <<<"$options"
        finds 0 'all(.findings[]; .estimated)' diff old new "${words[@]}"
    done
    finds 0 'all(.findings[]; .estimated == false)' diff old new
    holds 'all(.history[]; .estimated)' history leaf --metric total
    holds 'all(.history[]; .estimated == false)' history leaf
    run -0 profkit history leaf --metric total
    says "Totals are estimated"

    timed old a=100
    timed new a=200
    finds 0 'all(.findings[]; .estimated == false)' diff old new --metric total --last 1
}

@test "files of one name are told apart by their folders in a moved checkout" {
    counted() { printf 'SF:%s\nDA:1,%s\nend_of_record\n' "$@"; }
    counted /one/lib/util.c 1 /one/src/util.c 2 /one/a/twin.c 3 >old.info
    counted /two/src/util.c 20 /two/lib/util.c 10 /two/b/twin.c 30 /two/c/twin.c 40 >new.info
    finds 0 '([.findings[] | [.file, .base, .new]] | sort) ==
        [["/one/a/twin.c", 3, 0], ["/two/b/twin.c", 0, 30], ["/two/c/twin.c", 0, 40],
         ["/two/lib/util.c", 1, 10], ["/two/src/util.c", 2, 20]]' diff old.info new.info --by line
}
