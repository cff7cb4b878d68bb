#!/usr/bin/env bats
# The layouts of gmon files, and finding their executable.
load helpers
load gmon

@test "GNU, 4.4BSD and old BSD layouts give the same profile" {
    quick_profile
    for layout in gnu bsd old-bsd; do
        edit_gmon "$layout.gmon" work+24=150 wrapper+20=50 --layout "$layout"
        holds 'row("work").self == 1.5 and row("wrapper").total == 2 and .run.self == 2' report "$layout.gmon"
        arcs_are "main>wrapper:1 wrapper>work:1" "$layout.gmon"
    done
}

@test "a 4.4BSD histogram is read from its first bin, in the width that its header declares" {
    quick_profile
    edit_gmon first.gmon __executable_start=50 work+24=150 --layout bsd
    holds 'row("work").self == 1.5 and .run.self == 2' report first.gmon
    edit_gmon wide.gmon work+24=100000 --layout bsd --wide-bins
    holds 'row("work").self == 1000 and .run.self == 1000' report wide.gmon
}

@test "32-bit, AArch64 and big-endian profiles" {
    for target in i686 aarch64 powerpc s390x; do
        holds 'row("heavy").percent > 90 and (row("heavy").file | endswith("small.c"))' report "$CASES/cross/$target/gmon.out"
        arcs_are "main>heavy:3 main>light:7" "$CASES/cross/$target/gmon.out"
    done
    run -3 profkit report "$CASES/cross/i686/gmon.out" --exe "$CASES/cross/s390x/small"
    says "32-bit little-endian"
}

@test "each histogram counts at its own rate, and rate 0 means plain samples" {
    quick_profile
    edit_gmon two.gmon work+24=100 --again 1000
    holds '.run.self | near(1.1; 1e-9)' report two.gmon
    edit_gmon ticks.gmon work+24=100 --rate 0
    holds 'row("work").self == 100' report ticks.gmon
}

@test "run-time addresses, and a program that is not position-independent" {
    quick_profile -fPIE -pie
    edit_gmon moved.gmon work+24=7 --bias 0x55d0c0de7000
    holds 'row("work") | .self == 0.07 and .calls == 1' report moved.gmon
    for linking in -no-pie -static; do
        quick_profile "$linking"
        holds 'row("work").calls == 1' report gmon.out
    done
}

@test "samples in no symbol get a row, so the total is the file's" {
    quick_profile
    edit_gmon stray.gmon work+24=30 __executable_start+64=10
    holds 'row("<no symbol>").self == 0.1 and .run.self == 0.4' report stray.gmon
}

@test "the first instruction of a routine at the top of a large program is that routine's" {
    for size in 1000000 1000004 1000008 1000012; do
        echo "__asm__(\".text; filler: .skip $size, 0x90\");" >filler.c
        profile gcc -O0 -falign-functions=4 filler.c "$CASES/tail.c"
        edit_gmon top.gmon wrapper=100
        holds 'row("wrapper").self == 1' report top.gmon
    done
}

@test "basic-block records become line counts, whichever width counts them" {
    quick_profile
    for width in I Q; do
        edit_gmon blocks.gmon --block work=5000000000 --block wrapper=3 --block wrapper=4 --block-width "$width"
        holds '[.statements[].count] == [5000000000, 7]' report blocks.gmon --statements
    done
}

@test "gmon.sum, and several files as peers" {
    needs gprof
    quick_profile
    edit_gmon gmon.out.99 work+24=10
    edit_gmon gmon.out.100 work+24=30
    holds '.run.peers == 2 and (row("work") | .self == 0.2 and .max_peer == 1)' report gmon.out.*
    gprof -s app gmon.out.*
    holds 'row("work") | .self == 0.4 and .calls == 2' report gmon.sum
    arcs_are "main>wrapper:2 wrapper>work:2" gmon.sum
}

@test "the executable is found in a build folder; copies are one program, and rivals are listed" {
    quick_profile
    mkdir -p build/bin
    mv app build/bin/solver
    cp build/bin/solver build/copy
    gcc -pg "$CASES/sleepy.c" -o other
    run -0 profkit import gmon.out
    says "build/copy"
    gcc -O0 -g3 -pg "$CASES/tail.c" -o rival
    run -3 profkit import gmon.out
    says "several executables"
    says --exe
    profkit import rival gmon.out
    rm -r build rival other
    run -3 profkit import gmon.out
    says "no executable"
}

@test "a build of the same size with other calls is refused, unless the user insists" {
    echo 'void a(void) {} void b(void) {} int main(void) { FIRST(); for (int i = 0; i < 9; i++) SECOND(); }' >swap.c
    profile gcc -DFIRST=a -DSECOND=b swap.c
    gcc -pg -DFIRST=b -DSECOND=a swap.c -o app
    run -3 profkit report gmon.out --exe app
    says "makes no such call"
    run -0 profkit report gmon.out --exe app --allow-mismatch
    says "does not match"
}

