#!/usr/bin/env bats
# Runs with thousands of items, which are stored as stretches and listed on several cores.
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# gives QUERY ROW...: the result's rows, as CSV, from the stock shell and from profkit.
gives() {
    local query=$1
    shift
    same <(printf '%s\n' "$@") <(sqlite3 -csv profkit.db "$query" | tr -d '\r')
    same <(printf '%s\n' "$@") <(profkit sql "$query" --format csv | tail -n +2)
}

# On rank r, main calls fK with K x (r + 1) samples, but rank 1 lacks the even ones. big has 5e9 x (r + 1).
three_ranks() {
    local rank
    mkdir run
    for rank in 0 1 2; do
        seq 2000 | awk -v r="$rank" 'r != 1 || $1 % 2 { print "main;f" $1, $1 * (r + 1) }' >"run/stacks.$rank"
        echo "main;big $((5000000000 * (rank + 1)))" >>"run/stacks.$rank"
    done
    profkit import run >/dev/null
    gives "SELECT count(*) FROM stored_item WHERE kind = 1" 0
}

@test "the views unfold the peers and spreads of stretched items" {
    three_ranks
    local arcs="(SELECT id, callee, peers, self_sum, CAST(substr(callee, 2) AS INTEGER) AS k FROM arcs)
                JOIN spreads USING (id) WHERE view_name = 'arcs' AND figure = 'self'"
    gives "SELECT count(*) FROM $arcs AND k % 2 = 1 AND peers = 3 AND self_sum = 6 * k AND min = k AND min_peer = 0
           AND max = 3 * k AND max_peer = 2 AND squares = 14 * k * k" 1000
    gives "SELECT count(*) FROM $arcs AND k % 2 = 0 AND peers = 2 AND self_sum = 4 * k AND min = 0 AND min_peer = 1
           AND max = 3 * k AND max_peer = 2 AND squares = 10 * k * k" 1000
    # 14 x 25e18 is 37 x 2^63 and this.
    gives "SELECT squares_high, squares_low FROM $arcs AND callee = 'big'" 37,8735234636373295104
}

@test "reports and merges read the peers and spreads of stretched items" {
    three_ranks
    profkit merge profkit.db --store other.db
    for store in profkit.db other.db; do
        # shellcheck disable=SC2016 # jq's variable
        holds 'def arc($callee): .call_graph[] | select(.callee == $callee) | [.peers, .min, .min_peer, .max, .max_peer];
               arc("f7") == [3, 7, 0, 21, 2] and arc("f1998") == [2, 0, 1, 5994, 2] and
               (.call_graph[0].stddev | near(5e9 * (2 / 3 | sqrt); 1)) and (.call_graph | length) == 2001' \
            report --store $store --call-graph --item all
    done
}

@test "a lone peer's routines keep their figures in stretches" {
    { echo 'profkit-raw 1' && echo 'method interval' && echo 'path id=1 name=main calls=1 self=0' &&
        seq 2000 | awk '{ print "path id=" $1 + 1, "parent=1 name=f" $1, "calls=" $1, "self=" $1 "000000000" }' &&
        echo end; } >app_i_0.out
    profkit import app_i_0.out >/dev/null
    gives "SELECT count(*) < 400 FROM stored_item WHERE kind = 0" 1
    gives "SELECT count(*) FROM routines WHERE name = 'f' || calls_sum AND symbol = name AND calls = calls_sum
           AND self = calls AND total = self AND self_max = self AND peers = 1 AND first_absent IS NULL" 2000
    holds 'row("f7") | .calls == 7 and .self == 7 and .total == 7' report --item all
    holds '[.routines[].name] == ["f2000", "f1999"]' report --item 2 --sort self
}

@test "an import replaces a store's views if they are not this build's" {
    gunzip <"$TESTDATA/compatibility/2/store.db.gz" >profkit.db
    seq 2000 | sed 's/.*/main;f& &/' | profkit import - >/dev/null
    gives "SELECT count(*), sum(self_sum = substr(name, 2) + 0) FROM routines WHERE run = (SELECT id FROM latest_run)" 2001,2001
    renewed=$(sqlite3 profkit.db 'PRAGMA schema_version')
    profkit runs tag latest a=b
    [[ $(sqlite3 profkit.db 'PRAGMA schema_version') == "$renewed" ]]
}

@test "a damaged stretch is refused" {
    three_ranks
    cp profkit.db sound.db
    for change in "',3,-1,[0,', ',4,-1,[0,'" "',2,1,[0,', ',2,99999999999,[0,'" "',2],0', '],0'" \
        "',2],0', ',2,2],0'" "',0,0]', ',0,0,0,0,0]'" "'[[', '[[99999'" "',0,0,', ',-1,0,'"; do
        cp sound.db profkit.db
        sqlite3 profkit.db "UPDATE stored_stretch SET items = replace(items, $change)"
        run -3 profkit report --call-graph
        says "the store is damaged"
    done
}

@test "a long call graph has each routine once, between its own neighbours" {
    # fK has 10,000 + K samples, of which gK has K.
    seq 6000 | awk '{ print "main;f" $1, 10000; print "main;f" $1 ";g" $1, $1 }' >stacks
    # A block becomes one line of names, with a star before its own.
    blocks() {
        profkit report stacks --call-graph "$@" | sed '1,/ routine$/d' |
            awk '!NF { print line; line = ""; next } /^[ 0-9]/ && !/left out/ { line = line (/^ *[0-9]+\.[0-9] / ? " *" : " ") $NF }
                 END { print line }'
    }
    same <(blocks --item all) <(
        echo " *main $(seq -f 'f%g' 6000 -1 1 | paste -sd ' ')"
        seq 6000 -1 1 | sed 's/.*/ main *f& g&/'
        seq 6000 -1 1 | sed 's/.*/ f& *g&/'
    )
    run -0 profkit report stacks --call-graph --item 2
    says "f5989"
    never_says "f5988"
    says "(5988 more)"
}

@test "with threads apart, a routine has the neighbours of its own thread" {
    printf '%s\n' 'profkit-raw 1' 'method interval' \
        'path id=1 name=main calls=1 self=9000' 'path id=2 parent=1 name=first calls=1 self=1000' \
        'thread 1' 'path id=1 name=main calls=1 self=5000' 'path id=2 parent=1 name=second calls=1 self=2000' \
        'thread 2' 'path id=1 name=main calls=1 self=1000' 'path id=2 parent=1 name=third calls=1 self=3000' \
        end >app_i_0.out
    same <(profkit report app_i_0.out --call-graph --threads split | awk '$NF ~ /^(main|first|second|third)$/ { print $1, $NF }') \
        <(printf '%s\n' '0 main' '0 first' '1 main' '1 second' '2 main' '2 third' \
            '2 main' '2 third' '1 main' '1 second' '0 main' '0 first')
}
