#!/usr/bin/env bats
# HPCToolkit's databases. The figures are those that testdata/call-paths/hpcdb.py states.
load helpers
load call-paths

hpcdb() {
    "$WRITERS/hpcdb.py" "$@"
}

@test "ranks, threads, paths and metrics" {
    hpcdb db
    holds '(.run | .program == "solver" and .peers == 2 and .threads == 3 and .clock == "cpu" and .method == "sampling"
                   and .self == 4.875 and [.counters[].name] == ["CPUTIME (sec)", "cache-misses"]),
           (row("solve") | .self == 3.5 and .total == 3.75 and .max == 4 and .max_peer == 1 and .line == 18 and unknown("calls")),
           (row("opal_progress [libopen-pal.so.40]") | .self == 1 and .runtime == "mpi" and unknown("file")),
           row("libucs.so.0+0x4f0").self == 0.125, row("main").total == 4.75' report db
    holds 'row("MPI_Allreduce").self == 1 and row("memcpy").self == 0.25 and row("<MPI library>").self == 0.125' \
        report db --runtimes fold
    holds 'row("solve").self == 2500 and row("main").total == 2500' report db --counter cache-misses
    holds '(.summary | from_entries | .compute == 3.75 and .mpi_collective == 1 and unknown("elapsed")),
           (.advice[0].text | test("peer 1"))' report db --summary
    run -0 profkit import db/
    says "sampling error is unknown"
    holds '[.rows[] | [.peer, .thread]] == [[0, 2], [1, 2]]' sql "SELECT peer, thread FROM thread_routines WHERE name LIKE 'libucs%'"
    holds '.rows[0] | .file == "main.c" and .line == 12' sql "SELECT file, line FROM paths WHERE name = 'solve'"
}

@test "lines, inlined routines and loops" {
    hpcdb db
    holds '[.statements[] | [.file, .line, .routine, .self]] | sort ==
           [["main.c", 14, "main", 1], ["solve.c", 22, "solve", 2.5], ["solve.c", 27, "solve", 0.25], ["vector.h", 4, "dot", 1]]' \
        report db --statements
    holds 'row("dot").self == 1 and row("solve").self == 2.5' report db --inlines
    holds '[.loops[] | [.name, .total]] == [["solve, line 20", 3.5], ["solve, line 21", 2.5]]' report db --loops
    run -0 profkit report db --loops --item 1
    says "1 more loop is left out;"
}

@test "sources that were copied into the database are shown" {
    with_writers <<'END'
database = hpcdb.solver()
for context in hpcdb.depth_first(database.entries[0]):
    context.file = context.file.replace("solve.c", "src/home/user/solve.c")
hpcdb.write("db", hpcdb.files(database))
END
    mkdir -p db/src/home/user
    seq -f 'statement(%g);' 30 >db/src/home/user/solve.c
    holds '.statements[0].source == "statement(22);"' report db --statements
    profkit import db
    profkit annotate solve | grep -E '2\.50* .*statement\(22\)'
}

@test "records that a later version has made longer read the same" {
    hpcdb db
    with_writers <<<'database = hpcdb.solver(); database.padding = 16; hpcdb.write("later/db", hpcdb.files(database))'
    same <(profkit report db --routines --statements --loops) <(profkit report later --routines --statements --loops)
}

@test "no MPI, a forked child, a GPU, recursion, namesakes and units" {
    with_writers <<'END'
def cost(**by_thread):
    return lambda thread: by_thread.get("stream" if "GPUSTREAM" in thread else "cpu", {})
def spend(seconds):
    return cost(cpu={"REALTIME (sec)": seconds})
def walk(*children):
    return hpcdb.call("walk", "a.c", 1, hpcdb.loop("a.c", 2, hpcdb.line("a.c", 3, *children, own=spend(1))))
def init(file, seconds):
    return hpcdb.call("init.constprop.0", file, 9, hpcdb.line(file, 10, own=spend(seconds)))
kernel = hpcdb.Context(hpcdb.CALLED, hpcdb.FUNCTION, name="<gpu kernel>",
                       own=cost(stream={"GKER (sec)": 3, "GXCOPY:H2D (B)": 4096, "GKER:OCC": 0.125}))
idle = hpcdb.Context(hpcdb.CALLED, hpcdb.FUNCTION, name="<omp barrier wait>", own=spend(16))
main = hpcdb.call("main", "a.c", 20, hpcdb.line("a.c", 21, walk(walk()), init("a.c", 4), init("b.c", 8), kernel, idle))
threads = [{"GPUCONTEXT": 0, "GPUSTREAM": 7}, {"THREAD": 0}, {"THREAD": 0}]
hpcdb.write("db", hpcdb.files(hpcdb.Database([[main]], threads, ["GKER (sec)", "GKER:OCC", "GXCOPY:H2D (B)", "REALTIME (sec)"])))
END
    holds '(.run | .peers == 1 and .threads == 3 and .counter == "REALTIME (sec)" and .clock == "wall"),
           (row("walk") | .self == 2 and .total == 2), .loops[0].total == 2, row("<omp barrier wait>").runtime == "openmp",
           [.routines[] | select(.symbol == "init") | .self] == [8, 4]' report db --routines --loops
    holds '[.run.counters[1:][] | [.unit, .self]] == [["seconds", 3], ["GKER:OCC", 0.125], ["bytes", 4096]]' report db
}