@test "--skip-bad leaves out every rank of another build, not just the first" {
    echo 'void a(void) {} void b(void) {} int main(void) { FIRST(); for (int i = 0; i < 9; i++) SECOND(); }' >swap.c
    mkdir ranks
    profile gcc -DFIRST=a -DSECOND=b swap.c
    for rank in {1..40}; do cp gmon.out "ranks/gmon.out.$rank"; done
    profile gcc -DFIRST=b -DSECOND=a swap.c
    for rank in 41 42; do cp gmon.out "ranks/gmon.out.$rank"; done
    holds '.run.peers == 2 and row("a").calls == 9' report ranks --exe app --skip-bad
}

@test "a file's arcs are judged by themselves, even if another file has shown them all" {
    python3 "$ROOT/tests/bench/make-program" . 24
    # Three calls are moved to sites that make none: too few to refuse the first file, but all of the second.
    python3 - <<'END'
import struct
data = open("gmon.out", "rb").read()
arcs_start = 61 + 2 * struct.unpack_from("<I", data, 37)[0]
last_arcs = list(struct.iter_unpack("<BQQI", data[arcs_start:]))[-3:]
moved = b"".join(struct.pack("<BQQI", 1, 16, callee, 1) for _, _, callee, _ in last_arcs)
open("rank.0", "wb").write(data + moved)
open("rank.1", "wb").write(data[:arcs_start] + moved)
END
    run -0 profkit report app rank.0
    run -3 profkit report app rank.0 rank.1
    says "rank.1: mismatch"
    says "3 of the profile's 3 call arcs"
}

@test "options for reading files are not silently ignored on a stored run" {
    quick_profile
    profkit import gmon.out
    run -0 profkit report app --no-fold-clones
    says "--no-fold-clones is ignored"
    run -0 profkit report gmon.out --no-fold-clones
    never_says ignored
}

@test "a stripped executable is refused, unless its debug file is there" {
    quick_profile
    objcopy --only-keep-debug --compress-debug-sections app app.debug
    strip app
    for choice in "" --exe=app; do
        run -3 profkit import gmon.out ${choice:+"$choice"}
        says stripped
    done
    objcopy --add-gnu-debuglink=app.debug app
    holds 'row("work") | .calls == 1 and (.file | endswith("/tail.c"))' report gmon.out
}

@test "damaged files name the cause and store nothing" {
    quick_profile
    for size in 6 20 30 100 $(($(stat -c %s gmon.out) - 3)); do
        head -c "$size" gmon.out >cut.gmon
        run -3 profkit import cut.gmon
        says "cut.gmon: at offset"
        says "cut short"
    done
    { cat gmon.out && printf '\x07junk'; } >tagged.gmon
    run -3 profkit import tagged.gmon
    says "at offset $(stat -c %s gmon.out): unknown record type 7"
    : >empty.gmon
    run -3 profkit import empty.gmon
    says empty
    head -c 4096 /dev/zero >zeros
    run -3 profkit import zeros
    run -3 profkit import gmon.out --exe "$CASES/tail.c"
    says "not a linked program"
    [[ ! -e profkit.db ]]
}

@test "notes appear only with a reason" {
    quick_profile
    edit_gmon fine.gmon work+24=1000
    run -0 --separate-stderr profkit report fine.gmon --exe app
    # shellcheck disable=SC2154 # bats sets stderr
    [[ $(grep -vc "using the executable" <<<"$stderr") == 0 || -z $stderr ]]
    edit_gmon full.gmon work+24=65000
    run -0 profkit report full.gmon
    says "wrap around"
    edit_gmon few.gmon work+24=4
    touch -d '1 hour ago' few.gmon
    run -0 profkit report few.gmon
    says "Only 4 samples"
    says "app is newer than the profile"
}

@test "the executable is found deep in a build tree, and above the folder that it ran in" {
    quick_profile
    mkdir -p job/run job/gcc-12/apps/solver job/gcc-12/CMakeFiles
    mv gmon.out job/run
    mv app job/gcc-12/apps/solver
    cd job/gcc-12
    run -0 profkit report ../run/gmon.out
    says "apps/solver/app"
    cd ../run
    run -3 profkit report gmon.out
    mv ../gcc-12 ../build
    arcs_are "main>wrapper:1 wrapper>work:1" gmon.out
}

@test "a program without symbols for its static routines is still the right one" {
    echo 'static void hidden(void) {} void shown(void) { hidden(); hidden(); } int main(void) { shown(); }' >local.c
    profile gcc -Wl,-x local.c
    arcs_are "main>shown:1 shown><no symbol>:2" gmon.out
}

