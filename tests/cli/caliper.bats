#!/usr/bin/env bats
# Caliper's files. ranks.cali, ranks.json and spot.cali are of one run, with these self times in seconds:
#
#                          rank 0    1    2
#   (no region)              0.25 0.25 0.25
#   main                     0.5  0.5  0.5
#     solve                  1.5  1    0.5
#       flux                 2    4    6
#       MPI_Wait             4.5  2.5  0.5
#     MPI_Wait               0.5  1    0.5
#     dump/a=1,b                       1.5
load helpers
load timers

CALIPER=$TIMERS/caliper

@test "a profile by rank, in either syntax" {
    for file in ranks.cali ranks.json; do
        holds '(row("flux") | .self == 4 and .min == 2 and .min_peer == 0 and .max == 6 and .max_peer == 2),
            (row("MPI_Wait") | .max == 5 and .min == 1), (row("dump/a=1,b") | .self == 0.5 and .peers == 1),
            (row("main").total | near(27.5 / 3; 1e-9)), (.routines | length) == 5' report "$CALIPER/$file"
    done
    holds 'row("flux").calls == 20' report "$CALIPER/ranks.cali"
    holds 'row("flux") | unknown("calls")' report "$CALIPER/ranks.json"
}

@test "another sum is a counter" {
    holds 'row("dump/a=1,b").self == 4096, row("main").total == 4096, row("flux").self == 0' \
        report "$CALIPER/ranks.cali" --counter ibw.bytes.written --statistics sum
}

@test "time outside all regions is a statistic, with a note if there is much of it" {
    run -0 profkit report "$CALIPER/ranks.cali" --process-summary
    [[ $output =~ outside\ regions\ +(0.25|250\ ms) ]]
    never_says "over a tenth"
    sed 's/=0.25$/=5.25/' "$CALIPER/ranks.cali" >much.cali
    run -0 profkit report much.cali
    says "over a tenth of the time lies outside all regions"
}

@test "spot has the sums of the profile by rank, without its time series" {
    for file in ranks spot; do
        profkit report "$CALIPER/$file.cali" --format json | jq -c '.routines[] | [.name, .self, .total, .calls]' >$file
    done
    same ranks spot
}

@test "spot has extremes only of the figures that the file states" {
    holds '(row("flux") | .min == 2 and .max == 6 and unknown("max_peer") and (.stddev | near(8 / 3 | sqrt; 1e-5))),
        (row("solve"), row("MPI_Wait") | unknown("min") and unknown("max"))' report "$CALIPER/spot.cali"
    holds '(row("solve") | .min == 7 and .max == 8 and unknown("stddev")), (row("MPI_Wait") | unknown("max"))' \
        report "$CALIPER/spot.cali" --sort total
    holds '[.call_trace[] | select(.frames[-1] == "MPI_Wait") | [.min, .max]] | sort == [[0.5, 1], [0.5, 4.5]]' \
        report "$CALIPER/spot.cali" --call-trace
}

@test "old spot files, which have no sums" {
    sed 's/data=sum#inclusive/data=any#inclusive/; /ref=34=50/d' "$CALIPER/spot.cali" >old.cali
    holds '.run.peers == 3, (row("flux") | .self == 4 and .max == 6), row("solve").self == 1' report old.cali
    holds '.run.notes[] | select(test("not over how many ranks"))' report old.cali
    sed -i 's/mpi.world.size/other/' old.cali
    refused "no jobsize or mpi.world.size" old.cali
}

@test "a rounded mean does not take ranks away from a region" {
    sed 's/attr=22,data=3/attr=22,data=1000/; s/=1.5=1.5=1.5=1.5=2/=0.000001=0.000009=0.000002=0.001600=1000/' \
        "$CALIPER/spot.cali" >short.cali
    holds 'row("dump/a=1,b").peers == 1000, row("flux").peers == 3' report short.cali
}

@test "spot of one rank is that rank" {
    sed -E 's/attr=22,data=3/attr=22,data=1/' "$CALIPER/spot.cali" >one.cali
    holds '.run.peers == 1 and row("flux").self == 12' report one.cali --peer-ids 0
}

