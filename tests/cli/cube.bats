#!/usr/bin/env bats
# Score-P's profiles. The figures are those that testdata/call-paths/cubex.py states.
# shellcheck disable=SC2016 # the names of OpenMP's regions
load helpers
load call-paths

cubex() {
    "$WRITERS/cubex.py" "$@"
}

# edited FILE OLD NEW: the usual profile, with that change to its anchor.xml.
edited() {
    with_writers <<END
files = cubex.members(cubex.solver())
assert b'''$2''' in files["anchor.xml"]
files["anchor.xml"] = files["anchor.xml"].replace(b'''$2''', b'''$3''', 1)
cubex.write("$1", files)
END
}

SOLVE='mesh::solve<double>(Grid&)'

@test "every rank, path and metric has its figures" {
    cubex a.cubex
    holds ".run | .program == \"solver\" and .peers == 4 and .elapsed == 11 and .clock == \"wall\"
           and [.counters[].name] == [\"time\", \"PAPI_TOT_INS\", \"bytes_sent\", \"bytes_received\"]" report a.cubex
    holds "(row(\"$SOLVE\") | .self == 5.5 and .calls == 10 and .min == 4 and .max_peer == 3 and .line == 20
                              and .file == \"src/solve.cc\" and .symbol == \"_ZN4mesh5solveIdEEvR4Grid\"),
           (row(\"setup\") | .self == 2 and .total == 3), row(\"main\").total == 11,
           (row(\"MPI_Allreduce\") | .runtime == \"mpi\" and .max == 3.5 and .max_peer == 0 and unknown(\"file\"))" report a.cubex
    holds "row(\"$SOLVE\").self == 5500 and row(\"main\").total == 5500" report a.cubex --counter instructions
    sums_hold '(row("MPI_Allreduce") | .self == 320 and .calls == 40), row("main").total == 320' a.cubex --counter bytes_sent
    sums_hold 'row("MPI_Allreduce").self == 640' a.cubex --counter bytes_received
    run -0 profkit report a.cubex --imbalance --counter bytes_sent
    says MPI_Allreduce
    never_says waiting
    profkit import a.cubex
    [[ $(profkit sql --format csv 'SELECT host FROM peers ORDER BY peer' | xargs) == "host n0 n0 n1 n1" ]]
    profkit runs show | grep -E 'metrics not read +max_time$'
}

@test "a counter of bytes has the routines that lead to them, each with all its calls" {
    with_writers <<'END'
def node(name, sent, *children):
    return cubex.Node(cubex.Region(name), {"time": [1], "visits": [1], "bytes_sent": [sent]}, list(children))
main = node("main", 0, node("halo", 0, node("MPI_Send", 64)), node("setup", 0, node("MPI_Send", 0)), node("work", 0))
metrics = [cubex.VISITS, cubex.TIME, cubex.Metric("bytes_sent", unit="bytes")]
cubex.write("a.cubex", cubex.members(cubex.Profile([main], [cubex.Location(0, 0)], metrics)))
END
    holds '(row("MPI_Send") | .self == 64 and .calls == 2), (row("halo") | .total == 64 and .calls == 1), row("work") == null' \
        report a.cubex --counter bytes_sent
    holds 'row("work").counters.bytes_sent.self == 0 and row("main").counters.bytes_sent.total == 64' \
        report a.cubex --counter time,bytes_sent
}

@test "byte order, compression, dense rows and gzip change no figure" {
    figures() {
        profkit import "$1" >/dev/null
        profkit sql --format csv "SELECT counter, peer, thread, name, self, total, calls FROM thread_counter_paths
                                  WHERE run = run_id('latest') AND total > 0 ORDER BY 1, 2, 3, 4"
    }
    cubex plain.cubex --threads 3
    figures plain.cubex >expected
    holds '.rows[0] | .self == 7 and .calls == 10' \
        sql "SELECT self, calls FROM thread_paths WHERE peer = 3 AND thread = 2 AND name LIKE '%omp for%'"
    for options in --big-endian --compressed --dense '--big-endian --compressed --dense'; do
        # shellcheck disable=SC2086
        cubex other --threads 3 $options
        same expected <(figures other)
    done
    gzip plain.cubex
    same expected <(figures plain.cubex.gz)
    same expected <(figures - <plain.cubex.gz)
}

@test "more threads than one pass holds" {
    with_writers <<'END'
ranks = 4100
leaves = [cubex.Node(cubex.Region(f"f{number}"), {}) for number in range(4100)]
leaves[-1].own["time"] = range(1, ranks + 1)
profile = cubex.Profile([cubex.Node(cubex.Region("main"), {}, leaves)], [cubex.Location(rank, 0) for rank in range(ranks)],
                        [cubex.Metric("time", "EXCLUSIVE", "UINT32", "sec")])
cubex.write("a.cubex", cubex.members(profile, cubex.Encoding(compressed=True, dense=True)))
END
    holds '.run.peers == 4100 and (row("f4099") | .self == 2050.5 and .max == 4100 and .max_peer == 4099 and unknown("calls"))' report a.cubex
}

@test "the summary counts workers as idle between parallel regions, and finds the serial time" {
    cubex a.cubex --threads 2
    # A worker has 5.5 s of work in the 11.25 s. Thread 0 has 3.5 s more, and 2 s in MPI.
    holds '(.summary | from_entries | .elapsed == 11.25 and .compute == 14.5 and .mpi == 2 and .openmp_idle == 6
            and (.parallel_efficiency | near(14.5 / 22.5; 1e-9))),
           (.advice[0] | .kind == "serial" and (.text | test("3.50 s .* setup")))' report a.cubex --summary
    profkit import a.cubex
    run -0 profkit report
    says "computation 64%, MPI 9%, OpenMP idle 27%"
    run -0 profkit report --imbalance
    says "Imbalance over threads"
    holds '(row("!$omp implicit barrier @solve.cc:30") | .runtime == "openmp" and .calls == 20),
           (row("!$omp for @solve.cc:24") | unknown("runtime")), row("main").calls == 1' report
}

@test "a task is counted once, and a device's stream is a further thread of its rank" {
    with_writers <<<'cubex.write("a.cubex", cubex.members(cubex.tasks_and_device()))'
    holds '.run | .peers == 2 and .threads == 2 and .elapsed == 4.5' report a.cubex
    sums_hold '(row("!$omp task @a.c:7") | .self == 2 and .total == 6 and .calls == 2), row("work").self == 4,
               row("!$omp barrier @a.c:9").self == 1, row("axpy").self == 8, row("app").total == 17' a.cubex
    profkit import a.cubex
    holds '[.rows[] | [.peer, .thread]] == [[0, 1], [1, 1]]' sql "SELECT peer, thread FROM thread_routines WHERE name = 'axpy'"
}

@test "namesakes, recursion, several roots, parameters, sampled and mangled names" {
    with_writers <<'END'
def node(region, seconds, *children):
    return cubex.Node(region, {"time": [seconds], "visits": [1]}, list(children))
walk = cubex.Region("walk")
roots = [node(cubex.Region("main"), 1, node(walk, 1, node(walk, 2)), node(walk, 4),
              node(cubex.Region("init", file="a.c", line=1), 8), node(cubex.Region("init", file="b.c", line=1), 16)),
         node(cubex.Region("_Z3endv"), 32, node(cubex.Region("caf\udce9", paradigm="sampling"), 64))]
cubex.write("a.cubex", cubex.members(cubex.Profile(roots, [cubex.Location(0, 0)], [cubex.VISITS, cubex.TIME])))
END
    holds '(row("walk") | .self == 7 and .total == 7 and .calls == 3), row("end()").total == 96,
           ([.routines[] | select(.symbol == "init") | [.file, .self]] == [["b.c", 16], ["a.c", 8]]),
           (.routines[0] | .self == 64 and unknown("calls")), (.run.notes.samples | test("estimates"))' report a.cubex
}

@test "narrow, fractional, negative and impossible values" {
    with_writers <<'END'
own = {"time": [1, float("nan")], "small": [200, 3], "signed": [-2, 300], "joules": [0.25, 1.5], "misses": [-117, 5]}
metrics = [cubex.TIME, cubex.Metric("small", dtype="UINT8"), cubex.Metric("signed", dtype="INT16"),
           cubex.Metric("joules", dtype="DOUBLE"), cubex.Metric("misses", "INCLUSIVE")]
profile = cubex.Profile([cubex.Node(cubex.Region("main"), own)], [cubex.Location(0, 0), cubex.Location(1, 0)], metrics)
cubex.write("a.cubex", cubex.members(profile, cubex.Encoding(big_endian=True)))
END
    run -0 profkit import a.cubex
    says "in misses, a figure has a minus sign"
    says "in time, a figure is nan"
    holds '[.rows[].self_sum] == [1, 203, 300, 1.75, 5]' sql 'SELECT self_sum FROM counters ORDER BY counter_number'
}

@test "an experiment's folder is its profile, whatever else is in it" {
    mkdir -p job/scorep-1 job/scorep-2
    cubex job/scorep-1/profile.cubex
    echo "junk" | tee job/scorep-1/{scorep.cfg,summary.cubex,MANIFEST.md}
    for folder in job/scorep-1/ job; do
        run -0 profkit import "$folder"
        says "cube, 4 peers"
        never_says "skipped"
    done
    run -2 profkit report job/scorep-1 -o job/scorep-1/profile.cubex
    cp job/scorep-1/* job/scorep-2
    run -3 profkit import job/scorep-1 job/scorep-2
    says "one run at a time"
}

@test "the page, exports, diff and check" {
    cubex base.cubex
    cubex new.cubex --slowdown 1.5
    every_output_works base.cubex new.cubex mesh::solve
    run -1 profkit check --baseline base new --counter instructions
    holds '.imbalance[0] | .lost == 2.25' report new --imbalance
}

@test "what is not read is declined by name" {
    edited a.cubex '"CLUSTERING" value="OFF"' '"CLUSTERING" value="ON"'
    refused a.cubex "iterations are clustered"
    edited a.cubex '<uom>sec</uom>' '<uom>sec</uom><metric id="99"><uniq_name>mpi</uniq_name></metric>'
    refused a.cubex "Scalasca's summary.cubex"
    edited a.cubex '<name>thread 0' '<name>aggregated threads'
    refused a.cubex "SCOREP_PROFILING_FORMAT"
    edited a.cubex 'version="4.4"' 'version="5.0"'
    refused a.cubex 'Cube version "5.0"'
    printf '<?xml version="1.0"?>\n<cube version="3.0">\n' | gzip >a.cube.gz
    refused a.cube.gz "Cube 3"
    cubex a.cubex
    printf '\200' | dd of=a.cubex bs=1 seek=124 conv=notrunc status=none
    refused a.cubex "8 GiB"
    with_writers <<<'cubex.write("a.cubex", {"PaxHeader": b"19 size=9000000000\n"})'
    printf x | dd of=a.cubex bs=1 seek=156 conv=notrunc status=none
    refused a.cubex "8 GiB"
}

@test "damaged definitions and values are refused, with the cause" {
    while IFS='|' read -r old new words; do
        edited a.cubex "$old" "$new"
        refused a.cubex "$words"
    done <<'END'
</program>||XML is damaged
calleeId="1"|calleeId="2"|region 2, which is not defined
<region id="4"|<region id="1"|two regions
<location Id="0"|<location Id="9"|not numbered from 0 to 3
MPI Rank 1|MPI Rank 0|thread 0 of rank 0 twice
<rank>0</rank>|<rank>16777216</rank>|below 16777216
bytes_sent|bytes_received|two metrics are called bytes_received
END
    with_writers <<'END'
def write(name, member, change, compressed=False):
    files = cubex.members(cubex.solver(), cubex.Encoding(compressed=compressed))
    files[member] = change(files[member])
    cubex.write(name + ".cubex", {name: content for name, content in files.items() if content})
write("rows", "1.index", lambda index: index[:18] + b"\xff\xff\xff\xff" + index[22:])
write("node", "1.index", lambda index: index[:-4] + struct.pack("<I", 99))
write("short", "1.data", lambda data: data[:-8])
write("lost", "1.data", lambda data: b"")
write("table", "1.data", lambda data: data[:35] + b"\xff" * 8 + data[43:], True)
write("stream", "1.data", lambda data: data[:-1] + bytes([data[-1] ^ 1]), True)
write("gzip", "anchor.xml", lambda xml: xml[:-20], True)
END
    refused rows.cubex "1.index, of the metric time, is damaged: its size"
    refused node.cubex "an unknown one"
    refused short.cubex "1.data, of the metric time, is damaged: its size"
    refused lost.cubex "1.data, of the metric time, is missing"
    refused table.cubex "does not inflate"
    refused stream.cubex "does not inflate"
    refused gzip.cubex "anchor.xml: its gzip data is damaged"
}

@test "a file cut anywhere is refused" {
    cubex whole
    for size in 100 $(seq 512 256 $(($(stat -c %s whole) - 512))); do
        head -c "$size" whole >a.cubex
        refused a.cubex "cut short"
    done
}

@test "a profile past a limit is refused" {
    with_writers <<'END'
def write(name, old, new):
    files = cubex.members(cubex.solver())
    cubex.write(name, files | {"anchor.xml": files["anchor.xml"].replace(old, new + old, 1)})
write("deep.cubex", b"</program>", b'<cnode calleeId="1">' * 1000001)
files = cubex.members(cubex.solver())
xml = files["anchor.xml"].replace(b"</program>", b'<cnode calleeId="1"/>' * 320000 + b"</program>")
cubex.write("wide.cubex", {"anchor.xml": xml.replace(b"<location ", b'<location Id="0"/>' * 320000 + b"<location ", 1)})
metrics = [cubex.Metric(f"m{number}") for number in range(257)]
main = cubex.Node(cubex.Region("main"), {metric.name: [1] for metric in metrics})
cubex.write("metrics.cubex", cubex.members(cubex.Profile([main], [cubex.Location(0, 0)], metrics)))
END
    refused deep.cubex "1000000 frames at most"
    refused wide.cubex "100000000000 at most"
    refused metrics.cubex "256 counters at most"
}

@test "a summary of threads on the wall clock does not say that they are added" {
    cubex a.cubex --threads 2
    profkit import --summary-only a.cubex
    run -0 profkit report --summary
    says "Each routine has the time of its slowest thread."
    [[ $output != *"are added"* ]]
}
