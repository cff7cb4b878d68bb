#!/usr/bin/env bats
# Files written by the real tools. Expected figures are taken from the files by awk, or are the tools' own.
load helpers
load timers

setup() {
    needs_samples
    cd "$BATS_TEST_TMPDIR" || return
}

# adds_up PATH SELF CALLS: over all routines, peers and threads.
adds_up() {
    holds "([.routines[].self] | add | near($2; 1e-6)) and ([.routines[].calls] | add) == $3" \
        report "$1" --statistics sum --threads sum
}

# shellcheck disable=SC2016 # for awk
HOOK_SUMS='/^ +[0-9]+ +[0-9.]+ +[0-9.]+ .*@[0-9]/ { self += $4; calls += $6 } END { printf "%.9f %.0f", self, calls }'

@test "every Vernier sample has the figures in it" {
    for path in "$SAMPLES"/vernier/own-runs/* "$SAMPLES"/vernier/upstream/vernier-*; do
        find "$path" -type f -exec sed '/^Task 3 of 3/,$d' {} \; >text
        if grep -q 'Routine@' text; then
            read -r self calls <<<"$(awk "$HOOK_SUMS" text)"
        else
            read -r self calls <<<"$(awk 'NF > 4 && $NF ~ /^[0-9]+$/ && $(NF - 3) ~ /^[0-9]/ { self += $(NF - 3); calls += $NF }
                END { printf "%.9f %.0f", self, calls }' text)"
        fi
        adds_up "$path" "$self" "$calls"
    done
    holds '.run.peers == 2 and row("io@node@2").calls == 1 and row("Task").peers == 2 and row("only_on_rank_1").min == 0' \
        report "$SAMPLES/vernier/own-runs/0.5.0-single-stale-tail"
}

@test "every DrHook sample has the figures in it, or is declined" {
    for path in "$SAMPLES"/drhook/{unified-model,own-runs/{wall,cpu,callpath,packed}}; do
        read -r self calls <<<"$(awk "$HOOK_SUMS" "$path"/*)"
        adds_up "$path" "$self" "$calls"
    done
    holds 'row("KERNEL") | .self == 0.06 and .min == 0.045 and .max == 0.075 and .calls_sum == 12' \
        report "$SAMPLES/drhook/own-runs/wall"
    refused "holds no times" "$SAMPLES/drhook/own-runs/mem"
    log=$SAMPLES/drhook/fiat-2005/drhook_ex.log
    holds 'row("SUB2") | .calls == 2500 and .total == 0.002' report "$log"
    holds '.run.clock == "cpu" and row("SUB2").total == 0.01' report - < <(tail -n +173 "$log")
    holds 'row("SUB2").total == 0.005' report - < <(tail -n +218 "$log")
}

@test "every Arcane sample has the figures in it" {
    for path in "$SAMPLES"/arcane/{upstream-doc/*,own-runs/t*}; do
        read -r time calls <<<"$(awk '/^ +[0-9]/ { time += $3; calls += $1 } END { printf "%.9f %d", time / 1000, calls }' "$path")"
        holds "([.loops[].total] | add | near($time; 1e-9)) and ([.loops[].calls] | add) == $calls" report "$path" --threads sum
    done
    holds '.loops[0] | .total == 12345.678901 and .chunks == 2' report "$SAMPLES/arcane/own-runs/overflow.txt"
}

@test "Arcane's layout is byte for byte Arcane's" {
    loop='{"Name":"%s","TotalTime":%s,"NbLoop":%s,"NbChunk":%s}'
    # shellcheck disable=SC2059 # the format is the point
    printf "{\"AllLoops\":[{\"Loops\":[$loop,$loop,$loop]}]}" 'void Demo::flux(int, double)' 5999997 3 12 \
        'void Demo::eos()' 2000000 2 0 Unknown 999 1 0 >truncation.json
    # shellcheck disable=SC2059
    printf "{\"AllLoops\":[{\"Loops\":[$loop,$loop]}]}" huge 12345678901234 1 2 small 5000 1 1 >overflow.json
    for name in truncation overflow; do
        diff -B <(profkit report $name.json --layout arcane) "$SAMPLES/arcane/own-runs/$name.txt"
    done
}

@test "in every TAU sample the self times add up to the outermost timer, in routines and in paths" {
    for path in "$SAMPLES"/tau/*/; do
        whole=$(awk 'FNR == 3 { sub(/ GROUP=.*/, ""); whole += $(NF - 1) } END { printf "%.9f", whole / 1e6 }' "$path"/*)
        tables=.routines
        if grep -qE '^"[^"]* => .*GROUP=' "$path"/*; then
            tables+=', .call_trace'
        fi
        holds "[$tables] | all(map(.self) | add | near($whole; 1e-6))" report "$path" --all --statistics sum --threads sum
    done
    holds '.statements[0] | .line == 101 and .self == 1.119996' report "$SAMPLES/tau/matmult-sampling" --statements --peer-ids 1
    holds 'any(.comm_peers[]; .type == "broadcast" and .count == 64 and .bytes == 4664)' \
        report "$SAMPLES/tau/xmain-messages" --comm-peers --peer-ids 1
}

@test "every gprof report has the figures in it" {
    cd "$SAMPLES/gprof-text"
    holds '(row("find_char_unquote") | .self == 0.06 and .calls == 23480) and (row("eval") | .calls == 37 and .total == 0.18)
           and any(.call_graph[]; .caller == "eval" and .callee == "find_char_unquote" and .calls == 12980)' \
        report c-cycles.txt --routines --call-graph
    holds '(.routines | length) == 15 and (.routines[0] | unknown("calls")) and row("test_main(int, char**)").calls == 1' \
        report cxx-templates.txt
    holds '.run.self == 1.21 and row("past end of text").calls == 423617 and row("c3d::Struct::Read()").total == 0.15' \
        report darwin-bsd-style.txt
    holds '(row("daxpy_") | .self == 6.24 and .calls == 501499) and row("_daxpy_") == null' report fortran-two-reports.txt
    holds 'row("recursive_b").calls == 9 and any(.call_graph[]; .caller == "main" and .callee == "addInt" and .calls == 1)' \
        report line-mode-graph-only.txt --routines --call-graph
}

@test "the tables in published pages come back" {
    pages=$SAMPLES/../seeds
    holds '.loops[0] | (.name | contains("computeGeometricValues")) and .calls == 102 and .chunks == 3264
           and .total == 0.080491 and (.percent | near(57.0; 0.05))' report "$pages"/000_*
    holds 'row("LAPACK_zheev") | .self == 0.176658 and .calls == 3141' report "$pages"/001_*
    holds 'row("LAPACK_zheev").self == 0.178' report - < <(tail -n +31 "$pages"/001_*)
    holds 'row("gckpp_linearalgebra::kppdecomp") | .self == 801.03 and .calls == 11317370 and (.percent | near(16.5; 0.005))' \
        report "$pages"/002_*
    holds '.run.self == 15.77 and (row("bem_mod::rradwbem") | .self == 12.09 and .total == 12.82)' report "$pages"/004_*
}

# Figures from here on are those of the samples' SOURCES.md.

# self_by_rank FILE NAME VALUES
self_by_rank() {
    holds "[.routines[] | select(.name == \"$2\") | .self] | length == 4 and ([., $3] | transpose | all(.[0] - .[1] | near(0; 1e-9)))" \
        report "$SAMPLES/caliper/$1" --statistics per-peer
}

@test "Caliper's profiles by rank" {
    self_by_rank ranks4.cali 'flux<a=1, b/2>' '[0.0557355, 0.106221, 0.154695, 0.211057]'
    self_by_rank ranks4.json 'flux<a=1, b/2>' '[0.055925, 0.106393, 0.154845, 0.211245]'
    holds '(.routines[] | select(.name | startswith("flux")) | .calls == 5),
        [.routines[] | select(.name == "output") | [.peer, .self]] == [[1, 0.0302533]],
        (row("main") | .peer == 0 and .self == 0.0170213 and (.total | near(0.299137; 5e-7)))' \
        report "$SAMPLES/caliper/ranks4.cali" --statistics per-peer
    local old=$SAMPLES/caliper/lulesh-8ranks.json
    holds 'row("main") | .self == 0.121489 and .total == 5.882425' report "$old" --peer-ids 0
    holds '.run.peers == 8, (.routines | length) == 24,
        (row("CalcFBHourglassForceForElems") | [.min, .min_peer, .max, .max_peer] == [1.088315, 7, 1.276744, 5])' report "$old"
    holds '.process_summary[] | select(.name == "time outside regions") | .peers == 8' report "$old" --process-summary
}

@test "Caliper's spot files" {
    holds '(row("main") | .min == 0.286138 and .total == 0.312285 and .max == 0.362911),
        (row("halo") | (.min | near(0.000489; 5e-7)) and (.total | near(0.048878; 5e-7)) and .max == 0.160447 and .calls_sum == 20),
        (row("output") | .peers == 1 and (.mean_of_peers | near(0.030344; 5e-7)))' \
        report "$SAMPLES/caliper/spot4.cali" --sort total
    holds '(.routines | length) == 19, row("main").total == 1.250952, row("LagrangeNodal").total == 0.604766,
        row("CalcFBHourglassForceForElems").total == 0.239849' report "$SAMPLES/caliper/lulesh-spot.cali"
}

@test "Caliper's samples" {
    local file=$SAMPLES/caliper/cpi-sampled.json
    holds '.run.peers == 4 and .run.self == 2.299906' report "$file" --statistics sum
    holds '.run.self == 460, row("main").self == 255, row("mv2_shm_bcast").self == 43' \
        report "$file" --statistics sum --counter samples
}

@test "LULESH at five sizes, with its metadata" {
    while read -r ranks hosts main leap_frog min mean max; do
        profkit import "$SAMPLES/scaling/lulesh/${ranks}_cores.cali" --store "$ranks.db"
        holds ".run.peers == $ranks, (row(\"main\").total | near($main; 1e-6)),
            (row(\"LagrangeLeapFrog\").total | near($leap_frog; 1e-6)),
            (.call_trace[] | select(.frames[-2:] == [\"TimeIncrement\", \"MPI_Allreduce\"])
                | .min == $min and (.total | near($mean; 1e-6)) and .max == $max)" \
            report --store "$ranks.db" --routines --call-trace
        run -0 profkit sql --store "$ranks.db" --format csv \
            "SELECT value FROM facts WHERE key IN ('iterations', 'numhosts', 'problem_size') ORDER BY key"
        [[ $output == $'value\n800\n'"$hosts"$'\n30' ]]
    done <<'END'
27 1 47.238297 39.352254 1.971820 7.861510 13.065403
64 2 55.112951 43.675206 1.113965 11.411479 17.103269
125 4 56.238243 42.678407 2.274985 13.518908 18.770203
216 6 42.838467 33.906290 3.185336 8.873733 11.727499
343 10 52.588103 36.116036 1.754468 16.423965 22.391759
END
}

@test "E3SM's statistics" {
    holds '.run.peers == 9660, (.routines | length) == 587,
        (row("CPL:RUN_LOOP") | .peers == 9660 and .calls_sum == 927360 and (.total * 9660 | near(2156761; 1e-3))
            and (.total | near(223.267; 5e-4)) and [.max, .max_peer, .min, .min_peer] == [224.663, 2045, 0.021, 9617]),
        (row("o_i:diagnostic solve") | .peers == 9600 and (.mean_of_peers * 9600 | near(169.6892; 1e-6))),
        (row("CPL:FINAL_t_prf") | .approximate and unknown("total"))' report "$SAMPLES/gptl/pace/gptl_timing_stats_new.txt"
}

@test "E3SM's tree of one rank" {
    local file=$SAMPLES/gptl/pace/model_timing.0000
    holds '.run.threads == 1, (.routines | length) == 587, row("CPL:INIT").total == 177.64209,
        (row("CPL:RUN_LOOP") | .calls == 96 and .total == 224.661285),
        (row("o:PIO:PIOc_put_vars_tc") | .total == 0.061358 and unknown("self")),
        ([.routines[].self] | add) <= .run.self' report "$file" --peer-ids 0
    holds '[.call_trace[] | select(.partial and (.frames - ["?"] | length) == 1)] | length == 24' report "$file" --call-trace
}

@test "GPTL after imperfect nesting" {
    local file=$SAMPLES/gptl/gptl2dot/timing.0
    read -r timers total <<<"$(awk 'NF == 8 && $3 == "-" { n++; sum += $4 } END { printf "%d %.9f", n, sum }' "$file")"
    holds "(.routines | length) == $timers, ([.routines[].total] | add | near($total; 1e-6)),
        (.routines[] | unknown(\"self\")), row(\"3\").total == 46.432" report "$file"
}
