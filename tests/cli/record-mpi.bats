#!/usr/bin/env bats
# Recording MPI programs. Ranks spin while they wait, so these stay tiny and assert only planted delays.
load record

setup() {
    [[ -f $LIBRARIES/libprofkit-mpi.so ]] || skip "built without MPI"
    needs mpirun.mpich
    cd "$BATS_TEST_TMPDIR" || return
}

needs_fortran() {
    [[ -f $LIBRARIES/include/profkit.mod ]] || skip "built without Fortran"
    needs mpifort.mpich
}

# launch RANKS PROGRAM ARGUMENT...
launch() {
    mpirun.mpich -n "$1" "$PROFKIT" record --method "${METHOD:-interval}" -- "$PROGRAMS/$2" "${@:3}" </dev/null
}

messages() {
    [[ -f $PROGRAMS/messages ]] || instrumented mpicc.mpich messages "$TESTDATA/record/messages.c"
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

@test "LU in C, on 4 ranks and then on 2 in the same folder" {
    instrumented mpicc.mpich lu "$TESTDATA/lu/lu.c"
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

@test "LU in Fortran" {
    needs_fortran
    instrumented mpifort.mpich lu "$TESTDATA/lu/lu.f90"
    for ranks in 2 4; do
        run -0 launch $ranks lu
        says "determinant 2^161.000000"
        check_lu $ranks
    done
}

@test "every way of sending is counted once, between world ranks" {
    messages
    launch 3 messages
    # shellcheck disable=SC2016 # jq's variables
    local rows='def rows($type): [.comm_peers[] | select(.type == $type and .count > 0) | [.peer, .remote_peer, .count, .bytes]] | sort;'
    shows "$rows"'rows("send") == [[0, 1, 10, 1023], [1, 2, 10, 1023], [2, 0, 10, 1023]] and
           rows("receive") == [[0, 2, 10, 1023], [1, 0, 10, 1023], [2, 1, 10, 1023]] and
           rows("broadcast_receive") == [[0, 2, 1, 100], [1, 2, 1, 100]] and
           rows("gather") == [[1, null, 1, 8]] and rows("gather_send") == [[0, 1, 1, 4], [2, 1, 1, 4]] and
           rows("alltoall") == [range(3) | [., null, 1, 10]]' --comm-peers
    shows '.comm_peers[] | select(.type == "receive" and .peer == 1 and .remote_peer == 0) | .idle > 0.15' --comm-peers
    shows '[.comm_variables[] | select(.send_var == "halo" or .recv_var == "halo" or .recv_var == "sum") | .bytes] | sort ==
           [4, 128, 128]' --comm-variables
}

@test "sampling counts messages too, in a program that knows nothing of the recorder" {
    cat >ring.c <<'END'
#include <mpi.h>
int main(void) { int n = 0; MPI_Init(0, 0); MPI_Bcast(&n, 1, MPI_INT, 1, MPI_COMM_WORLD); return MPI_Finalize(); }
END
    mpicc.mpich ring.c -o "$PROGRAMS/ring"
    METHOD=sampling launch 2 ring
    [[ -f ring_s_0.out && -f ring_s_1.out ]]
    shows '[.comm_peers[] | select(.bytes > 0) | [.peer, .type, .bytes]] | sort == [[0, "broadcast_receive", 4], [1, "broadcast", 4]]' \
        --comm-peers
}

@test "all three Fortran bindings are seen, at the program's own lines" {
    needs_fortran
    for binding in 77 90 2008; do
        instrumented mpifort.mpich bindings -DBINDING=$binding "$TESTDATA/record/bindings.F90"
        launch 2 bindings
        shows '[.comm_peers[] | select(.bytes > 0) | [.peer, .type, .remote_peer, .count, .bytes]] | sort ==
               [[0, "receive", 1, 1, 40], [0, "send", 1, 1, 40], [1, "receive", 0, 1, 40], [1, "send", 0, 1, 40]]' --comm-peers
        shows '[.comm_statements[] | select(.type != "wait") | [.line, .call]] | unique ==
               [[28, "MPI_Irecv"], [29, "MPI_Isend"], [30, "MPI_Waitall"], [31, "MPI_Barrier"]]' --comm-statements
        shows '[.comm_variables[] | .send_var // .recv_var] | sort == ["inbox", "outbox"]' --comm-variables
    done
}

@test "MPI_Abort leaves every rank's file, marked partial" {
    messages
    run -5 launch 3 messages abort
    [[ $(grep -l '^partial MPI_Abort' messages_i_*.out | wc -l) == 3 ]]
    shows '.run.peers == 3 and row("main").calls == 1'
}

@test "a job ended by SIGTERM leaves every rank's file, marked partial" {
    messages
    mpirun.mpich -n 3 "$PROFKIT" record --method interval -- "$PROGRAMS/messages" hang </dev/null >log 3>&- &
    until [[ -f hanging ]] || ! kill -0 $!; do sleep 0.1; done
    kill -TERM $!
    wait $! || true
    [[ $(grep -l '^partial SIGTERM' messages_i_*.out | wc -l) == 3 ]]
}

@test "a program of another MPI runs without the wrappers" {
    mpicc.mpich -show | grep -q mpich || skip "the stand-in below imitates Open MPI"
    echo 'int ompi_mpi_comm_world; int main(int argc, char **argv) { return argc; }' |
        cc -x c -rdynamic -finstrument-functions - -o other
    run -3 profkit record --mpi --method interval ./other a b
    says "another MPI"
    shows 'row("main").calls == 1'
}

@test "a failed call reaches the error handler once, and what did arrive is counted" {
    instrumented mpicc.mpich errors "$TESTDATA/record/errors.c"
    launch 1 errors
    shows '[.comm_peers[] | select(.type == "receive" and .count > 0) | [.count, .bytes]] == [[1, 3]]' --comm-peers
}

@test "without instrumentation, the rank that others wait for is still the slow one" {
    cat >late.c <<'END'
#include <mpi.h>
#include <unistd.h>
int main(void) { int rank; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank); usleep(300000 * rank);
                 MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }
END
    mpicc.mpich late.c -o "$PROGRAMS/late"
    launch 2 late
    shows '.process_summary[] | select(.name == "compute time") | .max_peer == 1 and .max >= 0.29' --process-summary
    shows 'row("(outside events)") | .max_peer == 1 and .max >= 0.29'
}