@test "a trace gives calls, and threads by their handles" {
    holds '(row("solve") | .self == 80e-6 and .calls == 2), (row("main") | .self == 9e-6 and .calls == 1),
        row("flux").thread == 1' report "$CALIPER/trace.cali" --threads split
}

@test "in a trace of inclusive times, the ends of iterations add nothing to their loop" {
    sed '/__rec=ctx/,$d; s/data=time.duration.ns/data=time.inclusive.duration.ns/' "$CALIPER/trace.cali" >loop.cali
    printf '__rec=%s\n' 'node,id=45,attr=8,data=event.end#iteration#solve,parent=17' \
        ctx,ref=31,attr={45=40\,data=0=3000,45=40\,data=1=4000,42=40\,data=solve=8000} \
        ctx,ref=30,attr=42=40,data=main=9000 globals,attr=23,data=30 >>loop.cali
    echo '{"data": [[0, null, 3000, 1], [1, null, 4000, 1], [null, "solve", 8000, 1], [null, "main", 9000, 0]],
        "columns": ["event.end#iteration#solve", "event.end#region", "time.inclusive.duration.ns", "path"],
        "column_metadata": [{"is_value": true}, {"is_value": true}, {"is_value": true}, {"is_value": false}],
        "nodes": [{"label": "main"}, {"label": "solve", "parent": 0}]}' >loop.json
    for file in loop.cali loop.json; do
        holds '(row("solve") | .total == 8e-6 and .calls == 1), row("main").self == 1e-6' report $file
    done
}

@test "a long trace is added up as it is read" {
    { cat "$CALIPER/trace.cali" && yes '__rec=ctx,ref=31,attr=42=40,data=solve=1000' | head -n 200000; } >long.cali
    holds 'row("solve") | .calls == 200002 and (.self | near(0.20008; 1e-12))' report long.cali
}

@test "samples give stacks and lines, and their number is no count of calls" {
    holds '(row("dot(int)") | .self == 1.5 and unknown("calls")), row("main").total == 2,
        row("<no symbol in libblas.so.3>").self == 0.5, .run.method == "sampling"' report "$CALIPER/sampled.cali"
    holds 'row("dot(int)").self == 300' report "$CALIPER/sampled.cali" --counter samples
    holds '.statements == [.statements[0]] and (.statements[0] | .line == 12 and .self == 1.5)' \
        report "$CALIPER/sampled.cali" --statements
}

@test "a file for each process is ranked by its globals, else by its name's order" {
    mkdir ordered stated
    for rank in 0 1; do
        sed "s/solve=50000/solve=${rank}50000/" "$CALIPER/trace.cali" >ordered/$rank.cali
        sed "s/data=problem_size/data=mpi.rank/; s/attr=23,data=30/attr=23,data=$((1 - rank))/" \
            ordered/$rank.cali >stated/$rank.cali
    done
    holds 'row("solve") | .max == 180e-6 and .max_peer == 1' report ordered
    holds 'row("solve") | .max == 180e-6 and .max_peer == 0' report stated
}

@test "a unit that the file does not state is guessed aloud, and can be given" {
    sed 's/time.duration.ns/time.duration/' "$CALIPER/trace.cali" >whole.cali
    run -0 profkit report whole.cali
    says "taken as microseconds"
    holds 'row("solve").self == 0.08' report whole.cali
    holds 'row("solve").self == 80' report whole.cali --input-time-unit ms
    sed 's/, "attribute.unit": "sec"//' "$CALIPER/ranks.json" >fractions.json
    run -0 profkit report fractions.json
    says "taken as seconds"
    holds 'row("flux").self == 4' report fractions.json
    holds 'row("flux").self == 4' report "$CALIPER/ranks.json" --input-time-unit ms
}

