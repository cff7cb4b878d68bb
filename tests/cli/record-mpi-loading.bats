#!/usr/bin/env bats
# However a program comes by its MPI, it keeps that MPI, and gets the wrapper for it or none.
load mpi

ONE_MESSAGE='rows("send") == [[0, 1, 1, 4]] and rows("receive") == [[1, 0, 1, 4]]'

plugin() {
    [[ -f $PROGRAMS/host ]] && return
    mpi_cc -O2 -g -shared -fPIC "$SOURCES/plugin.c" -o "$PROGRAMS/plugin.so"
    cc "$SOURCES/host.c" -ldl -o "$PROGRAMS/host"
}

opened() {
    plugin
    for scope in global local; do
        run -0 launch 2 host $scope "$PROGRAMS/plugin.so"
        never_says warning
        moves "$ONE_MESSAGE"
        shows '[.comm_statements[].call] | unique == ["MPI_Finalize", "MPI_Init", "MPI_Irecv", "MPI_Send", "MPI_Wait"]' \
            --comm-statements
        rm ./*.out
    done
}

@test "an MPI that is loaded by dlopen is recorded, whether global or local" {
    under_each_mpi opened
}

@test "mpi4py is recorded" {
    [[ -d /usr/lib/python3/dist-packages/mpi4py ]] || not_installed python3-mpi4py
    use_mpi openmpi
    mpi_run 2 "$PROFKIT" record -- /usr/bin/python3 -c '
from mpi4py.MPI import COMM_WORLD as world
world.Send(b"four", 1) if world.rank == 0 else world.Recv(bytearray(9))'
    moves "$ONE_MESSAGE"
}

@test "of two MPIs in one process, each gets its own calls, and the first is recorded" {
    under_each_mpi plugin
    # Without optimisation, no call seems to come from the host.
    mpi_cc -shared -fPIC "$SOURCES/plugin.c" -o second.so
    run -0 profkit record --mpi -- "$PROGRAMS/host" local "$PROGRAMS/../mpich/plugin.so" ./second.so
    says "ran ./second.so"
    says "has used another MPI before"
    moves 'rows("send") == [[0, 0, 1, 4]]'
}

as_needed() {
    mpi_fc -Wl,--as-needed "$SOURCES/version.f90" -o "$PROGRAMS/version"
    same <(mpi_run 1 "$PROGRAMS/version") <(launch 1 version)
    moves 'rows("allreduce") == [[0, null, 1, 4]]'
}

@test "a program that needs its MPI only through the Fortran binding runs on that MPI" {
    needs_fortran
    under_each_mpi as_needed
}

asked() {
    mpi_cc -Wl,--no-as-needed "$SOURCES/asks.c" -ldl -o "$PROGRAMS/asks"
    same <(mpi_run 1 "$PROGRAMS/asks") <(launch 1 asks)
    shows '[.comm_statements[].call] | sort == ["MPI_Finalize", "MPI_Init"]' --comm-statements
}

@test "dlsym and the list of libraries show the MPI that the program has, or none" {
    cc "$SOURCES/asks.c" -ldl -o asks
    run -0 profkit record --mpi ./asks
    [[ $output == "$(./asks)" ]]
    never_says found
    under_each_mpi asked
}

@test "a weak reference to MPI, where there is none, gets an error and a warning" {
    echo '__attribute__((weak)) int MPI_Init(int *, char ***); int main(void) { return MPI_Init && MPI_Init(0, 0) == 0; }' |
        cc -x c - -o weak
    run -0 profkit record --mpi ./weak
    says "--no-mpi"
}

@test "with no wrapper for its MPI, a job runs and is told so once" {
    use_mpi openmpi
    plugin
    mkdir only-mpich
    cp "$PROFKIT" "$LIBRARIES"/libprofkit{,-mpi,-mpi-mpich}.so only-mpich
    PROFKIT=only-mpich/profkit METHOD=sampling run -0 launch 2 host local "$PROGRAMS/plugin.so"
    [[ $(grep -c '^ran ' <<<"$output") == 2 && $(grep -c 'built for another MPI' <<<"$output") == 1 ]]
    shows '.run.peers == 2'
}

@test "an MPI of neither family gets its calls untouched" {
    cat >serial.c <<'END'
int MPI_Init(int *argc, char ***argv) { return 0; }
int MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l)
{ return a == 1 && g == 7 && l == 1L << 40 ? 42 : 1; }
END
    cc -shared -fPIC serial.c -o libserial.so
    echo 'int main(void) { MPI_Init(0, 0); return MPI_Sendrecv(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L, 11L, 1L << 40); }' |
        cc -w -std=gnu89 -x c - -x none "$PWD/libserial.so" -o program
    run -42 profkit record --mpi ./program
    says "libserial.so are not recorded"
    says "another MPI"
}

linked() {
    local with=(-L"$LIBRARIES" "-Wl,--as-needed,-rpath,$LIBRARIES" -lprofkit-mpi)
    # It makes no call that the dispatcher lacks, so the linker might take MPI to be unneeded.
    echo 'int main(void) { int n = 0; MPI_Init(0, 0); MPI_Bcast(&n, 1, MPI_INT, 1, MPI_COMM_WORLD); return MPI_Finalize(); }' |
        mpi_cc -include mpi.h -x c - "${with[@]}" -o linked
    mpi_run 2 ./linked
    moves 'rows("broadcast_receive") == [[0, 1, 1, 4]]'
    rm ./*.out

    mpi_cc -DPROGRAM "$SOURCES/plugin.c" -o plain
    mpi_run 2 env LD_PRELOAD="$LIBRARIES/libprofkit-mpi.so" ./plain
    moves "$ONE_MESSAGE"
    rm ./*.out

    plugin
    mpi_cc -shared -fPIC "$SOURCES/plugin.c" "${with[@]}" -o linked.so
    launch 2 host local ./linked.so
    moves "$ONE_MESSAGE"
}

@test "libprofkit-mpi can be linked with a program or a plugin, or preloaded by hand" {
    under_each_mpi linked
}

with_tool() {
    mpi_cc -shared -fPIC "$SOURCES/tool.c" -o libtool.so
    mpi_cc -DPROGRAM "$SOURCES/plugin.c" "$PWD/libtool.so" -o "$PROGRAMS/with-tool"
    run -0 launch 2 with-tool
    says "the tool saw a send"
    never_says warning
    moves "$ONE_MESSAGE"

    mpi_cc -shared -fPIC -DBOTH_NAMES "$SOURCES/tool.c" -ldl -o libtool.so
    run -0 launch 2 with-tool
    says "the tool saw a send"
    says "name it in LD_PRELOAD"
    rm ./*.out
    # A sanitized profkit wants its own library to be loaded first.
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0
    run -0 mpi_run 2 env LD_PRELOAD="$PWD/libtool.so" "$PROFKIT" record "$PROGRAMS/with-tool"
    says "the tool saw a send"
    never_says warning
    moves "$ONE_MESSAGE"
}

@test "another PMPI tool keeps its calls, and they are recorded once" {
    under_each_mpi with_tool
}

@test "the build makes one wrapper for each interface, and MPICC's comes first" {
    plan() {
        env -u MAKEFLAGS make -C "$ROOT" -n V=1 BUILD="$PWD/unbuilt" "$@" recorder
    }
    run -0 plan MPICC="mpicc.openmpi -DNAMED"
    [[ $(grep -o -- '-o .*libprofkit-mpi.*' <<<"$output" | sed 's|.*/||' | LC_ALL=C sort | xargs) == \
        "libprofkit-mpi-mpich.so libprofkit-mpi-openmpi.so libprofkit-mpi.so" ]]
    [[ $(grep -c 'openmpi/point.o$' <<<"$output") == 1 ]]
    grep -q -- '-DNAMED.*openmpi/point.o$' <<<"$output"
    run -0 plan MPICC=
    never_says libprofkit-mpi
}
