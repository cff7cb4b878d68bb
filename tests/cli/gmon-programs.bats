#!/usr/bin/env bats
# Real -pg programs, most of which gprof gets wrong.
load helpers
load gmon

@test "a clone's time and calls go to its source routine" {
    profile gcc -O2 -g "$CASES/clones.c"
    holds 'row("hot").calls == 10 and row("hot").percent > 80 and row("never_called") == null' report gmon.out
    holds '.routines[0] | (.name | startswith("hot.")) and .calls == 10' report gmon.out --no-fold-clones
}

@test "every kind of symbol keeps its own calls" {
    profile gcc -O0 "$CASES/names.c"
    holds '[.routines[] | select(.calls == 1)] | length == 15' report gmon.out --no-fold-clones
    holds '[.routines[] | select(.name | startswith("pad_"))] == [] and ([.routines[].calls] | add) == 15
           and row("zalias").calls == 1' report gmon.out
}

@test "folding .part and .cold invents no calls and no recursion" {
    for jumps in -foptimize-sibling-calls -fno-optimize-sibling-calls; do
        profile gcc -O2 -g "$jumps" "$CASES/split.c"
        nm app | grep -q guarded.part || skip "this compiler does not split the routine"
        holds "row(\"guarded\").calls == $(cat app.log)" report gmon.out
        arcs_are "direct>guarded:3 indirect>guarded:4 main>direct:3 main>indirect:4 main>mostly_hot:1 mostly_hot>rare:1" gmon.out
    done
}

@test "an OpenMP body has its own row, and lost calls are noted" {
    OMP_NUM_THREADS=1 profile gcc -O2 -g -fopenmp "$CASES/omp.c"
    arcs_are "main>solve:1 solve._omp_fn.0>leaf:3000000" gmon.out
    run -0 profkit report gmon.out
    says "loses calls"
}

@test "time in a PLT stub is the stub's" {
    profile gcc -O1 -fno-builtin "$CASES/plt.c"
    stub=$(objdump -d app | sed -n 's/^0*\([0-9a-f]*\) <abs@plt>:/\1/p')
    init=$(nm app | sed -n 's/^0*\([0-9a-f]*\) . _init$/\1/p')
    edit_gmon stub.gmon "_init+$((16#$stub - 16#$init))=40" loop+12=60
    holds 'row("abs@plt").self == 0.4 and row("_init") == null and row("<plt>") == null' report stub.gmon
    run -0 profkit report stub.gmon
    says "Suspects, not measured: loop calls abs"
}

@test "shares by call count are labelled estimated, and another build is refused" {
    profile gcc -O0 "$CASES/avg.c"
    holds '(row("hard").total / row("work").self | near(0.1; 1e-6))' report gmon.out
    run -0 profkit report gmon.out
    says estimated
    gcc -O0 -pg -DSWAP "$CASES/avg.c" -o app
    run -3 profkit import gmon.out --exe app
    says "app does not match this profile"
    run -3 profkit import gmon.out
    says "Was app rebuilt"
    [[ ! -e profkit.db ]]
}

@test "code compiled without -pg is named as the cause of a missing call graph" {
    gcc -c "$CASES/tail.c"
    profile gcc tail.o
    run -0 profkit import gmon.out
    says "compiled without -pg"
}

@test "a profile without samples says why" {
    gcc -pg -fPIC -shared "$CASES/shlib_lib.c" -o libwork.so
    profile gcc "$CASES/shlib.c" -L. -lwork -Wl,-rpath,"$PWD"
    edit_gmon library.gmon
    run -0 profkit report library.gmon
    says "shared libraries"
    says "driver calls lib_work"
    arcs_are "driver>lib_work@plt:1 main>driver:1" library.gmon
    says "profkit record --method sampling"
    profile gcc "$CASES/sleepy.c"
    edit_gmon asleep.gmon
    run -0 profkit report asleep.gmon
    says "only CPU time"
    never_says Suspects
}

@test "an inlined routine owns its lines, and gets a row with --inlines" {
    profile gcc -O2 -g "$CASES/onlymain.c"
    holds 'row("main").percent > 80' report gmon.out
    holds 'row("work").percent > 50 and .statements[0].routine == "work"' report gmon.out --inlines --routines --statements
    run -0 profkit report gmon.out
    never_says "without -pg"
}

@test "the branch that closes a loop belongs to the loop, wherever its bin starts" {
    [[ $(uname -m) == x86_64 ]] || skip "needs instructions shorter than a bin"
    for padding in 0 1 2 3; do
        # shellcheck disable=SC2016 # assembler, not shell
        printf '%s\n' 'int main(void) {' "__asm__(\".skip $padding, 0x90; mov \$9, %eax\");" \
            '__asm__("1: sub $1, %eax; nop; nop; nop; nop; .globl branch; branch: jne 1b");' \
            '__asm__("nop; nop; nop; nop");' 'return 0; }' >loop.c
        profile gcc -g loop.c
        edit_gmon loop.gmon branch=5
        holds '[.statements[] | [.line, .routine]] == [[3, "main"]]' report loop.gmon --statements
    done
}

