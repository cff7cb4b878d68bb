#!/usr/bin/env bats
load helpers
load timers

@test "GNU and BSD reports give the printed figures and arcs" {
    for style in gnu bsd; do
        holds '[.routines[] | [.name, .self, .total, .calls]] | sort == [["even", 3, 5, 4], ["main", 1, 10, null],
               ["odd", 1, 1, 3], ["std::map<int, char>::at(int const&) [abi:cxx11]", 4, 4, 8], ["tree_mod::walk", 1, 3, 7]]' \
            report "$TIMERS/gprof-$style.txt"
        holds '[.call_graph[] | select(.caller != null) | [.caller, .callee[:4], .calls, .self, .children]] | sort == [
               ["even", "odd", 3, null, null], ["even", "std:", 4, 2, 0], ["main", "even", 2, 4, 2], ["main", "tree", 1, 1, 2],
               ["odd", "even", 2, null, null], ["tree_mod::walk", "std:", 4, 2, 0], ["tree_mod::walk", "tree", 6, null, null]]' \
            report "$TIMERS/gprof-$style.txt" --call-graph
    done
}

@test "either table alone is enough" {
    sed '/Call graph/,$d' "$TIMERS/gprof-gnu.txt" >flat
    holds 'row("tree_mod::walk").total == 3 and (row("even") | .self == 3 and .total == null)' report flat
    sed '1,/Call graph/d' "$TIMERS/gprof-gnu.txt" >graph
    holds '.run.self == 10 and (row("even") | .self == 3 and .total == 5)' report graph
}

@test "the top of a pasted table keeps its percentages" {
    { echo 'It shows:' && sed -n '4,7s/^ */    /p' "$TIMERS/gprof-gnu.txt" && printf '  ... etc ...\n\nWhy?'; } >post
    holds 'row("even").percent == 30' report post
    run -0 profkit report post
    says "lists only 70.0%"
}

@test "translated headings, UTF-16 and CRLF" {
    sed 's/Flat profile/Flaches Profil/; s/^ time .*/ Zeit Sekunden Sekunden Aufrufe  s\/Aufru  s\/Aufru Name/
         s/^index % time.*/Index % Zeit Selb. Kinder aufgerufen Name/; s/$/\r/' "$TIMERS/gprof-gnu.txt" |
        iconv -t UTF-16 >bericht.txt
    holds 'row("even") | .self == 3 and .total == 5' report bericht.txt
}

@test "a second report in the file is named, not added" {
    cat "$TIMERS/gprof-gnu.txt" "$TIMERS/gprof-bsd.txt" >both
    holds '.run.self == 10 and row("even").calls == 4' report both
    run -0 profkit report both
    says "more than one report"
}

@test "a report by line gives hot lines" {
    {
        sed -n 1,5p "$TIMERS/gprof-gnu.txt"
        echo ' 75.00      3.00     3.00                             f(int) (a.c:12 @ 11a9)'
        echo ' 25.00      4.00     1.00        5     0.20     0.20  f(int) (a.c:10 @ 1190)'
    } >lines
    holds '(row("f(int)") | .self == 4 and .calls == 5) and [.statements[] | [.line, .self]] == [[12, 3], [10, 1]]' \
        report lines --routines --statements
}

@test "a clone's call from its own routine is not counted twice" {
    printf '%s\n' 'index % time    self  children    called     name' \
        '[1] 100.0 1.00 2.00 5 f(int) [1]' '   2.00 0.00 3/3 f(int) [clone .part.0] [2]' '-----------' \
        '   2.00 0.00 3/3 f(int) [1]' '[2] 66.7 2.00 0.00 3 f(int) [clone .part.0] [2]' >clones
    holds '[.routines[] | [.name, .self, .total, .calls]] == [["f(int)", 3, 3, 5]]' report clones
}

@test "decimal commas are refused, not misread" {
    sed '7s/\./,/g' "$TIMERS/gprof-gnu.txt" >commas
    refused "commas:7: this row is damaged" commas
}

@test "what gprof prints of a real program has the program's own counts" {
    needs gcc gprof
    printf '%s\n' 'void leaf(void) {} void down(int n) { leaf(); if (n) down(n - 1); }' \
        'int main(void) { for (int i = 0; i < 5; i++) down(3); }' >calls.c
    gcc -pg -O0 calls.c -o calls && ./calls
    for style in -b -T; do
        gprof "$style" calls >report.txt
        holds 'row("leaf").calls == 20 and row("down").calls == 20' report report.txt
    done
}

@test "a report without rows says why" {
    sed -n 1,5p "$TIMERS/gprof-gnu.txt" >empty
    refused "has a heading but no rows" empty
}
