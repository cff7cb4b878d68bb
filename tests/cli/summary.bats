#!/usr/bin/env bats
# report --summary: the split, the efficiencies and the findings.
load helpers
load mpi
load timers

VALUE='def value(name): .summary[] | select(.name == name).value; def near(x; by): (. - x | fabs) <= by;'

# ranks "SOLVE WAIT"...: a table of Vernier's timers for each rank, in seconds.
ranks() {
    local rank=0 times solve wait
    mkdir -p run
    for times; do
        read -r solve wait <<<"$times"
        vernier_table "$rank" $# solve@0 "$solve" "$solve" 1 MPI_Allreduce@0 "$wait" "$wait" 1 >"run/vernier-output-$rank"
        rank=$((rank + 1))
    done
}

@test "timers: the efficiencies follow from their definitions, and the slow rank is found" {
    ranks "4 6" "4 6" "8 2" "4 6"
    holds "$VALUE"'value("compute") == 5 and value("mpi") == 5 and value("mpi_collective") == 5 and
           value("load_balance") == 0.625 and value("communication_efficiency") == 0.8 and value("parallel_efficiency") == 0.5 and
           value("slowest_peer") == 2 and value("elapsed") == null and value("openmp_idle") == null and value("io") == null and
           [.advice[] | [.kind, .percent, .command]] == [["imbalance", 30, "profkit report run --imbalance"]]' report run --summary
    run -0 profkit report run --summary
    says "Elapsed time unknown"
    says "Unknown from this source: OpenMP idle, input and output."
    says "Parallel efficiency 50% = load balance 6"
    run -0 profkit report run
    says "computation 50%, MPI 50%"
}

@test "ranks that take turns at being slow are a finding, though their sums are even" {
    # Of 14 s, each rank waits 6 s. Against the average, relax loses 3 s, gather 1 s and pack 2 s.
    mkdir run
    vernier_table 0 2 relax@0 7 7 1 gather@0 1 1 1 MPI_Barrier@0 6 6 2 >run/vernier-output-0
    vernier_table 1 2 relax@0 1 1 1 gather@0 3 3 1 pack@0 4 4 1 MPI_Barrier@0 6 6 2 >run/vernier-output-1
    holds "$VALUE"'value("load_balance") == 1 and (.advice | length == 1) and
           (.advice[0] | .kind == "routine_imbalance" and (.percent | near(600 / 14; 0.01)) and (.text | endswith("relax.")))' \
        report run --summary
}

@test "the header has the split even if MPI's part rounds to nothing" {
    ranks "9.99 0.01" "9.99 0.01"
    run -0 profkit report run
    says "computation 100%; see --summary"
}

@test "a healthy run has no findings" {
    ranks "9.8 0.2" "9.7 0.3"
    holds "$VALUE"'.advice == [] and value("slowest_peer") == null' report run --summary
    run -0 profkit report run --summary
    never_says Findings
}

@test "every kind of source has a summary" {
    holds "$VALUE"'value("compute") == 1187 and value("elapsed") == null' report "$TESTDATA/texts/callgrind.out.solver" --summary
    holds "$VALUE"'value("compute") == 0.36 and value("mpi") == null' report "$TESTDATA/gmon/cross/s390x/gmon.out" --summary
    printf '%s\n' SF:a.c DA:1,7 end_of_record >counts.info
    holds "$VALUE"'value("compute") == null and .statements[0].count == 7' report counts.info --summary
}

@test "sampled ranks: the parts add up to the elapsed time, on one clock" {
    skip_under_sanitizers
    use_mpi mpich
    mpi_cc -O1 -g -DWITH_MPI "$TESTDATA/record/regions.c" -o "$PROGRAMS/regions"
    METHOD=sampling launch 2 regions
    # Each rank computes for 0.6 s. What MPI does inside has no rows; a sample may still fall in a library's exit handler.
    holds "$VALUE"'(value("compute") | near(0.6; 0.08)) and value("load_balance") > 0.9 and value("mpi_collective") > 0.25 and
           (value("whole") - value("elapsed") | near(0; 1e-6)) and
           ([value("compute", "mpi", "openmp_idle", "openmp_overhead", "io", "profiler", "off_cpu", "unseen")] | add) - value("whole") < 1e-6 and
           any(.routines[]; .name == "MPI_Barrier") and all(.routines[]; .self < 0.03 or (.name | test("no symbol|^uc[pst]_") | not))' \
        report regions_s_* --summary
}

@test "serial time in a threaded program is a finding, whose command runs" {
    skip_under_sanitizers
    needs gcc
    gcc -O1 -g -fopenmp "$TESTDATA/record/regions.c" -o regions
    OMP_WAIT_POLICY=passive profkit record -- ./regions
    profkit import regions_s_* --store 'my store.db'
    profkit report --store 'my store.db' --summary --format json >summary.json
    is_true 'any(.advice[]; .kind == "serial" and (.text | contains("gather"))) and any(.advice[]; .kind == "thread_imbalance")' <summary.json
    eval "$(jq -r '.advice[0].command' summary.json)"
}

@test "timing tiny routines is a finding, with a flag that does exclude them" {
    skip_under_sanitizers
    needs gcc
    echo 'int tiny(int x) { return x + 1; } int main(void) { int s = 0; while (s < 3000000) s = tiny(s); }' >tiny.c
    gcc -g -finstrument-functions tiny.c -o tiny
    profkit record --method interval -- ./tiny
    local flag
    flag=$(profkit report tiny_i_* --summary --format json | jq -r '.advice[] | select(.kind == "profiler").text | sub(".*Build with "; "")')
    rm tiny_i_*
    gcc -g -finstrument-functions "$flag" tiny.c -o tiny
    profkit record --method interval -- ./tiny
    holds '[.routines[].name] == ["main"]' report tiny_i_*
}

@test "many tiny messages are a finding" {
    skip_under_sanitizers
    use_mpi mpich
    cat >chatter.c <<'END'
#include <mpi.h>
int main(void)
{
    int rank, word = 0;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 500000; i++) {
        if (rank == 0)
            MPI_Send(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
}
END
    mpi_cc -g chatter.c -o "$PROGRAMS/chatter"
    METHOD=sampling launch 2 chatter
    holds 'any(.advice[]; .kind == "tiny_messages" and (.text | contains("of 4 bytes")))' report chatter_s_* --summary
}

@test "two stored runs are pointed to diff" {
    ranks "1 1"
    profkit import run --name a
    profkit import run --name b
    run -3 profkit report a b
    says "profkit diff a b"
}
