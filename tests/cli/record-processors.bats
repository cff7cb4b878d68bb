#!/usr/bin/env bats
# The recorder's core on other processors, cross-built and run under qemu-user.
load record

# cross COMPILER_PREFIX EMULATOR MAKE_ARGUMENT...: builds the recorder, and the programs for `emulate`.
cross() {
    needs "$1-gcc" "$2"
    EMULATOR=("$2" -L "/usr/$1")
    env -u MAKEFLAGS make -s -j2 -C "$ROOT" BUILD="$PWD/build" CC="$1-gcc" CFLAGS=-O1 WERROR=-Werror "${@:3}" \
        "$PWD/build/libprofkit.so"
    "$1-gcc" -O1 -g "$TESTDATA/record/tree.c" -o sampled
    "$1-gcc" -O1 -g -finstrument-functions "$TESTDATA/record/tree.c" -o timed
    "$1-gcc" -O2 -g -finstrument-functions -pthread "$TESTDATA/record/flow.c" -ldl -o flow
    "$1-gcc" -g -shared -fPIC "$TESTDATA/record/plugin.c" -o plugin.so
    "$1-gcc" -g "$TESTDATA/record/host.c" -ldl -o host
}

# emulate METHOD PROGRAM ARGUMENT...: leaves only that run's files.
emulate() {
    rm -f ./*.out
    PROFKIT_METHOD=$1 "${EMULATOR[@]}" -E LD_PRELOAD="$PWD/build/libprofkit.so" "./$2" "${@:3}"
}

check_intervals() {
    emulate interval timed
    shows '[.call_trace[] | [.path, .calls]] == [["/main", 1], ["/main/outer", 1], ["/main/outer/middle", 5],
           ["/main/outer/middle/leaf", 50]] and row("main").total >= 0.2' --routines --call-trace forward
    shows 'row("main").total <= stat("elapsed time")' --routines --process-summary
    emulate interval flow longjmp
    shows 'path("/main/before_jump/jump") == 100 and path("/main/after_jump/leaf") == 50
           and ([.call_trace[].path] | unique | length) == 5' --call-trace forward
    emulate interval flow recursion
    shows 'path("/main/descend*") == 20001 and row("ping").calls == 4' --routines --call-trace forward
    emulate interval flow threads
    shows 'path("/worker/leaf") == 3000' --call-trace forward
    emulate interval flow fork
    shows '.run.peers == 3 and row("leaf").calls == 31' --statistics sum
}

check_samples() {
    PROFKIT_STACKS=0 emulate sampling sampled
    shows 'row("leaf").self > 0.1 and row("main") == null'
    emulate sampling host ./plugin.so /
    shows 'row("plugin_work").self > 0.08'
}

check_sampled_stacks() {
    emulate sampling sampled
    shows '[.call_trace[] | select(.path == "/main/outer/middle/leaf") | .total] | add > 0.15' --call-trace forward
}

@test "AArch64" {
    cross aarch64-linux-gnu qemu-aarch64
    check_intervals
    check_samples
    check_sampled_stacks
}

@test "POWER, with the search for libraries that a glibc before 2.35 needs" {
    cross powerpc64le-linux-gnu qemu-ppc64le CPPFLAGS=-DHAVE_FIND_OBJECT=0
    check_intervals
    check_samples
    # An older emulator returns from a signal handler by code that is not the kernel's, which no unwinder knows.
    if (($(qemu-ppc64le --version | sed -nE '1s/.* version ([0-9]+).*/\1/p') >= 9)); then
        check_sampled_stacks
    fi
}
