#!/usr/bin/env bats
# Lines, inlined calls and names from each form in which compilers and packagers leave them.
load helpers
load gmon

# build COMPILER FLAG...: makes and runs ./app from a checkout of its own.
build() {
    mkdir -p .git src
    cp "$TESTDATA"/debug-information/* src
    profile "$1" -O2 -g "${@:2}" src/main.c src/solve.c
}

# lines_agree [PROGRAM]: ./app has the lines and inlined calls that llvm-symbolizer finds in it, or in PROGRAM.
lines_agree() {
    needs llvm-symbolizer
    local counts
    counts=$(python3 "$ROOT/tests/cli/check_lines.py" "$PROFKIT" app "$@")
    ((${counts% *} > 50 && ${counts#* } > 30))
}

# The two static routines `finish` as FILE:CALLS, where the file is the one that identifies each in the store.
identities_are() {
    rm -f profkit.db
    profkit import gmon.out
    [[ $(sqlite3 profkit.db "SELECT s.scope || ':' || r.calls_sum FROM routines r JOIN stored_routine s USING (id)
                             WHERE s.symbol = 'finish' ORDER BY 1" | xargs) == "$1" ]]
}

has_section() {
    readelf --wide --section-headers "${2:-app}" | grep -qE -- "$1"
}

@test "lines and inlined calls are llvm-symbolizer's, from gcc and clang, with and without LTO" {
    for compiler in gcc clang; do
        for flags in -gdwarf-4 -gdwarf-5 -flto; do
            build "$compiler" "$flags"
            lines_agree
            identities_are "src/main.c:2 src/solve.c:1"
        done
    done
}

@test "a chain of inlined calls names each routine and the line that called it" {
    build gcc
    offsets=()
    for ((offset = 0; offset < 16#$(nm -S app | awk '$4 == "solve" { print $2 }'); offset += 4)); do
        offsets+=("solve+$offset=1")
    done
    edit_gmon solve.gmon "${offsets[@]}"
    profkit import solve.gmon
    run -0 sqlite3 profkit.db "
        SELECT DISTINCT a.routine, a.line, b.routine, b.line, c.routine, c.line, d.routine
        FROM inlined_lines a JOIN inlined_lines b ON b.parent = a.id JOIN inlined_lines c ON c.parent = b.id
             JOIN inlined_lines d ON d.parent = c.id ORDER BY c.line"
    [[ $output == $'solve|16|sweep|6|mix|12|stir\nsolve|16|sweep|6|mix|14|stir' ]]
}

@test "64-bit DWARF" {
    for compiler in gcc clang; do
        build "$compiler"
        mv app plain
        build "$compiler" -gdwarf64
        lines_agree plain
    done
}

@test "split DWARF gives inlined calls, and lines even when its files are gone" {
    for compiler in gcc clang; do
        for version in 4 5; do
            build "$compiler" -gdwarf-$version
            mv app plain
            build "$compiler" -gdwarf-$version -gsplit-dwarf
            lines_agree plain
            rm ./*.dwo
            holds 'row("solve") | (.file | endswith("/src/solve.c")) and .line == 15' report gmon.out --exe app
        done
    done
}

@test "compressed sections" {
    build gcc -DUNUSED -ffunction-sections -Wl,--gc-sections
    mv app whole
    build gcc -ffunction-sections -Wl,--gc-sections
    mv app plain
    for method in zlib zlib-gnu zstd; do
        objcopy --compress-debug-sections=$method whole app || continue
        has_section 'zdebug_info|debug_info.* C '
        lines_agree plain
    done
}

@test "a separate debug file, for a program with or without symbols" {
    build gcc
    mv app plain
    mkdir .debug
    objcopy --only-keep-debug plain .debug/app.debug
    for strip in --strip-debug --strip-all; do
        objcopy $strip --add-gnu-debuglink=.debug/app.debug plain app
        lines_agree plain
    done
}

@test "what dwz has moved to a common file" {
    needs dwz
    build gcc
    cp app plain
    cp app other
    dwz -m common.debug app other
    has_section gnu_debugaltlink
    lines_agree plain
    edit_gmon finish.gmon main+24=1 solve+48=9
    holds 'row("stir").self + row("mix").self + row("sweep").self >= 0.09' report finish.gmon --exe app --inlines
}

@test "code that --gc-sections discarded lends neither lines nor inlined calls" {
    for compiler in gcc clang; do
        for version in 4 5; do
            build "$compiler" -gdwarf-$version -ffunction-sections -Wl,--gc-sections
            mv app plain
            build "$compiler" -gdwarf-$version -ffunction-sections -Wl,--gc-sections -DUNUSED
            lines_agree plain
        done
    done
}

@test "MiniDebugInfo gives the names of a stripped program" {
    needs xz
    build gcc
    objcopy --only-keep-debug app mini
    objcopy --strip-debug mini
    xz mini
    strip app
    objcopy --add-section .gnu_debugdata=mini.xz app
    arcs_are "main>finish:2 main>solve:1 solve>finish:1" gmon.out
}

@test "no debuginfod server is asked" {
    build gcc
    id=$(readelf --notes app | awk '/Build ID/ { print $3 }')
    mkdir -p "server/buildid/$id"
    objcopy --only-keep-debug app "server/buildid/$id/debuginfo"
    objcopy --strip-debug "server/buildid/$id/debuginfo" mini
    xz mini
    strip app
    objcopy --add-section .gnu_debugdata=mini.xz app
    DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache \
        holds 'row("solve") | .calls == 1 and .file == null' report gmon.out
    [[ ! -e cache ]]
}

@test "under -ffile-prefix-map, a static routine is identified by the path that release 09b9558 stored" {
    echo 'static void step(void) {} int main(void) { step(); }' >one.c
    while read -r version folder scope; do
        profile gcc -gdwarf-"$version" -ffile-prefix-map="$PWD=$folder" one.c
        profkit import gmon.out
        [[ $(sqlite3 profkit.db "SELECT scope FROM stored_routine WHERE symbol = 'step'") == "$scope" ]]
        rm profkit.db
    done <<END
4 . one.c
5 . one.c
4 ./project project/one.c
5 ./project project/./project/one.c
END
}

@test "damaged debug information costs lines, and nothing else" {
    build gcc
    edit_gmon solve.gmon solve+24=3 main+24=1
    mv app plain
    for section in info abbrev line rnglists str; do
        objcopy --dump-section .debug_$section=whole plain /dev/null
        head -c $(($(stat -c %s whole) / 2)) whole >half
        tr '\1-\4' '\374-\377' <whole >garbled
        for damaged in half garbled; do
            objcopy --update-section .debug_$section=$damaged plain app
            holds 'row("solve") | .calls == 1 and .self == 0.03' report solve.gmon --exe app --routines --statements
        done
    done
}

@test "32-bit Windows names lose their underscore, and have lines" {
    needs clang++
    ld -V | grep -q i386pe || skip "the linker cannot make Windows programs"
    printf '%s\n' 'extern "C" void count() asm("_mcount"); void count() {}' 'void solve(int) { count(); }' \
        'int main() { count(); solve(1); }' >windows.cc
    clang++ --target=i686-w64-mingw32 -gdwarf-4 -c windows.cc
    ld -m i386pe -e _main --defsym ___main=_mcount windows.o -o windows.exe
    # MinGW writes the BSD layout. This one has four bins, in `solve`, and no arcs.
    python3 -c 'import struct, sys
start = int(sys.argv[1], 16)
sys.stdout.buffer.write(struct.pack("<8I4H", start, start + 16, 40, 0x51879, 100, 0, 0, 0, 0, 0, 60, 40))' \
        "$(nm windows.exe | awk '$3 == "__Z5solvei" { print $1 }')" >gmon.out
    holds '.routines[0] | .name == "solve(int)" and .symbol == "_Z5solvei" and .self == 1 and .line == 2' \
        report gmon.out --exe windows.exe --allow-mismatch
}

@test "a sampled run keeps its chains of inlined calls" {
    mkdir src
    cp "$TESTDATA"/debug-information/* src
    sed -i 's/argc + 4/argc * 50000000/' src/main.c
    gcc -O2 -g src/main.c src/solve.c -o app
    profkit record --method sampling -- ./app
    profkit import app_*.out
    run -0 sqlite3 profkit.db "
        SELECT sum(i.self_sum) > 0.5 * (SELECT sum(self_sum) FROM lines)
        FROM inlined_lines i JOIN inlined_lines caller ON caller.id = i.parent
        WHERE i.routine = 'stir' AND caller.routine = 'mix'"
    [[ $output == 1 ]]
}
