#!/usr/bin/env bats
# MPI, OpenMP and libraries in the program's own terms: on stacks written here, and on programs with known times.
load helpers

REGIONS=$TESTDATA/record/regions.c
FOLD=(--runtimes fold --item all)

# selves "NAME=SELF ..." ARGUMENT...: the routines with time of their own, by name.
selves() {
    holds "([.routines[] | select(.self > 0) | \"\(.name)=\(.self)\"] | sort | join(\" \")) == \"$1\"" report "${@:2}"
}

# mpi_stacks WAITING
mpi_stacks() {
    cat <<END
main;step 50
main;step;pmpi_waitall_;PMPI_Waitall;MPIDI_progress;ucp_worker_progress $1
main;step;pmpi_waitall_;PMPI_Waitall;MPIDI_progress;memcpy 5
main;step;MPI_Send@plt 1
main;step;memcpy 4
main;mpi_setup;read_mesh 7
start_thread;ucs_async_thread_func;epoll_wait 3
END
}

openmp_stacks() {
    cat <<'END'
main;a;solve;GOMP_parallel;solve._omp_fn.0;dot 30
main;b;solve;GOMP_parallel;solve._omp_fn.0;dot 10
main;a;solve;GOMP_parallel;gomp_team_barrier_wait_end;do_spin 6
main;a;solve;GOMP_parallel;solve._omp_fn.0;GOMP_loop_dynamic_next 2
clone3;start_thread;gomp_thread_start;solve._omp_fn.0;dot 84
clone3;start_thread;gomp_thread_start;gomp_barrier_wait_end;futex_wait;schedule 20
END
}

@test "time inside MPI is one row for the call that the program made" {
    mpi_stacks 30 >stacks.folded
    selves '<MPI library>=3 MPI_Send=1 MPI_Waitall=35 memcpy=4 read_mesh=7 step=50' stacks.folded "${FOLD[@]}"
    holds 'row("step").total == 90 and row("MPI_Waitall").runtime == "mpi" and row("step").runtime == null and .run.self == 100' \
        report stacks.folded "${FOLD[@]}"
    holds 'any(.call_trace[]; .path == "/main/step/MPI_Waitall" and .self == 35 and .total == 35)' \
        report stacks.folded "${FOLD[@]}" --call-trace forward
}

@test "UCX's hooks under the program's own free are not MPI" {
    sample() { # FRAME...
        echo "sim 7/7  1.000000:    1000000 cpu-clock: "
        printf '\t  1167 %s\n' "$@" 'main+0x1 (/bin/sim)'
        echo
    }
    local hook=('ucm_sbrk+0x1 (/lib/libucm.so.0)' 'free+0x1 (/lib/libc.so.6)')
    { sample "${hook[@]}" && sample "${hook[@]}" && sample "${hook[@]}" 'PMPI_Send+0x1 (/lib/libmpi.so.40)'; } >out
    holds 'row("free").self == 0.002 and row("MPI_Send").self == 0.001' report out "${FOLD[@]}"
    holds '.summary[] | select(.name == "mpi").value == 0.001' report out --summary
}

@test "tables and checks fold, and data and exports show, unless they are told" {
    mpi_stacks 30 >stacks.folded
    run -0 profkit report stacks.folded
    says MPI_Waitall
    never_says ucp_worker_progress
    run -0 profkit report stacks.folded --runtimes show
    says ucp_worker_progress
    holds 'row("ucp_worker_progress") | .self == 30 and .runtime == "mpi"' report stacks.folded
    same <(profkit export stacks.folded --to folded | sort) <(sort stacks.folded)
    run -0 profkit export stacks.folded --to folded --runtimes fold
    says "main;step;MPI_Waitall 35"
}

@test "stored runs fold peer by peer, and summaries alone keep their sums" {
    mpi_stacks 30 >rank.0.folded
    mpi_stacks 10 >rank.1.folded
    profkit import rank.?.folded --name whole
    profkit import rank.?.folded --name summary --summary-only
    holds 'row("MPI_Waitall") | .self == 25 and .min == 15 and .min_peer == 1 and .max == 35' report whole "${FOLD[@]}"
    holds 'row("MPI_Waitall").self == 15' report whole "${FOLD[@]}" --peer-ids 1
    holds '(row("MPI_Waitall") | .self == 25 and .max == null) and row("step").max == 50' report summary "${FOLD[@]}"
    run -0 profkit report summary --all
    says MPI_Waitall
}

@test "a worker's time hangs under the opener, shared as the opening thread's was" {
    openmp_stacks >stacks.folded
    selves '<OpenMP idle>=26 <OpenMP overhead>=2 dot=124' stacks.folded "${FOLD[@]}"
    # The opening thread has 32 in the body under a, and 10 under b.
    holds 'row("a").total == 38 + 64 and row("b").total == 10 + 20 and row("main").total == 132 and
           row("solve [omp #0]").total == 126 and all(.routines[]; .name != "start_thread")' report stacks.folded "${FOLD[@]}"
    holds 'row("dot").self == 30' report stacks.folded "${FOLD[@]}" --focus '^b$'
    run -0 profkit report stacks.folded
    says "Estimated: which calls led to each parallel region"
}

