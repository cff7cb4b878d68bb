#!/usr/bin/env bats
load helpers
load timers

loops_json() {
    printf '{"Version":"1","AllLoops":[{"Loops":[{"Name":"flux","TotalTime":%s,"NbLoop":3,"NbChunk":12}]}]}\n' "$1"
}

@test "the block in a log is found, and --loops is its default report" {
    holds '(has("routines") | not) and [.loops[] | [.name, .calls, .chunks, .total, .iterations]] ==
           [["void Sim::flux(int, double)", 4, 14, 0.006, null], ["void Sim::eos()", 2, 0, 0.002, null],
            ["2 pass filter", 1, 0, 0.001, null]]' report "$TIMERS/arcane.log"
    holds '.loops[0].total_per_chunk | near(0.0085 / 14; 1e-12)' report "$TIMERS/arcane.log"
    holds '.loops[0] | .total == 0.0085 and (.total_per_chunk | near(0.0085 / 14; 1e-12))' \
        report "$TIMERS/arcane.log" --threads sum
    holds '[.loops[].name] == ["void Sim::eos()"]' report "$TIMERS/arcane.log" --match eos
}

@test "a loop that Arcane dropped for a tie is reported" {
    run -0 profkit report "$TIMERS/arcane.log"
    says "lists 7 of the 8 loop calls"
}

@test "of several blocks the last is read" {
    { cat "$TIMERS/arcane.log" && sed 's/ 2\.000 / 3.000 /' "$TIMERS/arcane.log"; } >twice.log
    holds '.run.peers == 1 and .loops[1].total == 0.003 and .loops[1].calls == 2' report twice.log
}

@test "fields that touch, in an indented table, and the table of 2022" {
    printf '    %s\n' '     Ncall    Nchunk     T (ms)  Tck (ns)     %  name' \
        '1234567890123456789012345678.9016172839450617  99.9  huge' >wide
    holds '.loops[0] | .calls == 1234567890 and .chunks == 1234567890 and .total == 12345.678901' report wide
    printf '%10s%10s%10s%10s%s\n' Ncall Nchunk 'T (us)' 'Tck (ns)' '' 3 12 6000 500000 '  flux' >old
    holds '.loops[0] | .name == "flux" and .total == 0.006' report old
}

@test "the JSON files are ranks, with exact times" {
    mkdir listing
    loops_json 6000001 >listing/loop_profiling.0.json
    loops_json 8000001 >listing/loop_profiling.2.json
    holds '.loops[0] | .total == 0.007000001 and .max_peer == 2 and .chunks == 12' report listing
    holds '.imbalance[0] | .name == "flux" and .lost == 0.001' report listing --imbalance
}

@test "bad JSON is refused with its place" {
    loops_json 1 | head -c 60 >cut.json
    refused "cut.json:1: the JSON is damaged" cut.json
    loops_json '"6 ms"' >text.json
    refused "AllLoops[0].Loops[0]" text.json
}

@test "--loops on a run without loops says what provides them" {
    refused "Arcane" "$TIMERS/vernier" --loops
}

@test "a log cut off above or within its table says so" {
    sed '/Ncall/,$d' "$TIMERS/arcane.log" >above.log
    refused "no rows of loop statistics" above.log
    sed '/Sim::eos/,$d' "$TIMERS/arcane.log" >within.log
    run -0 profkit report within.log
    says "may be cut short"
}
