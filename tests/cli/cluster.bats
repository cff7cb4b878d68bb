#!/usr/bin/env bats
# What a user without root brings to a cluster: the static program, and a recorder built there.
load helpers
load timers
load mpi

setup_file() {
    [[ -z ${SANITIZE:-} ]] || return 0
    unset MAKEFLAGS MAKELEVEL MFLAGS
    local build=${BUILD:-$ROOT/build}
    export STATIC=$PROFKIT
    if readelf -l "$PROFKIT" | grep -q INTERP; then
        STATIC=$build/static/profkit
        make -s -C "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$build")" static
    fi
}

setup() {
    [[ -z ${SANITIZE:-} ]] || skip "the sanitizers cannot be linked statically"
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKEFLAGS MAKELEVEL MFLAGS BUILD LD_LIBRARY_PATH
    mkdir -p home/bin
    cp "$STATIC" home/bin/profkit
    cp "$TESTDATA/install/count.c" .
    export HOME=$PWD/home PROFKIT=$PWD/home/bin/profkit
}

# From here on profkit sees only the files in ./root: no library, locale, /proc, /tmp or /etc.
enter_empty_root() {
    unshare --map-root-user true || skip "user namespaces are not allowed here"
    cp "$PROFKIT" root
    printf '#!/bin/sh\nexec env -i LANG=en_US.UTF-8 %s --map-root-user --root=%q /profkit "$@"\n' \
        "$(command -v unshare)" "$PWD/root" >confined
    chmod +x confined
    PROFKIT=$PWD/confined
}

@test "in an empty root it imports gmon.out, reports, queries, draws and checks" {
    mkdir root
    cc -g -pg -o root/counted count.c
    (cd root && ./counted)
    enter_empty_root
    profkit import counted gmon.out
    holds 'row("step").calls == 1000 and (row("step").file | endswith("count.c"))' report
    [[ $(profkit sql --format csv "SELECT calls_sum FROM routines WHERE name REGEXP '^ste'") == *1000* ]]
    profkit report --format html -o page.html
    grep -q step root/page.html
    profkit runs | grep -q counted
    run -3 profkit import absent.out
    says 'No such file or directory'
}

@test "in an empty root it reads UTF-16 of either byte order, and gzip" {
    mkdir root
    vernier_table 0 1 'größe𝛑@0' 2.5 2.5 7 >plain
    { printf '\xff\xfe' && iconv -f UTF-8 -t UTF-16LE plain; } >root/little
    { printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE plain; } | gzip >root/big.gz
    enter_empty_root
    for file in little big.gz; do
        holds 'row("größe𝛑") | .self == 2.5 and .calls == 7' report "$file"
    done
}

@test "it says how to build the recorder, and finds one built with only a compiler" {
    cc -g -finstrument-functions -o timed count.c
    run -3 profkit record --method interval -- ./timed
    says 'make recorder install-recorder PREFIX=~/.local'

    # Asking for another library, or for a tool that only profkit itself needs, fails.
    mkdir lacking
    for tool in pkg-config protoc-c python3; do
        ln -s /bin/false "lacking/$tool"
    done
    # shellcheck disable=SC2088 # as the message has it
    PATH=$PWD/lacking:$PATH run -0 make -s -j2 -C "$ROOT" BUILD="$PWD/build" CFLAGS=-O0 MPICC= FC=absent \
        recorder install-recorder PREFIX='~/.local'
    says 'cannot record MPI'
    profkit record --method interval -- ./timed
    holds 'row("step").calls == 1000' report ./timed

    mv home/.local module
    rm timed_i*.out
    LD_LIBRARY_PATH=$PWD/module/lib profkit record --method interval -- ./timed
    holds 'row("step").calls == 1000' report ./timed
}

@test "the manual's batch job, with mpirun for srun" {
    needs mpicc.mpich mpirun.mpich
    mkdir -p home/.local/bin home/.local/lib
    mv home/bin/profkit home/.local/bin
    cp "$LIBRARIES"/libprofkit*.so home/.local/lib
    printf '#!/bin/sh\nexec mpirun.mpich -n 2 "$@"\n' >home/.local/bin/srun
    chmod +x home/.local/bin/srun
    mpicc.mpich -g -I"$LIBRARIES/include" "$TESTDATA/lu/lu.c" -lm -Lhome/.local/lib -lprofkit -o solver
    sed -n '/^#SBATCH/,/^```/p' "$ROOT/docs/clusters.md" | sed '$d; s/ input.nml//' >job
    SLURM_JOB_ID=7 run -0 sh -e job
    says 'elapsed'
    PROFKIT=home/.local/bin/profkit holds '.run.peers == 2' report --store solver-7.db
}

@test "the build names a library that is too old, and the manual states each minimum" {
    mkdir old
    printf 'Name: SQLite\nDescription: old\nVersion: 3.7.17\n' >old/sqlite3.pc
    PKG_CONFIG_PATH=$PWD/old run -2 make -s -C "$ROOT" BUILD="$PWD/build" "$PWD/build/profkit"
    says 'needs sqlite3 3.26 or later, and this is 3.7.17'

    read -ra minimums < <(sed -n 's/^MINIMUM_LIBRARIES := //p' "$ROOT/Makefile")
    ((${#minimums[@]} > 0))
    for library in "${minimums[@]}"; do
        grep -qF "| ${library%:*} | ${library#*:} |" "$ROOT/docs/clusters.md"
    done
}
