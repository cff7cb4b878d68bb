#!/usr/bin/env bats
# shellcheck disable=SC2016 # $names in single quotes are jq's
# Times and counts of lines: --statements, --into, --cpu-time, --inlines and annotate.
load helpers

CASES=$TESTDATA/lines
ROUNDS=30000000

# A sampled run in sampled/, and the counts of 1000 rounds from a second build in counted/.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir sampled counted
    cp "$CASES/spin.c" sampled && cp "$CASES/spin.c" counted
    (cd sampled && cc -O1 -g -pg spin.c -o spin && ./spin $ROUNDS)
    (cd counted && cc -O0 --coverage spin.c -o spin && ./spin 1000 && gcov -b spin.c >/dev/null)
}

import_sampled() {
    profkit import "$BATS_FILE_TMPDIR/sampled/gmon.out" --exe "$BATS_FILE_TMPDIR/sampled/spin" "$@"
}

# tracefile PATH COUNT...: line 8 of each source.
tracefile() {
    printf 'SF:%s\nDA:8,%s\nend_of_record\n' "$@"
}

long_listing() {
    seq -f 'statement %g;' 200 >long.c
    printf '%s\n' SF:long.c FN:90,110,hot FNDA:1,hot DA:10,1 DA:100,900000 DA:150,0 DA:151,0 DA:190,2 end_of_record >long.info
    profkit import long.info
}

@test "the hot line belongs to the inlined routine, and its text outlives the source" {
    cp "$CASES/spin.c" .
    cc -O1 -g -pg spin.c -o spin && ./spin $ROUNDS
    profkit import gmon.out
    rm spin.c spin gmon.out
    holds '.statements[0] | .line == 8 and .routine == "churn" and .count == null and (.source | contains("sink = "))' \
        report --statements
    run -0 profkit annotate churn
    says "was not found"
    says "8 |     sink = "
}

@test "--inlines moves time to the inlined routine, and loses none" {
    import_sampled
    holds 'row("churn") == null and row("spin").percent > 90' report
    holds '(.routines[0] | .name == "churn" and .inlined and .calls == null) and row("spin").calls == 1 and
           (.run.self as $seen | [.routines[].self] | add | near($seen; 1e-6))' report --inlines
    run -0 profkit report --inlines
    says "churn (inlined)"
}

@test "--into joins counts from another folder: time, executions and time per execution" {
    import_sampled
    run -0 profkit import --into latest "$BATS_FILE_TMPDIR/counted"
    says "Joined"
    holds '.run.id == 1 and (.statements[0] | .line == 8 and .count == 1000 and (.file | contains("sampled/")) and
           (.self as $self | .self_per_execution * 1000 | near($self; 1e-9)))' report --statements
    holds '.statements | map(select(.line == 20) | [.self, .count, .routine]) == [[0, 0, "main"]]' report --statements
    holds '.statements[0] | .line == 13 and .count == 1001' report --statements --sort count
    holds 'row("spin").calls == 1' report
}

@test "importing the same counts twice replaces them, and says so" {
    import_sampled
    profkit import --into 1 "$BATS_FILE_TMPDIR/counted/spin.c.gcov"
    run -0 profkit import --into 1 "$BATS_FILE_TMPDIR/counted/spin.c.gcov"
    says "replaced"
    holds '.statements[0].count == 1000' report --statements
    tracefile spin.c 77 >other.info
    profkit import --into 1 other.info
    holds '[.statements[].count | values] == [77]' report --statements
}

@test "counts are of all peers together, however many are shown" {
    cp "$BATS_FILE_TMPDIR/sampled/gmon.out" gmon.out.1
    cp "$BATS_FILE_TMPDIR/sampled/gmon.out" gmon.out.2
    profkit import gmon.out.1 gmon.out.2 --exe "$BATS_FILE_TMPDIR/sampled/spin"
    profkit import --into latest "$BATS_FILE_TMPDIR/counted/spin.c.gcov"
    for controls in "" "--peer-ids 1" "--statistics per-peer"; do
        # shellcheck disable=SC2086 # several words
        holds '.statements[0] | .count == 1000 and (.self as $self | .self_per_execution * 500 | near($self; 1e-9))' \
            report --statements $controls
    done
}

@test "an ambiguous match is reported, not guessed, and --path-map settles it" {
    import_sampled
    tracefile /ci/one/spin.c 5 /ci/two/spin.c 6 >both.info
    run -3 profkit import --into latest both.info
    says "ambiguous"
    holds 'all(.statements[]; unknown("count"))' report --statements
    profkit import --into latest both.info --path-map "/ci/two=$BATS_FILE_TMPDIR/sampled"
    holds '.statements[0].count == 6' report --statements
}

@test "--into refuses counts of other sources, a namesake with other text, and files that are not counts" {
    import_sampled
    tracefile other.c 5 >other.info
    run -3 profkit import --into latest other.info
    says "other.c"
    echo 'int unrelated;' >spin.c
    tracefile "$PWD/spin.c" 5 >namesake.info
    run -3 profkit import --into latest namesake.info
    run -3 profkit import --into latest "$BATS_FILE_TMPDIR/sampled/gmon.out"
    says "line counts"
    run -3 profkit import --into absent other.info
}

