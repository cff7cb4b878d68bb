#!/usr/bin/env bats
# A sample or a hook may interrupt the holder of any lock, and so must take none.
# LOCKING_LIBGCC may name a folder with a libgcc_s.so.1 that really locks, such as conda-forge's.
load mpi

# Most of these need no MPI.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

setup_file() {
    cc -shared -fPIC "$TESTDATA/record/locking_unwinder.c" -o "$PROGRAMS/locking.so"
    cc -g -shared -fPIC "$TESTDATA/record/plugin.c" -o "$PROGRAMS/plugin.so"
}

# ends COMMAND...: the command succeeds with an unwinder that locks.
ends() {
    local unwinder=LD_PRELOAD=$PROGRAMS/locking.so
    [[ -z ${LOCKING_LIBGCC-} ]] || unwinder=LD_LIBRARY_PATH=$LOCKING_LIBGCC
    timeout -s KILL 60 env ASAN_OPTIONS=verify_asan_link_order=0 "$unwinder" "$@"
}

@test "threads that throw, load libraries and list them are sampled, with their callers" {
    needs g++
    g++ -O1 -g -pthread "$TESTDATA/record/locks.cpp" -ldl -o locks
    ends "$PROFKIT" record --rate 5000 ./locks "$PROGRAMS/plugin.so"
    shows 'row("thrower()").total > 0.01 and row("keep_loading(char const*)").total > 0' --item all
}

@test "an instrumented handler may interrupt them too" {
    needs g++
    instrumented g++ locks -pthread "$TESTDATA/record/locks.cpp" -ldl
    ends "$PROFKIT" record --method interval "$PROGRAMS/locks" "$PROGRAMS/plugin.so"
    shows 'row("thrower()").calls > 0 and any(.routines[]; .name | contains("wander<1>"))' --item all
}

@test "a sample may interrupt the search for a Fortran program's MPI call" {
    needs mpifort.mpich
    mpifort.mpich -O1 -g "$TESTDATA/record/ring.f90" -o ring
    ends "$PROFKIT" record --rate 5000 ./ring
    shows '[.comm_statements[] | select(.type != "wait") | [.line, .call]] | unique ==
           [[12, "MPI_Irecv"], [13, "MPI_Isend"], [14, "MPI_Waitall"]]' --comm-statements
}

@test "the recorder calls nothing that locks, allocates or is a cancellation point, except as it starts" {
    nm -u "$LIBRARIES"/libprofkit*.so >everything
    grep -q sigprocmask everything || grep -q syscall everything
    run -1 grep _Unwind_ everything
    # These three hold what runs at the start, at pthread_create and at MPI_Abort.
    for object in "$LIBRARIES"/lib/record/*.o; do
        [[ $object =~ /(settings|identity|new_threads)\.o$ ]] || nm -u "$object"
    done >reachable
    grep -qw mmap reachable
    run -1 grep -E ' U (__)?(malloc|calloc|realloc|free|strerror|dladdr1?|getenv|timer_create|pthread_mutex_lock|v?s?n?f?printf|fputs|open|read|write|close)(_chk|64)?$' reachable
}
