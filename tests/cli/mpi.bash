# shellcheck shell=bash
# Shared by the tests that record MPI programs. mpicc and mpirun are whichever MPI was installed last, so each is
# called by its full name.
load record

export SOURCES=$TESTDATA/record/mpi

# Shared memory and loopback only. Open MPI must also be let run as root, and on more ranks than cores.
export HYDRA_IFACE=lo UCX_TLS=self,sm
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm,pt2pt OMPI_MCA_plm=isolated
export OMPI_MCA_oob_tcp_if_include=lo PMIX_MCA_ptl_tcp_if_include=lo OMPI_MCA_ess_singleton_isolated=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
export HWLOC_COMPONENTS=-opencl,-gl,-pci

setup() {
    local mpi
    for mpi in mpich openmpi; do
        needs "mpicc.$mpi" "mpirun.$mpi"
        [[ -f $LIBRARIES/libprofkit-mpi-$mpi.so ]] || not_installed "$mpi, when profkit was built"
    done
    cd "$BATS_TEST_TMPDIR" || return
}

needs_fortran() {
    needs gfortran
    [[ -f $LIBRARIES/include/profkit.mod ]] || not_installed "gfortran, when profkit was built"
}

# use_mpi mpich|openmpi: the functions below mean that MPI, and the test goes on in a folder of its own.
use_mpi() {
    echo "under $1"
    MPI=$1
    PROGRAMS=$BATS_FILE_TMPDIR/$1
    mkdir -p "$PROGRAMS" "$BATS_TEST_TMPDIR/$1"
    cd "$BATS_TEST_TMPDIR/$1" || return
}

# under_each_mpi FUNCTION
under_each_mpi() {
    use_mpi mpich
    "$1"
    use_mpi openmpi
    "$1"
}

mpi_cc() {
    "mpicc.$MPI" "$@"
}

# Debian's mpifort.openmpi links the libmpi.so of the default MPI, unless it is shown its own.
mpi_fc() {
    local own=()
    [[ $MPI != openmpi ]] || own=("-L$(mpicc.openmpi -showme:libdirs)")
    "mpifort.$MPI" "${own[@]}" "$@"
}

# mpi_run RANKS COMMAND...
mpi_run() {
    "mpirun.$MPI" -n "$@" </dev/null
}

# launch RANKS PROGRAM ARGUMENT...
launch() {
    mpi_run "$1" "$PROFKIT" record --method "${METHOD:-interval}" -- "$PROGRAMS/$2" "${@:3}"
}

# moves FILTER: `shows` for --comm-peers. rows("send") is that type's [peer, remote peer, count, bytes], sorted.
moves() {
    # shellcheck disable=SC2016 # jq's variables
    shows 'def rows($type): [.comm_peers[] | select(.type == $type and .count > 0) | [.peer, .remote_peer, .count, .bytes]] | sort;
          '"$1" --comm-peers
}
