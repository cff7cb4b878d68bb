# shellcheck shell=bash
# A small MPI job in the raw format, with figures that can be added up by eye.

# solver_files FOLDER EXTRA: three ranks. On rank r, solve takes 2 + r + EXTRA seconds and the reduction 2 - r.
solver_files() {
    local rank s=000000000
    mkdir -p "$1"
    for rank in 0 1 2; do
        cat >"$1/solver_i_$rank.out" <<EOF
profkit-raw 1
program solver
method interval
rank $rank
ranks 3
host node$((rank / 2))
stat peak_memory $((1000 * (rank + 1)))
path id=1 name=main calls=1 self=1$s
path id=2 parent=1 name=solve file=solver.c line=10 calls=10 self=$((2 + rank + $2))$s
path id=3 parent=2 name=halo file=solver.c line=20 calls=1000000 self=500000000
path id=4 parent=3 name=MPI_Send event=send file=halo.c line=7 calls=100 self=250000000
path id=5 parent=1 name=MPI_Allreduce event=allreduce file=solver.c line=12 calls=10 self=$((2 - rank))$s
path id=6 parent=1 name=halo file=solver.c line=11 calls=5 self=250000000
comm event=send name=MPI_Send remote=$(((rank + 1) % 3)) routine=halo file=halo.c line=7 send_var=edge \
calls=100 count=100 bytes=$((8000 * (rank + 1))) active=250000000 idle=0
end
EOF
    done
}

# solver_store: runs 1 "before" and 2 "after", in which solve is 3 s slower on every rank.
solver_store() {
    solver_files old 0
    solver_files new 3
    profkit import old --name before --tag commit=a1 >/dev/null
    profkit import new --name after --tag commit=b2 >/dev/null
    rm -r old new
}