@test "--source-dir and --path-map find sources that were built elsewhere" {
    mkdir -p src/lib && cp "$CASES/spin.c" src/lib
    tracefile /ci/job/lib/spin.c 5 >a.info
    holds '.statements[0] | unknown("source")' report a.info --statements
    holds '.statements[0].source | contains("sink = ")' report a.info --statements --source-dir src
    holds '.statements[0].source | contains("sink = ")' report a.info --statements --path-map /ci/job/=src
    holds '.statements[0] | unknown("source")' report a.info --statements --path-map /ci/jo=src
    run -2 profkit import a.info --path-map src
    profkit import a.info
    profkit import --into latest --source-dir src
    run -0 profkit annotate spin.c
    says "static volatile"

    tracefile /ci/one/spin.c 5 /ci/two/spin.c 6 >both.info
    holds '[.statements[].source] == [null, null]' report both.info --statements --source-dir src/lib
    run -2 profkit annotate both.info spin.c
    says "ambiguous"
}

@test "--cpu-time takes every spelling, and the output of time" {
    printf '\nreal\t1m30.100s\nuser\t1m27.500s\nsys\t0m0.500s\n' >bash
    printf 'real\t1m30,100s\r\nuser\t1m27,500s\r\nsys\t0m0,500s\r\n' >german
    printf 'real 90.10\nuser 87.50\nsys 0.50\n' >posix
    printf 'done\n87.50user 0.50system 1:30.10elapsed 97%%CPU\n' >gnu
    printf '\tUser time (seconds): 87.50\n\tSystem time (seconds): 0.50\n\tElapsed (wall clock) time: 1:30.10\n' >verbose
    printf './a  87.50s user 0.50s system 97%% cpu 1:30.10 total\n' >zsh
    printf '87.500u 0.500s 1:30.10 97.0%%\n' >csh
    printf '43.50user 0.50system\n44.00user 0.00system\n' >ranks
    import_sampled
    holds '.run | unknown("unaccounted")' report
    for time in 88 88s 1m28s 1:28 0:01:28 bash german posix gnu verbose zsh csh ranks; do
        holds '.run.self + .run.unaccounted | near(88; 1e-6)' report --cpu-time $time
    done
    holds '.run.self + .run.unaccounted | near(93784; 1e-6)' report --cpu-time 1-02:03:04
    for time in 1-02 fast 1:88 28s1m 0 -5; do
        run -2 profkit report --cpu-time=$time
    done
    run -3 profkit report --cpu-time "$CASES/spin.c"
}

@test "the header says how much of the run the profile saw" {
    import_sampled --cpu-time 1m28s
    run -0 profkit report
    says "of the run's 88"
    says "unaccounted for"
    profkit import --into latest --cpu-time 0.01
    run -0 profkit report
    says "less than the profile saw"
    holds '.run.unaccounted == 0' report
    run -2 profkit import "$CASES/huge.gcov" --cpu-time 88
}

@test "annotate shows time, share and count, and marks lines that never ran" {
    import_sampled
    profkit import --into latest "$BATS_FILE_TMPDIR/counted/spin.c.gcov"
    profkit annotate spin.c >listing
    grep -E '^ *[0-9.]+% +[0-9.]+ +1000 +8 \|     sink = ' listing
    grep -E '^ +##### +20 \|' listing
    run -0 profkit annotate 1 spin
    says "13 |"
    never_says "argc"
    holds '.annotation | length == 23 and .[7].count == 1000 and .[7].percent > 50 and .[0].count == null' annotate spin.c
    run -3 profkit annotate spim.c
    says "did you mean 'spin.c'"
}

@test "annotate shows a routine from its heading to its end, though samples hit few of its lines" {
    import_sampled
    holds '[.annotation[].line] == [range(6; 10)]' annotate churn
    holds '[.annotation[].line] == [range(11; 16)]' annotate spin
    profkit annotate churn --format markdown | grep -E '^### .*churn in .*spin\.c'
    printf 'SF:%s\nFN:27,__bem_MOD_relax\nDA:27,4\nend_of_record\n' "$CASES/scatter.f90" >f.info
    holds '[.annotation[].line] == [range(20; 35)]' annotate f.info RELAX
}

@test "annotate folds cold stretches" {
    long_listing
    holds '[.annotation[].line] == [99, 100, 101, 150]' annotate long.c --context 1
    run -0 profkit annotate long.c
    says "96 cold lines"
    says "statement 97;"
    never_says "statement 96;"
    says "50 cold lines, 1 never run"
    run -0 profkit annotate long.c --context all
    says "statement 1;"
    holds '[.annotation[].line] == [range(90; 111)]' annotate hot
}

@test "annotate warns when the source has changed, and reports keep the old text" {
    long_listing
    run -0 profkit annotate long.c
    never_says "changed"
    sed -i 1d long.c
    run -0 profkit annotate long.c
    says "has changed since the profile"
    holds '.statements[0].source == "statement 100;"' report --statements
}