@test "inclusive times alone give self times; beside exclusive ones they are not used" {
    sed 's/data=sum#rc.count,parent=17/data=iscale#sum#time.duration.ns,parent=16/' "$CALIPER/ranks.cali" >both.cali
    holds 'row("solve").total == 7.5' report both.cali
    echo '{"data": [[5.5, 0], [2.5, 1]], "columns": ["time (inc)", "path"], "nodes": [{"label": "a"},
        {"label": "b", "parent": 0}], "column_metadata": [{"is_value": true}, {"is_value": false}]}' >inclusive.json
    holds 'row("a") | .self == 3 and .total == 5.5' report inclusive.json
}

@test "metadata become facts, and cannot pose as profkit's own" {
    sed 's/data=problem_size/data=cpu seconds/' "$CALIPER/spot.cali" >posing.cali
    for file in "$CALIPER"/{spot.cali,ranks.json} posing.cali; do
        profkit import "$file"
    done
    run -0 profkit sql --format csv "SELECT run, key FROM facts WHERE value = '30' ORDER BY run"
    [[ $output == $'run,key\n1,problem_size\n2,problem_size\n3,metadata.cpu seconds' ]]
}

@test "records among a program's output" {
    { echo 'Running problem size 30' && sed '20a step 1 done' "$CALIPER/ranks.cali" && echo 'Done.'; } >job.out
    holds 'row("flux").self == 4' report job.out
}

@test "damaged records are refused with their line" {
    while IFS='|' read -r edit message; do
        sed "$edit" "$CALIPER/ranks.cali" >bad.cali
        refused "$message" bad.cali
    done <<'END'
23s/=1$//|bad.cali:23: the row has 3 attributes and 2 values
23s/ref=30/ref=77/|bad.cali:23: no line above defines a node '77'
23s/attr=40/attr=30/|bad.cali:23: node 30 is no attribute
23s/^__/x/|bad.cali:23: this record is damaged
23s/data=0/data=-1/|bad.cali:23: mpi.rank must be a whole number
23s/data=0/data=16777216/|below 16777216
13s/id=31/id=30/|bad.cali:13: node 30 is defined again
13s/id=31,//|bad.cali:13: a node needs numbers
/ctx,ref/d|none of its rows is of a region
s/sum#sum#time.duration/power/; s/sum#ibw/max#ibw/|no column is a time or a sum that profkit knows (it has: power,
s/attr=22,data=3/attr=22,data=99999999999/|its mpi.world.size must be a whole number
END
    cat "$CALIPER/ranks.cali" "$CALIPER/ranks.cali" >joined.cali
    refused "if two files were joined here" joined.cali
}

@test "a figure that is no number costs a warning" {
    sed '23s/=0.5=/=nan=/' "$CALIPER/ranks.cali" >odd.cali
    run -0 profkit report odd.cali
    says "odd.cali:23:"
}

@test "damaged JSON is refused with its place" {
    while IFS='|' read -r edit message; do
        sed "$edit" "$CALIPER/ranks.json" >bad.json
        refused "$message" bad.json
    done <<'END'
s/\[2, 1.5, 5\]/[2, 1.5]/|data[18] has 2 cells for 3 columns
s/\[2, 1.5, 5\]/[2, 1.5, 6]/|data[18] leads to a node that the file lacks
s/"main"/"main", "parent": 1/|a node is its own ancestor
s/"time", //|one length for columns and column_metadata
s/"time"/"Avg time\/rank"/|(it has: Avg time/rank)
$d|the JSON is damaged or cut short
END
}

@test "no cut file passes for a whole one" {
    for file in ranks.cali spot.cali ranks.json; do
        for ((size = 40; size < $(wc -c <"$CALIPER/$file") - 2; size += 53)); do
            head -c $size "$CALIPER/$file" >short
            run profkit report short
            ((status == 3)) || { [[ $file == ranks.cali ]] && ((status == 0)) && says "if it was cut short"; }
        done
    done
}

@test "a row past the limit of values is refused" {
    {
        cat "$CALIPER/trace.cali"
        seq 100 10100 | awk '{ print "__rec=node,id=" $1 ",attr=20,data=r,parent=" ($1 == 100 ? 30 : $1 - 1) }'
    } >deep.cali
    refused "a row may have 10000 values at most" deep.cali
}