@test "a file named in two ways counts once" {
    quick_profile
    holds '.run.peers == 1' report gmon.out ./gmon.out "$PWD//gmon.out"
}

@test "shards of gmon files give the reports and hints of a single import, and must be of one build" {
    quick_profile
    edit_gmon gmon.out.10
    edit_gmon gmon.out.11 work+12=300 main+12=7
    edit_gmon gmon.out.12 work+16=200 wrapper+12=40
    profkit import gmon.out.* --store single.db
    for shard in 0 1 2; do profkit import gmon.out.* --shard $shard/3 --store $shard.db; done
    profkit merge [012].db
    for controls in "" --statistics=per-peer --peer-ids=1-2 --inlines; do
        same <(profkit report --all $controls --format json --store single.db) \
            <(profkit report --all $controls --format json)
    done
    gcc -O0 -g3 -pg "$CASES/tail.c" -o rival
    profkit import gmon.out.* --shard 2/3 --store 2.db --exe rival
    run -3 profkit merge [012].db --store mixed.db
    says "different executables"
}

@test "a shard with hardly any samples does not put its suspects on the whole run" {
    echo 'int puts(const char *); void work(void) {} int main(void) { work(); puts(""); }' >print.c
    profile gcc print.c
    edit_gmon gmon.out.10
    edit_gmon gmon.out.11 work+8=300
    for shard in 0 1; do profkit import gmon.out.* --shard $shard/2 --store $shard.db; done
    holds '.run.notes["shared libraries"] | contains("puts")' report --store 0.db
    profkit merge [01].db
    holds '.run.notes | type == "object" and (has("shared libraries") or has("samples") | not)' report
}

@test "the gprof layout gives the width of the file's bins" {
    quick_profile
    edit_gmon wide.gmon --layout bsd --bin-bytes 8
    run -0 profkit report wide.gmon --layout gprof
    says "covers 8 byte(s)"
    run -0 profkit report gmon.out --layout gprof
    says "covers 4 byte(s)"
}

@test "basic-block records of version 0" {
    quick_profile
    edit_gmon new.gmon --block work=1234
    edit_gmon old.gmon --block work=1234 --version 0
    holds '[.statements[].count] == [1234]' report new.gmon --statements
    holds '[.statements[].count] == [1234]' report old.gmon --statements
}

@test "in gmon.sum, a call is not credited to the routine that ends just before its caller" {
    needs gprof
    echo 'void exit(int); void leaf(void) {} void die(void) { exit(1); }
          void first(void) { volatile int a = 1, b = 2; leaf(); } int main(void) { first(); }' >ends.c
    profile gcc -fpatchable-function-entry=8 ends.c
    gprof -s app gmon.out
    arcs_are "first>leaf:1 main>first:1" gmon.sum
}

@test "BSD layouts in 32 bits and big-endian" {
    for target in i686:'<I' powerpc:'>I' s390x:'>Q'; do
        folder=$CASES/cross/${target%:*}
        python3 - "$folder/gmon.out" "${target#*:}" <<'END'
import struct, sys
data, (order, word) = open(sys.argv[1], "rb").read(), sys.argv[2]
span = 2 * struct.calcsize(order + word)
start = 21 + span + 24
end = start + 2 * struct.unpack_from(order + "I", data, 21 + span)[0]
arcs = b"".join(struct.pack(order + 3 * word, *arc) for arc in struct.iter_unpack(f"{order}x2{word}I", data[end:]))
for name, rest in ("old.gmon", b""), ("new.gmon", struct.pack(order + "II12x", 0x51879, 100)):
    size = struct.pack(order + "I", span + 4 + len(rest) + end - start)
    open(name, "wb").write(data[21:21 + span] + size + rest + data[start:end] + arcs)
END
        seen=$(profkit report "$folder/gmon.out" --format json | jq .run.self)
        for file in old.gmon new.gmon; do
            arcs_are "main>heavy:3 main>light:7" "$file" --exe "$folder/small"
            holds ".run.self == $seen and row(\"heavy\").percent > 90" report "$file" --exe "$folder/small"
        done
    done
}

@test "a report straight from the file, which reads less debug information, equals one from the store" {
    needs g++
    g++ -O1 -g -pg -DSECOND -c "$CASES/shapes.cpp" -o second.o
    profile g++ -O1 -g "$CASES/shapes.cpp" second.o
    edit_gmon sampled.gmon main+16=30 _Z6secondv+16=20 _ZNK8geometry3BoxIdE4areaEi+16=10
    mv sampled.gmon gmon.out
    profkit import gmon.out
    for options in "" --call-graph --call-trace --long --format=csv --layout=gprof --statements --inlines; do
        same <(profkit report gmon.out $options --item all | tail -n +2) <(profkit report $options --item all | tail -n +2)
    done
}