@test "annotate colours only a terminal, and source text cannot steer one" {
    needs script
    printf 'a\033[2Jb\n' >odd.c
    printf 'SF:odd.c\nDA:1,5\nend_of_record\n' >odd.info
    run -0 profkit annotate odd.info odd.c
    says 'a\x1b[2Jb'
    never_says $'\033'
    TERM=xterm run -0 script -qec "'$PROFKIT' annotate odd.info odd.c" /dev/null
    says $'\033[1;31m'
    NO_COLOR=1 run -0 script -qec "'$PROFKIT' annotate odd.info odd.c" /dev/null
    never_says $'\033'
}

@test "--layout tcov gives back a Sun listing, blocks and summary included" {
    head -n 10 "$CASES/acc.f.tcov" | sed -E 's/^( {11}|[ 0-9,#]{7,16} -> )//' >acc.f
    profkit import "$CASES/acc.f.tcov" --source-dir .
    profkit annotate acc.f --layout tcov --top 2 | diff - "$CASES/acc.f.tcov"
    import_sampled
    run -3 profkit annotate spin.c --layout tcov
    says "--into"
}

@test "the manual's Fortran example: sampling finds the line whose time gprof cannot see" {
    needs gfortran
    cp "$CASES/scatter.f90" .
    gfortran -O2 -g -pg scatter.f90 -o scatter
    { time ./scatter 20; } 2>time.txt
    profkit import gmon.out --cpu-time time.txt
    holds '.run.unaccounted > .run.self' report
    gfortran -O2 -g scatter.f90 -o plain
    profkit record --method sampling -- ./plain 20
    holds '.statements[0].line == 15' report ./plain --statements
}

@test "annotate says how much of a routine's time is in code inlined into it" {
    import_sampled
    run -0 profkit annotate spin
    [[ $output =~ spin.c:\ ([0-9.]+)%.*Another\ ([0-9.]+)%\ is\ in\ code\ inlined\ into\ it:\ churn ]]
    holds "row(\"spin\").percent | near(${BASH_REMATCH[1]} + ${BASH_REMATCH[2]}; 0.11)" report
    run -0 profkit annotate spin.c
    never_says Another
}

@test "a C++ routine goes by its bare name, whatever its scope holds" {
    {
        echo SF:grid.cpp
        printf 'FN:%s,%s,%s\nFNDA:1,%s\n' 1 1 _ZN12_GLOBAL__N_14fillEi{,} 2 2 _ZN4GridIiE4sizeEv{,} \
            3 3 _ZNK4GridIiEclEi{,} 4 4 _Z4makeIdESt6vectorIT_SaIS1_EEi{,} 5 5 _ZN4GridIiElsEi{,}
        printf 'DA:%s,1\n' 1 2 3 4 5
        echo end_of_record
    } >grid.info
    line=0
    for name in fill Grid::size 'Grid::operator()' make 'Grid::operator<<'; do
        holds ".annotation | map(.line) == [$((++line))]" annotate grid.info "$name"
        holds ".routines | map(.line) == [$line]" report grid.info --routines --routine-list "$name"
    done
}

@test "sources of one name are shown with as much of their paths as tells them apart" {
    tracefile /app/sea/io/util.c 3 /app/ice/io/util.c 2 /app/main/util.c 1 /app/main/main.c 4 >four.info
    run -0 profkit report four.info --statements
    for place in sea/io/util.c ice/io/util.c main/util.c main.c; do
        says " $place:8"
    done
}

@test "a Fortran routine goes without its module or underscore, and ends after its internal procedures" {
    printf '%s\n' 'subroutine step' '  call inner' contains '  subroutine inner' '  end subroutine' 'end subroutine' \
        'subroutine old' end >m.f90
    printf '%s\n' SF:m.f90 FN:1,__phys_MOD_step FNDA:1,__phys_MOD_step FN:7,old_ FNDA:1,old_ DA:1,1 DA:2,1 DA:7,1 \
        end_of_record >m.info
    holds '.annotation | map(.line) == [1, 2, 3, 4, 5, 6]' annotate m.info step
    holds '.routines | length == 2' report m.info --routines --routine-list step,old
}

@test "lines with counts and a spread over peers fit 120 columns, and keep their routine in JSON" {
    cp "$BATS_FILE_TMPDIR/sampled/gmon.out" gmon.out.1 && cp gmon.out.1 gmon.out.2
    profkit import gmon.out.* --exe "$BATS_FILE_TMPDIR/sampled/spin"
    profkit import --into latest "$BATS_FILE_TMPDIR/counted"
    COLUMNS=120 profkit report --statements --truncate --item 3 >table
    grep -F 'sink = (sink' table
    (($(wc -L <table) <= 120))
    holds '.statements[0].routine == "churn"' report --statements
    run -0 profkit report --imbalance --inlines --cpu-time 100h
    says "whatever --inlines says"
    says "That is 0.00%"
}