@test "a filter on a routine takes its bodies" {
    openmp_stacks >stacks.folded
    for filter in --match='^solve$' --routine-list=solve; do
        holds '[.routines[].name] | sort == ["solve", "solve [omp #0]"]' report stacks.folded "${FOLD[@]}" "$filter"
    done
}

@test "without stacks a runtime is one row" {
    printf '%s\n' 'step 50' 'MPIDI_progress 20' 'ucp_worker_progress 10' 'gomp_barrier_wait_end 5' >flat.folded
    selves '<MPI library>=30 <OpenMP idle>=5 step=50' flat.folded "${FOLD[@]}"
}

# sampled_regions COMPILER WAIT_POLICY
sampled_regions() {
    rm -f regions_s_*
    "$1" -O1 -g -fopenmp "$REGIONS" -o regions
    OMP_WAIT_POLICY=$2 profkit record -- ./regions
    local line
    line=$(grep -n 'pragma omp' "$REGIONS" | cut -d: -f1)
    holds "def near(x): (. - x | fabs) < 0.1;
           (row(\"relax [omp regions.c:$line]\").total | near(0.8)) and (row(\"gather\").total | near(0.4)) and
           row(\"relax\").total > 0.7 and row(\"main\").total > 1.1" report regions_s_* "${FOLD[@]}"
    holds '.imbalance[0] | (.lost - 0.2 | fabs) < 0.07 and .max_thread > 0 and (.name | startswith("relax [omp"))' \
        report regions_s_* --imbalance --runtimes fold
    # Each thread works for 0.6 s.
    holds 'def value(name): .summary[] | select(.name == name).value;
           (value("compute") - 1.2 | fabs) < 0.1 and value("load_balance") > 0.9 and value("threads") == 2' \
        report regions_s_* --summary
}

@test "sampled OpenMP, with libgomp and libomp, spinning and asleep" {
    skip_under_sanitizers
    needs gcc clang
    sampled_regions gcc active
    sampled_regions gcc passive
    sampled_regions clang active
}

@test "under -pg a body's time goes to its opener, even where that was inlined" {
    needs gcc
    gcc -O1 -g -pg -fopenmp "$REGIONS" -o regions
    ./regions
    holds 'row("main").total == .run.self and row("relax").total > 0 and
           (.routines[] | select(.name | startswith("relax [omp")) | .calls == null and .estimated)' report gmon.out "${FOLD[@]}"
    holds '[.call_trace[] | select(.depth == 1).path] == ["/main"]' report gmon.out "${FOLD[@]}" --call-trace forward
    run -0 profkit report gmon.out
    never_says _omp_fn

    [[ $(uname -m) == x86_64 ]] || return 0
    sed 's/__attribute__((noinline)) void relax/static inline __attribute__((always_inline)) void relax/' "$REGIONS" >inlined.c
    gcc -O1 -g -pg -fopenmp inlined.c -o regions
    ./regions
    holds 'row("main").total == .run.self and all(.routines[]; .name != "relax")' report gmon.out "${FOLD[@]}"
}

@test "a table of lines says how much time has none" {
    skip_under_sanitizers
    needs gcc
    gcc -O1 -g -fopenmp "$REGIONS" -o regions
    OMP_WAIT_POLICY=active profkit record -- ./regions
    local unplaced shown
    unplaced=$(profkit report regions_s_* --statements | sed -n 's/^\([0-9.]*\)% of the time is at no known line.*/\1/p')
    shown=$(profkit report regions_s_* --statements --item all --format json | jq '[.statements[].percent] | add')
    is_true "$unplaced > 0 and ($unplaced + $shown - 100 | fabs) < 0.1" <<<null
}

@test "--own-code gives inlined and called library code to the line that asked for it" {
    skip_under_sanitizers
    needs g++
    cp "$TESTDATA/lines/words.cc" .
    g++ -O2 -g words.cc -o words
    profkit record -- ./words
    profkit import words_s_*
    run -0 profkit report --statements
    says "--own-code"
    local line
    line=$(grep -n std::sort words.cc | cut -d: -f1)
    holds ".statements[0].line == $line and .statements[0].percent > 50 and all(.statements[]; .file | endswith(\"words.cc\")) and
           ([.statements[].percent] | add) > 90" report --statements --own-code --item all
    holds ".annotation[] | select(.line == $line) | .percent > 50 and .self_alone < .self / 10" annotate words.cc --own-code
    run -0 profkit sql 'SELECT line FROM own_lines ORDER BY self_sum DESC LIMIT 1' --format csv
    says "$line"
    holds 'all(.routines[]; .name | test("^__mem|^_int_") | not)' report "${FOLD[@]}"
}

@test "a rule or filter of check that names a folded routine is applied to it" {
    mpi_stacks 30 >base.folded
    mpi_stacks 3000 >new.folded
    for name in ucp_worker_progress '^PMPI_Waitall$' pmpi_waitall_; do
        printf '[%s]\nmax-share = 50%%\n' "$name" >rules.ini
        run -0 profkit check --baseline base.folded base.folded --rules rules.ini
        says "runtimes are not folded"
    done
    # 3000 of 3070 samples.
    printf '[ucp_]\nmax-share = 50%%\noptional = true\n' >rules.ini
    run -1 profkit check --baseline new.folded new.folded --rules rules.ini
    says 97.7
    run -1 profkit check --baseline base.folded new.folded --routine-list step,ucp_worker_progress
    says "Regression: ucp_worker_progress"
    printf '[^MPI_Waitall$]\nmax-share = 50%%\n' >rules.ini
    run -1 profkit check --baseline new.folded new.folded --rules rules.ini
    never_says "not folded"
}

@test "a body answers to its name as recorded" {
    printf '%s\n' 'main;GOMP_parallel;mesh::solve(int)._omp_fn.0 90' 'main 10' >stacks.folded
    printf '%s\n' '[solve\(int\)\._omp_fn\.0$]' 'max-share = 50%' >rules.ini
    run -1 profkit check --baseline stacks.folded stacks.folded --rules rules.ini
    never_says "not folded"
    profkit import stacks.folded
    holds '.history[0].value == 90' history 'mesh::solve(int)._omp_fn.0' --runtimes fold
}

@test "asking for a folded routine says how to see it" {
    mpi_stacks 30 >stacks.folded
    profkit import stacks.folded
    for command in 'report --match' 'report --focus' 'report --routine-list' 'diff latest latest --match'; do
        # shellcheck disable=SC2086 # several words
        run -0 profkit $command ucp_worker_progress
        says "--runtimes show"
    done
    run -3 profkit history ucp_worker_progress
    says "--runtimes show"
    run -0 profkit report --match Waitall
    never_says "--runtimes show"
}

@test "a run that was stored without its libraries does not differ from the same samples with them" {
    needs sqlite3
    for second in $(seq 200); do
        printf 'app 7 %s.0: 10000000 cpu-clock:\n' "$second"
        printf '\t%s\n' '30 _int_malloc+0x1 (/lib/libc.so.6)' '20 malloc+0x1 (/lib/libc.so.6)' '10 main+0x1 (/bin/app)'
        echo
    done >perf.txt
    profkit import perf.txt --name old
    # As version 1 stored it: no RUN_KNOWS_LIBRARIES, and no ROUTINE_STANDARD_LIBRARY.
    sqlite3 profkit.db 'UPDATE stored_run SET flags = flags & ~8192; UPDATE stored_routine SET flags = flags & ~128'
    profkit import perf.txt --name new
    selves 'malloc=2' new "${FOLD[@]}"
    for runs in 'old new' 'new old'; do
        # shellcheck disable=SC2086 # two words
        run -0 profkit diff $runs
        says "No figure differs"
    done
    run -0 profkit check --baseline old new
    holds '[.history[].value] == [2, 2]' history _int_malloc --runtimes fold
}

@test "a wrapper of an MPI call is the call, even where its source is known" {
    skip_under_sanitizers
    needs gcc
    cat >ring.c <<'END'
#define SPIN for (volatile int i = 0; i < 100000000; i++)
void PMPI_Init_thread(void) { SPIN; }
void MPI_Init_thread(void) { PMPI_Init_thread(); }
void mpi_send_halo(void) { SPIN; }
int main(void) { MPI_Init_thread(); mpi_send_halo(); }
END
    gcc -g ring.c -o ring
    profkit record -- ./ring
    holds '[.call_trace[].path | select(test("mpi"; "i"))] | sort == ["/main/MPI_Init_thread", "/main/mpi_send_halo"]' \
        report ring_s_* "${FOLD[@]}" --call-trace forward
}

@test "the C library's inner names give way to those that programs call" {
    printf 'app 7 1.0: 10000000 cpu-clock:\n\t%s (/lib/libc.so.6)\n\t10 main+0x1 (/bin/app)\n\n' \
        '30 ____strtod_l_internal+0x1' '40 __memcmp_avx2_movbe+0x1' >perf.txt
    selves 'memcmp=0.01 strtod=0.01' perf.txt "${FOLD[@]}"
}

@test "a body loses its file before its name or line is cut" {
    echo 'main;hourglass_control [omp hourglass_control_for_elements.c:1009] 9' >stacks.folded
    COLUMNS=64 run -0 profkit report stacks.folded --truncate
    says " hourglass_control [omp:1009]"
}