@test "a cycle gives gprof's own tables, which read back" {
    needs gprof
    profile gcc -O0 -g "$CASES/cycle.c"
    edit_gmon cycle.gmon a+24=20 b+24=30 leaf+24=16 r+20=1
    # gprof credits a sample with slightly more than its time, and rounds the width of a bin down.
    figures() { sed -E '/^granularity/d; s/[0-9]+\.[0-9]+/N/g; s/ +/ /g' "$1"; }
    gprof -b app cycle.gmon >theirs
    profkit report cycle.gmon --layout gprof >ours
    same <(figures theirs) <(figures ours)
    paste <(grep -v ^gran theirs | grep -oE '[0-9]+\.[0-9]+') <(grep -v ^gran ours | grep -oE '[0-9]+\.[0-9]+') |
        awk '{ if (($1 - $2) ^ 2 > (0.011 + 0.005 * $1) ^ 2) { print; exit 1 } }'
    holds 'row("b").self == 0.3 and row("leaf").calls == 8' report ours
    arcs_are "a>b:2 a>leaf:4 b>a:3 main>a:1 main>b:1 main>r:1 r>leaf:4 r>r:3" ours
}

@test "a contained procedure keeps its time and calls" {
    profile gfortran -O2 -g -fno-inline "$CASES/contained.f90"
    holds 'row("kernel").calls == 5 and row("kernel").percent > 80' report gmon.out
}

@test "Fortran names are demangled, namesakes stay apart, and libm is a suspect" {
    for level in -O0 -O2; do
        profile gfortran "$level" -g -fno-inline "$CASES/modules.f90"
        holds '([.routines[] | select(.name == "step").calls] | sort) == [2, 3]
               and row("bem_mod::rradwbem").symbol == "__bem_mod_MOD_rradwbem"' report gmon.out
    done
    holds '[.routines[].name] == ["bem_mod::other"]' report gmon.out --match _MOD_other
    edit_gmon hot.gmon __bem_mod_MOD_rradwbem+24=200
    run -0 profkit report hot.gmon
    says "bem_mod::rradwbem calls exp (libm)"
    edit_gmon cold.gmon __bem_mod_MOD_other+24=200
    run -0 profkit report cold.gmon
    never_says Suspects
}

@test "C++ gives the same rows at every level of optimisation, and with LTO" {
    needs g++
    for flags in -O0 -O2 -Os "-O2 -flto"; do
        # shellcheck disable=SC2086 # several flags
        g++ $flags -g -pg -DSECOND -c "$CASES/shapes.cpp" -o second.o
        # shellcheck disable=SC2086
        profile g++ $flags -g "$CASES/shapes.cpp" second.o
        holds '([.routines[] | select(.name == "twin()").calls] | sort) == [3, 5]
               and row("geometry::Box<double>::area(int) const").calls == 2' report gmon.out
        holds '[.routines[] | select(.name == "twin()").file | split("/")[-1]] | sort == ["second.cpp", "shapes.cpp"]' report gmon.out
    done
}

@test "static routines are the same routines in another checkout" {
    for place in one deeper/two; do
        mkdir -p "$place/src" "$place/.git"
        cp "$CASES/clones.c" "$place/src"
        (cd "$place" && profile gcc -O0 -g -fno-inline src/clones.c && profkit import gmon.out --store "$BATS_TEST_TMPDIR/s.db")
    done
    holds '[.findings[] | select(.name == "hot").verdict] | length > 0 and all(. != "new" and . != "gone")' diff 1 2 --store s.db --item all
}

@test "every call count of a generated program is exact" {
    python3 "$ROOT/tests/bench/make-program" . 240
    profkit report gmon.out --format json | jq -r '.routines[] | select(.calls) | [.name, .calls] | @tsv' | sort >counted
    sort calls.tsv | diff - counted
    samples=$(od -An -v -tu2 -j61 -N$((2 * $(od -An -tu4 -j37 -N4 long-run.gmon))) long-run.gmon | awk '{ for (i = 1; i <= NF; i++) n += $i } END { print n }')
    for analysis in routines statements instructions; do
        holds "[.${analysis}[].self] | add | near($samples / 100; 1e-6)" report long-run.gmon "--$analysis"
    done
}

@test "the figures of many differing files are those of each file alone" {
    python3 "$ROOT/tests/bench/make-program" . 240
    python3 "$ROOT/tests/cli/check_gmon_ranks.py" "$PROFKIT"
}

@test "shards of one gmon file each keep its figures" {
    python3 "$ROOT/tests/bench/make-program" . 24
    profkit import app gmon.out long-run.gmon --store whole.db >/dev/null
    for shard in 0 1; do
        profkit import app gmon.out long-run.gmon --shard $shard/2 --store $shard.db >/dev/null
    done
    profkit merge 0.db 1.db --store merged.db >/dev/null
    for analysis in routines call-graph statements instructions; do
        report=(report "--$analysis" --item all --statistics per-peer --format csv)
        same <(profkit "${report[@]}" --store whole.db) <(profkit "${report[@]}" --store merged.db)
    done
}