@test "a database without hpcstruct's names says so" {
    with_writers <<'END'
address = hpcdb.Context(hpcdb.CALLED, hpcdb.INSTRUCTION, module="/bin/app", offset=0x11A6, own=lambda thread: {hpcdb.CPUTIME: 2})
hpcdb.write("db", hpcdb.files(hpcdb.Database([[address]], [{"THREAD": 0}], [hpcdb.CPUTIME])))
END
    run -0 profkit report db
    says "app+0x11a6"
    says "run hpcstruct"
}

@test "the page, exports, diff and check" {
    hpcdb base
    hpcdb new --slowdown 1.5
    every_output_works base new solve
    run -1 profkit check --baseline base new
    says "At solve.c:22"
    says "With samples of an unknown period"
}

@test "what is not read is declined by name" {
    hpcdb db
    refused db/meta.db "import the folder"
    mkdir measurements old
    printf 'HPCRUN-profile____04.00b\0\1' | tee measurements/app-00000{0,1}-000-a8c0-7-0.hpcrun
    refused measurements "run hpcstruct and then hpcprof"
    printf '<?xml version="1.0"?>\n<!DOCTYPE HPCToolkitExperiment [\n' >old/experiment.xml
    refused old "run a current hpcprof"
    printf '\5' | dd of=db/meta.db bs=1 seek=14 conv=notrunc status=none
    refused db "version 5"
    with_writers <<<'hpcdb.write("idle", hpcdb.files(hpcdb.Database([[]], [{"THREAD": 0}], [hpcdb.CPUTIME])))'
    refused idle "no samples"
}

@test "a cut, missing or damaged file is refused" {
    for name in meta.db profile.db; do
        for size in 14 100 1001 -1; do
            hpcdb db
            truncate -s "$size" "db/$name"
            refused db "db/$name: the file is cut short"
        done
        rm "db/$name"
        refused db "db/$name: No such file"
    done
    with_writers <<'END'
files = hpcdb.files(hpcdb.solver())
def pointer(name, offset):
    return struct.unpack_from("<Q", files[name], offset)[0]
def write(folder, name, offset, layout, *values):
    content = bytearray(files[name])
    struct.pack_into(layout, content, offset, *values)
    hpcdb.write(folder, files | {name: content})
entry = pointer("meta.db", pointer("meta.db", 72))
main = pointer("meta.db", entry + 8)
write("bad/cycle", "meta.db", main, "<QQ", 40, main)
write("bad/outside", "meta.db", entry + 8, "<Q", 2**63)
write("bad/metrics", "meta.db", pointer("meta.db", 56) + 8, "<I", 2**32 - 1)
profiles = pointer("profile.db", 24)
thread = pointer("profile.db", profiles) + 48
write("bad/profiles", "profile.db", profiles + 8, "<IB", 2**32 - 1, 0)
write("bad/values", "profile.db", thread, "<Q", 2**61)
write("bad/index", "profile.db", pointer("profile.db", thread + 24) + 4, "<Q", 999)
END
    for folder in bad/*; do
        refused "$folder" ".db: it is damaged"
    done
}

@test "a database past a limit is refused" {
    with_writers <<'END'
def write(folder, thread, metrics):
    main = hpcdb.call("main", "a.c", 1, hpcdb.line("a.c", 2, own=lambda thread: dict.fromkeys(metrics, 1)))
    hpcdb.write(folder, hpcdb.files(hpcdb.Database([[main]], [thread], metrics)))
write("rank", {"RANK": 2**24}, ["a"])
write("thread", {"THREAD": 2**20}, ["a"])
write("metrics", {"THREAD": 0}, [f"m{number}" for number in range(257)])
END
    refused rank "below 16777216"
    refused thread "below 1048576"
    refused metrics "256 counters at most"
}
