#!/usr/bin/env bats
# What is recorded of MPI programs, under MPICH and under Open MPI. Ranks spin while they wait, so these stay tiny and
# assert only planted delays.
load mpi

messages() {
    [[ -f $PROGRAMS/messages ]] || instrumented mpi_cc messages "$SOURCES/messages.c"
}

# The figures follow from the source: N = 32, so 31 steps broadcast 31 + 30 + ... + 1 = 496 doubles.
check_lu() {
    local ranks=$1 columns=$((32 / $1))
    shows ".run.peers == $ranks and ([.routines[] | select(.name | test(\"update|share_pivot\")) | .calls] == [31, 31])"
    shows '.loops | map([.name, .calls, .iterations]) == [["steps", 1, 31]]' --loops
    shows "[.comm_peers[] | select(.type == \"send\") | [.peer, .remote_peer, .count, .bytes]] | sort ==
           [range(1; $ranks) | [., 0, $columns, $columns * 256]]" --comm-peers
    shows "[.comm_peers[] | select(.type == \"receive\") | [.peer, .remote_peer, .count, .bytes]] | sort ==
           [range(1; $ranks) | [0, ., $columns, $columns * 256]]" --comm-peers
    # shellcheck disable=SC2016 # jq's variables
    shows '.comm_peers as $rows | [$rows[] | select(.type == "broadcast")] as $roots |
           ($roots | map(.count) | add) == 31 and ($roots | map(.bytes) | add) == 496 * 8 and
           all($rows[] | select(.type == "broadcast_receive"); . as $row |
               any($roots[]; .peer == $row.remote_peer and .bytes == $row.bytes and .count == $row.count))' --comm-peers
    shows '.process_summary[] | select(.name == "compute time") | .max_peer == 1 and .max >= 0.31' --process-summary
    shows '.routines[] | select(.name | test("dawdle")) | .max_peer == 1 and .calls_sum == 31'
    shows '.comm_variables[] | select(.type == "send") | (.send_var | endswith("matrix")) and .bytes == '$(((32 - columns) * 256)) \
        --comm-variables --statistics sum
    shows '.comm_statements[] | select(.type == "broadcast") | (.routine | test("share_pivot")) and (.source | test("MPI_Bcast"))' \
        --comm-statements
}

lu_in_c() {
    instrumented mpi_cc lu "$TESTDATA/lu/lu.c"
    run -0 launch 4 lu
    says "determinant 2^161.000000"
    check_lu 4
    launch 2 lu
    run -0 profkit import lu_i_*.out
    says lu_i_2.out
    check_lu 2
    run -0 profkit report --all
    says "peer 1"
}

@test "LU in C, on 4 ranks and then on 2 in the same folder" {
    under_each_mpi lu_in_c
}

lu_in_fortran() {
    instrumented mpi_fc lu "$TESTDATA/lu/lu.f90"
    for ranks in 2 4; do
        run -0 launch $ranks lu
        says "determinant 2^161.000000"
        check_lu $ranks
    done
}

@test "LU in Fortran" {
    needs_fortran
    under_each_mpi lu_in_fortran
}

ways_of_sending() {
    messages
    launch 3 messages
    moves 'rows("send") == [[0, 1, 10, 1023], [1, 2, 10, 1023], [2, 0, 10, 1023]] and
           rows("receive") == [[0, 2, 10, 1023], [1, 0, 10, 1023], [2, 1, 10, 1023]] and
           rows("broadcast_receive") == [[0, 2, 1, 100], [1, 2, 1, 100]] and
           rows("gather") == [[1, null, 1, 8]] and rows("gather_send") == [[0, 1, 1, 4], [2, 1, 1, 4]] and
           rows("alltoall") == [range(3) | [., null, 1, 10]]'
    moves '.comm_peers[] | select(.type == "receive" and .peer == 1 and .remote_peer == 0) | .idle > 0.15'
    shows '[.comm_variables[] | select(.send_var == "halo" or .recv_var == "halo" or .recv_var == "sum") | .bytes] | sort ==
           [4, 128, 128]' --comm-variables
}

@test "every way of sending is counted once, between world ranks" {
    under_each_mpi ways_of_sending
}

beyond_messages() {
    mpi_cc -g "$SOURCES/beyond.c" -o "$PROGRAMS/beyond"
    launch 3 beyond
    moves 'rows("receive") == [[0, 1, 1, 1], [0, 2, 1, 2]] and
           rows("one_sided_put") == [[0, 2, 1, 16]] and rows("one_sided_get") == [[0, 2, 1, 32]] and
           rows("one_sided_accumulate") == [[0, 2, 2, 68]] and
           rows("neighbor") == [[0, null, 2, 110], [1, null, 2, 120], [2, null, 2, 110]] and
           rows("alltoall") == [[0, null, 1, 12], [1, null, 1, 9], [2, null, 1, 5]] and
           rows("broadcast_receive") == [[0, 1, 2, 14], [2, 1, 2, 14]] and
           ([.comm_peers[].type] | unique | length) == 10'
    shows '.comm_statements[] | select(.call == "MPI_Win_allocate") | .idle > 0.15' --comm-statements --peer-ids 0
    shows '.process_summary[] | select(.name == "compute time") | .max_peer == 1 and .max >= 0.29' --process-summary
    shows '[.comm_peers[].type] | unique == ["one_sided_accumulate", "one_sided_get", "one_sided_put"]' \
        --comm-peers --event-list one_sided
}

@test "matched, one-sided, neighbourhood and persistent calls are MPI's time, with their peers and bytes" {
    under_each_mpi beyond_messages
}