@test "hot instructions are disassembled, and survive the executable" {
    quick_profile
    read -r start _ < <(nm app | grep ' work$')
    read -r address mnemonic _ < <(objdump -d --no-show-raw-insn app | sed -n '/<work>:/,/ret/p' | grep -m1 cmp | tr -d :)
    edit_gmon one.gmon "work+$((16#$address - 16#$start))=9"
    profkit import one.gmon
    rm app
    holds ".instructions | length == 1 and (.[0] | .routine == \"work\" and .self == 0.09 and .instructions >= 1
           and (.disassembly | contains(\"$mnemonic\")) and (.file | endswith(\"tail.c\")))" report --instructions
}

@test "lines are read from a program built with -gsplit-dwarf" {
    printf '%s\n' '' 'void work(void) {}' >work.c
    printf '%s\n' 'void work(void);' '' 'int main(void) { work(); }' >main.c
    for compiler in gcc clang; do
        for level in -O0 -O2; do
            profile "$compiler" "$level" -g -gsplit-dwarf -ffunction-sections main.c work.c
            holds '(row("work") | (.file | endswith("work.c")) and .line == 2) and row("main").line == 3' report gmon.out
        done
    done
}

@test "clang's OpenMP body is named after its parent, not after its reduction" {
    needs clang
    clang -O0 -g -pg -fopenmp "$CASES/omp.c" -o app || not_installed libomp-dev
    OMP_NUM_THREADS=1 ./app
    holds '[.call_graph[] | select(.callee == "leaf")] | length == 1 and (.[0].caller | startswith("solve.omp_outlined"))' \
        report gmon.out --call-graph
}

@test "NVIDIA's names of module procedures" {
    echo 'void pghpf_init(void) {} void bem_mod_(void) {} void bem_mod_rad_bem_(void) {} void not_in_one_(void) {}
          int main(void) { bem_mod_rad_bem_(); not_in_one_(); }' >nvidia.c
    profile gcc nvidia.c
    arcs_are "main>bem_mod::rad_bem:1 main>not_in_one_:1" gmon.out
}

@test "a tail call is credited to the caller's caller, and the executable is accepted" {
    profile gcc -O2 -g "$CASES/tail.c"
    arcs_are "main>work:1 main>wrapper:1" gmon.out
}

@test "calls into a library built with -pg are its stub's" {
    echo 'void inside(void) {}' >library.c
    echo 'void inside(void); int main(void) { for (int i = 0; i < 7; i++) inside(); }' >main.c
    gcc -pg -fPIC -shared library.c -o libinside.so
    profile gcc main.c "$PWD/libinside.so"
    arcs_are "main>inside@plt:7" gmon.out
}

@test "code that the linker discarded lends no lines to the code that is left" {
    {
        echo 'volatile long sum; static inline void add(int n) { sum += n; sum ^= 5; } void dead(void) {'
        printf 'add(%d);\n' {1..900}
        echo '}'
    } >dead.c
    printf '%s\n' 'void work(void) {}' 'int main(void) { work(); }' >live.c
    cat dead.c live.c >both.c
    for compiler in gcc clang; do
        profile "$compiler" -g -ffunction-sections -Wl,--gc-sections dead.c live.c
        holds 'row("work") | (.file | endswith("live.c")) and .line == 1' report gmon.out
        for version in 4 5; do
            profile "$compiler" -gdwarf-$version -ffunction-sections -Wl,--gc-sections both.c
            holds 'row("work").line == 903 and row("main").line == 904' report gmon.out
        done
    done
}

@test "a trace through a cycle keeps the calls that the file records, and says that it cannot be trusted" {
    cat >cycle.c <<'END'
volatile long sink;
void odd(int n);
void even(int n) { for (int i = 0; i < 20000; i++) sink += i; if (n) odd(n - 1); }
void odd(int n) { if (n) even(n - 1); }
void once(void) { odd(0); }
void often(void) { even(10000); }
int main(void) { once(); often(); }
END
    profile gcc -O0 -g cycle.c
    holds '[.call_trace[] | select(.path | test("^/main/(once/odd|often/even)\\*$")).calls] == [1, 1] and
           all(.call_trace[] | select(.depth > 3); .calls == null)' report gmon.out --call-trace forward
    run -0 profkit report gmon.out --call-trace
    says "cannot be trusted"
}

@test "the hint on missing time names mcount where calls are many" {
    echo 'int tiny(int x) { return x + 1; } int main(void) { int s = 0; while (s < 50000000) s = tiny(s); }' >tiny.c
    profile gcc -O0 -g tiny.c
    run -0 profkit report gmon.out
    says "mcount is missing from this profile: it counted 50 million calls"
}
