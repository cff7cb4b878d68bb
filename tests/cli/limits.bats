#!/usr/bin/env bats
# Input past each limit of docs/limits.md is refused with its cause, in 1 GB of address space.
load helpers

setup() {
    [[ -z ${SANITIZE:-} ]] || skip "the sanitizers need far more address space"
    cd "$BATS_TEST_TMPDIR" || return
}

capped() (
    ulimit -v $((1024 * 1024))
    exec "$PROFKIT" "$@"
)

# refused STATUS TEXT ARGUMENT...
refused() {
    run "-$1" capped "${@:3}"
    says "$2"
}

# repeat COUNT TEXT
repeat() {
    yes "$2" | head -n "$1" | tr -d '\n'
}

raw() {
    printf '%s\n' 'profkit-raw 1' "$@" end
}

@test "a long line, in every format that has lines" {
    head -c $((16 * 1024 * 1024 + 1)) /dev/zero | tr '\0' x >line
    for file in texts/{solver_i_0.out,mesh.c.gcov,intermediate.gcov,lcov.info,tinycc.tcov,mesh.d,tcovd,stacks.folded} \
        timers/{tau/profile.0.0.0,vernier/vernier-output-0,drhook/drhook.prof.1,arcane.log,gprof-gnu.txt,perf.txt} \
        lines/acc.f.tcov; do
        { head -n -1 "$TESTDATA/$file" && cat line; } >"${file##*/}"
        refused 3 'longer than 16 MiB' report "${file##*/}"
        rm "${file##*/}"
    done
}

@test "too much from gzip or a pipe" {
    head -c $((1024 * 1024)) /dev/zero | gzip >part.gz
    yes part.gz | head -n 2048 | xargs cat >bomb.gz
    refused 3 '512 MiB at most' import bomb.gz
    refused 3 '512 MiB at most' import - </dev/zero
    [[ ! -e profkit.db ]]
}

@test "a deep stack" {
    { repeat 1000001 'f;' && echo 'g 1'; } >deep.folded
    refused 3 '1000000 frames at most' report deep.folded
    { echo 'app 1 1.0: 1 cpu-clock:' && yes $'\t1 f (a)' | head -n 1000001; } >deep.perf
    refused 3 '1000000 frames at most' report deep.perf
    { printf '1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n"' &&
        repeat 1000001 'f => ' && printf 'g" 1 0 1 1 0 GROUP="TAU_CALLPATH"\n0 aggregates\n'; } >profile.0.0.0
    refused 3 '1000000 frames at most' report profile.0.0.0
    chain() {
        printf 'profkit-raw 1\nmethod %s\npath id=1 name=f self=1\n' "$1"
        paste -d ' ' <(seq "$2" | tail -n +2 | sed 's/^/path name=f self=1 id=/') <(seq $(($2 - 1)) | sed 's/^/parent=/')
        echo end
    }
    chain interval 1000001 >deep.out
    refused 3 1000000 report deep.out
    chain sampling 1025 >deep.out
    refused 3 1024 report deep.out
}

@test "deeply nested JSON" {
    { echo '{"AllLoops":' && repeat 100000 '['; } >loops.json
    refused 3 depth report loops.json
    { echo '{"gcc_version": "12", "files":' && repeat 100000 '['; } >counts.json
    refused 3 depth report counts.json
}

@test "a rank or thread past the last" {
    raw 'method interval' 'rank 16777216' >rank.out
    refused 3 16777216 report rank.out
    raw 'method interval' 'thread 1048576' >thread.out
    refused 3 1048575 report thread.out
    sed 's/Task 1 of 2/Task 1 of 16777217/' "$TESTDATA/timers/vernier/vernier-output-0" >vernier
    refused 3 16777216 report vernier
    sed 's/@0/@1048576/' "$TESTDATA/timers/vernier/vernier-output-0" >vernier
    refused 3 1048576 report vernier
    for name in profile.16777216.0.0 profile.0.0.1048576; do
        cp "$TESTDATA/timers/tau/profile.0.0.0" $name
        refused 3 'must be below' report $name
    done
}

@test "the last rank and thread cost no more than the first" {
    for rank in 0 16777215; do
        raw 'method interval' "rank $rank" 'ranks 16777216' 'thread 1048575' 'path id=1 name=f calls=1 self=5' \
            "comm event=send remote=$((16777215 - rank)) count=1 bytes=8" >"app_i_$rank.out"
    done
    capped import app_i_*.out
    for format in table html; do
        capped report --all --threads split --format $format >shown
        grep -q 16777215 shown
    done
    raw 'method interval' 'rank 5' 'ranks 16777216' 'thread 7' 'path id=1 name=g calls=3 self=6' >app_i_5.out
    holds 'row("g") | .thread == 7 and .calls == 1 and .peers == 1 and .min_peer == 0 and .max_peer == 5' \
        report app_i_*.out --threads split
}

@test "the summary of the last thread alone needs little memory" {
    raw 'method interval' 'thread 1048575' 'path id=1 name=f calls=1 self=5000000000' >app.out
    ulimit -d $((64 * 1024))
    holds '.summary[] | select(.name == "compute").value == 5' report app.out --summary
}

@test "a header's counts size nothing" {
    { printf 'gmon\1' && head -c 15 /dev/zero && printf '\0' && head -c 8 /dev/zero &&
        printf '\0\0\0\0\2\0\0\0\377\377\377\377\144\0\0\0seconds\0\0\0\0\0\0\0\0s'; } >gmon.out
    refused 3 'cut short' report gmon.out
    sed '1s/^[0-9]*/2000000000/' "$TESTDATA/timers/tau/profile.0.0.0" >profile.0.0.0
    run -3 capped report profile.0.0.0
    printf 'SF:a.c\nDA:2000000000,1\nend_of_record\n' >far.info
    capped import far.info
    capped annotate a.c | grep 2000000000
    refused 3 '10000000 lines at most' annotate a.c --layout tcov
}

@test "a pattern that backtracks" {
    echo "main;$(repeat 60 a)cb 1" | profkit import -
    refused 2 'backtracks too much' report --match '^(a|aa)+b'
    refused 2 'backtracks too much' sql "SELECT name REGEXP '^(a|aa)+b' FROM routines"
}

@test "a large rules file, and too many runs to compare" {
    profkit import "$TESTDATA/texts/stacks.folded"
    profkit import "$TESTDATA/texts/stacks.folded"
    yes '# comment' | head -c $((1024 * 1024 + 1)) >large.ini
    refused 2 'at most 1 MiB' check --baseline 1 --rules large.ini
    seq -f $'[f%g]\nignore = true' 10001 >many.ini
    refused 2 'more than 10000 rules' check --baseline 1 --rules many.ini
    refused 2 10000 diff 1 2 --last 10001
}

@test "a source file too large to show" {
    truncate -s 2G a.c
    printf 'SF:a.c\nDA:1,7\nend_of_record\n' >a.info
    capped import a.info
    holds '.statements[0] | .count == 7 and .source == null' report --statements
}

@test "a query without end" {
    profkit import "$TESTDATA/texts/stacks.folded"
    refused 2 'narrow it' sql "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i$(repeat 99 ', i') FROM n"
    refused 2 'narrow it' sql "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT printf('%d%*s', i, 100000, '') FROM n"
}