files() {
    instrumented mpi_cc files "$SOURCES/files.c"
    launch 2 files
    moves 'rows("file_write") == [range(2) | [., null, 4, 107]] and rows("file_read") == [range(2) | [., null, 4, 120]] and
           ([.comm_peers[].type] | unique) == ["file", "file_read", "file_write", "wait"]'
    shows '[.comm_statements[] | select(.type == "wait") | .call] | unique == ["MPI_Finalize", "MPI_Init"]' --comm-statements
    shows '[.comm_statements[] | select(.routine == "checkpoint" and .count > 0) | [.call, .bytes]] | sort ==
           [["MPI_File_close", 0], ["MPI_File_iwrite_at", 2], ["MPI_File_open", 0], ["MPI_File_set_view", 0],
            ["MPI_File_write", 1], ["MPI_File_write_all_begin", 4], ["MPI_File_write_at_all", 100]]' --comm-statements
    shows 'stat("file_write bytes") == 107 and stat("file_read bytes") == 120 and stat("file time") > 0.15 and
           stat("messages") == 0 and stat("message bytes") == 0' --process-summary --peer-ids 0
    shows '.process_summary[] | select(.name == "compute time") | .max_peer == 1 and .max >= 0.29' --process-summary
}

@test "calls on files have rows and bytes of their own, and what MPI calls inside them has none" {
    under_each_mpi files
    # Open MPI's other implementation of files is MPICH's, as a component.
    rm state.dat
    OMPI_MCA_io=^ompio files
}

# Debian's Open MPI is older than sessions.
@test "remote peers are world ranks under MPI_Session_init" {
    use_mpi mpich
    mpi_cc -g "$SOURCES/sessions.c" -o "$PROGRAMS/sessions"
    launch 2 sessions
    moves 'rows("send") == [[1, 0, 1, 4]] and rows("receive") == [[0, 1, 1, 4]] and rows("broadcast_receive") == [[1, 0, 1, 8]]'
}

sampled() {
    mpi_cc -DPROGRAM "$SOURCES/plugin.c" -o "$PROGRAMS/plain"
    METHOD=sampling launch 2 plain
    [[ -f plain_s_0.out && -f plain_s_1.out ]]
    moves 'rows("send") == [[0, 1, 1, 4]] and rows("receive") == [[1, 0, 1, 4]]'
}

@test "sampling counts messages too, in a program that knows nothing of the recorder" {
    under_each_mpi sampled
}

@test "in a sampled run, time in calls is a share of the elapsed time" {
    cat >app_s_0.out <<'END'
profkit-raw 1
method sampling
period 1000000
stat elapsed_time 1000000000
path id=1 name=main samples=100
comm event=barrier name=MPI_Barrier routine=main calls=1 count=1 bytes=0 active=0 idle=800000000
end
END
    moves '.comm_peers[0] | (.percent | near(80; 0.01)) and (.idle_percent | near(80; 0.01))'
    run -0 profkit report app_s_0.out --comm-statements
    says "of the elapsed time"
}

bindings() {
    for binding in 77 90 2008; do
        instrumented mpi_fc bindings -DBINDING=$binding "$SOURCES/bindings.F90"
        launch 2 bindings
        moves 'rows("send") == [[0, 1, 1, 40], [1, 0, 1, 40]] and rows("receive") == rows("send")'
        shows '[.comm_statements[] | select(.type != "wait") | [.line, .call]] | unique ==
               [[28, "MPI_Irecv"], [29, "MPI_Isend"], [30, "MPI_Waitall"], [31, "MPI_Barrier"]]' --comm-statements
        shows '[.comm_variables[] | .send_var // .recv_var] | sort == ["inbox", "outbox"]' --comm-variables
    done
}

@test "all three Fortran bindings are seen once, at the program's own lines" {
    needs_fortran
    under_each_mpi bindings
}

aborted() {
    messages
    run -5 launch 3 messages abort
    [[ $(grep -l '^partial MPI_Abort' messages_i_*.out | wc -l) == 3 ]]
    shows '.run.peers == 3 and row("main").calls == 1'
}

@test "MPI_Abort leaves every rank's file, marked partial" {
    under_each_mpi aborted
}

terminated() {
    messages
    "mpirun.$MPI" -n 3 "$PROFKIT" record --method interval -- "$PROGRAMS/messages" hang </dev/null >log 3>&- &
    until [[ -f hanging ]] || ! kill -0 $!; do sleep 0.1; done
    kill -TERM $!
    wait $! || true
    [[ $(grep -l '^partial SIGTERM' messages_i_*.out | wc -l) == 3 ]]
}

@test "a job ended by SIGTERM leaves every rank's file, marked partial" {
    under_each_mpi terminated
}

failed_calls() {
    instrumented mpi_cc errors "$SOURCES/errors.c"
    launch 2 errors
    moves 'rows("receive") == [[0, 1, 1, 3]]'
}

@test "a failed call reaches the error handler once, and what did arrive is counted" {
    under_each_mpi failed_calls
}

late_rank() {
    cat >late.c <<'END'
#include <mpi.h>
#include <unistd.h>
int main(void) { int rank; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank); usleep(300000 * rank);
                 MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }
END
    mpi_cc late.c -o "$PROGRAMS/late"
    launch 2 late
    shows '.process_summary[] | select(.name == "compute time") | .max_peer == 1 and .max >= 0.29' --process-summary
    shows 'row("(outside events)") | .max_peer == 1 and .max >= 0.29'
}

@test "without instrumentation, the rank that others wait for is still the slow one" {
    under_each_mpi late_rank
}
