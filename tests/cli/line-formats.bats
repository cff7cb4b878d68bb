#!/usr/bin/env bats
# The readers of line counts.
load helpers

CASES=$TESTDATA/lines

# counts_are "LINE=COUNT ..." PATH...
counts_are() {
    local wanted=$1 found
    shift
    found=$(profkit report --statements --format json "$@" |
        jq -r '.statements | sort_by(.file, .line) | map("\(.line)=\(.count)") | join(" ")')
    [[ $found == "$wanted" ]] || { echo "found: $found" && return 1; }
}

# refused FILE LINE TEXT
refused() {
    run -3 profkit import "$1"
    says "$1:$2: "
    says "$3"
    [[ ! -e profkit.db ]]
}

build_counted() {
    needs g++ gcov
    cp "$CASES/counted.cc" .
    g++ --coverage -O0 counted.cc -o counted
    ./counted
}

COUNTED="2=1540 4=1540 7=0 9=0 12=1 14=1 15=1501 16=1500 17=41 18=40 19=1 20=0 21=1"

@test "a Sun listing: labels and continuation digits are not counts, and a line has its largest block" {
    counts_are "2=1 4=6 5=6 6=1 7=0 10=1" "$CASES/acc.f.tcov"
    run -0 profkit import "$CASES/acc.f.tcov"
    says "6 counted lines"
    never_says "profkit:"
    holds '.statements[0] | .file == "acc.f" and .line == 4 and .percent == 40 and
           .source == "      if (i .gt. 4) k = k + i"' report --statements
}

@test "Sun listings that are joined, edited, or made with -a" {
    cat "$CASES/acc.f.tcov" "$CASES/acc.f.tcov" >two.tcov
    holds '[.statements[] | select(.line == 4) | .file] == ["two", "two#2"]' report two.tcov --statements
    sed 1d "$CASES/acc.f.tcov" >edited.tcov
    run -0 profkit import edited.tcov
    says "line numbers are wrong"
    sed '3s/^ \{11\}/      1 -> /' "$CASES/acc.f.tcov" >all.tcov
    run -0 profkit import all.tcov
    says "tcov -a"
}

@test "Sun's .d: repeated lines are blocks, a negative count has wrapped, and the source is found beside it" {
    printf '5 6\n2 1\n4 2\n4 6\n7 -2\n' >acc.d
    printf 'line %s\n' 1 2 3 4 5 6 7 >acc.f
    counts_are "2=1 4=6 5=6 7=4294967294" acc.d
    holds '.statements[0] | (.file | endswith("/acc.f")) and .source == "line 7"' report acc.d --statements
    printf 'acc.o: acc.f\n' >make.d
    run -3 profkit import make.d
}

@test "tcovd: objects add up, blocks do not" {
    mkdir app.profile
    printf '%s\n' 'TCOV-DATA-FILE-VERSION: 2.0' 'OBJFILE: /b/empty.o' 'TIMESTAMP: 9 0' 'OBJFILE: /b/a.o' 'TIMESTAMP: 9 0' \
        'SRCFILE: /b/a.h' $'\t\t4\t2' $'\t\t4\t6' 'OBJFILE: /b/b.o' 'SRCFILE: /b/a.h' $'\t\t4\t10' $'\t\t9\t0' >app.profile/tcovd
    counts_are "4=16 9=0" app.profile
}

@test "TinyCC: a header glued to a source's last line opens the next source" {
    printf '%s\n' '        -:    0:Runs:1' '        -:    0:All:/b/p.tcov Files:2 Functions:2 100.00%' \
        '        -:    0:File:/b/my dir/a.c Functions:1 100.00%' '        -:    0:Function:one 100.00%' \
        '        3:    1:int one(void) { return 1; }        -:    0:File:/b/b.c Functions:1 50.00%' \
        '       2*:    1:f();' '    #####:    2:g();' >p.tcov
    holds '.statements | map([.file, .line, .count, .routine, .source]) ==
           [["/b/my dir/a.c", 1, 3, "one", "int one(void) { return 1; }"], ["/b/b.c", 1, 2, null, "f();"],
            ["/b/b.c", 2, 0, null, "g();"]]' report p.tcov --statements
}

@test "a Sun file whose suffix is in capitals is not taken for its own source" {
    cp "$CASES/acc.f.tcov" acc.f.TCOV
    holds '.statements | all(.file == "acc.f")' report acc.f.TCOV --statements
}

@test "a count that wrapped costs a warning that names its line, and the rest of the file is read" {
    for wrapped in 18446744073709551615 9223372036854775807 1e30; do
        printf 'SF:a.c\nDA:1,3\nDA:2,%s\nDA:3,900\nend_of_record\n' "$wrapped" >a.info
        printf '        -:    0:Source:a.c\n        3:    1:a\n%s:    2:b\n      900:    3:c\n' "$wrapped" >a.gcov
        printf 'file:a.c\nlcount:1,3\nlcount:2,%s\nlcount:3,900\nfunction:1,%s,f\n' "$wrapped" "${wrapped/1e30/-1}" >a.txt
        printf '\n\n{"gcc_version":"12","files":[{"file":"a.c","lines":[%s,%s,%s]}]}\n' '{"line_number":1,"count":3}' \
            '{"line_number":2,"count":'"$wrapped}" '{"line_number":3,"count":900}' >a.json
        for file in a.info a.gcov a.txt a.json; do
            counts_are "1=3 2=0 3=900" "$file"
            run -0 profkit import "$file"
            says "$file:3: a count of 2^62 or more"
        done
    done
    printf '1 3\n3 900\n2 18446744073709551615\n' >a.d
    printf 'TCOV-DATA-FILE-VERSION: 2.0\nSRCFILE: a.c\n2 18446744073709551615\n1 3\n3 900\n' >tcovd
    printf '%s\n' '      3 -> a' '18446744073709551615 -> b' '    900 -> c' 'Top 10 Blocks' 'Line Count' '0.00 Average executions per basic block' >a.tcov
    sed s/1503/18446744073709551615/ "$TESTDATA/texts/tinycc.tcov" >tiny.tcov
    for place in a.d:3 tcovd:3 a.tcov:2 tiny.tcov:6; do
        holds '.statements | any(.line == 2 and .count == 0 and .approximate) and any(.line == 1 and .count == 3)' \
            report "${place%:*}" --statements
        run -0 profkit import "${place%:*}"
        says "$place: a count of 2^62 or more"
    done
    printf 'SF:a.c\nDA:1,3\nDA:2,-0\nend_of_record\n' >zero.info
    run -0 profkit import zero.info
    says "zero.info:3: a negative count"
}

@test "a header that two units reach through different links is one source" {
    mkdir inc
    ln -s . inc/proj
    printf 'int twice(int v) {\n return 2 * v; }\n' >inc/h.h
    printf 'SF:%s\nFN:1,twice\nFNDA:%s,twice\nDA:2,%s\nend_of_record\n' "$PWD/inc/h.h" 100 100 "$PWD/inc/proj/h.h" 7 7 >a.info
    holds '[.routines[] | [.name, .calls]] == [["twice", 107]] and [.statements[].count] == [107]' \
        report a.info --routines --statements
}

@test "gcov: starred, huge, negative and rounded counts" {
    counts_are "1=4" "$CASES/starred.gcov"
    counts_are "1=6000000000" "$CASES/huge.gcov"
    counts_are "1=0 2=9" "$CASES/negative.gcov"
    run -0 profkit import "$CASES/negative.gcov"
    says "negative.gcov:2: a negative count"
    printf '        -:    0:Source:a.c\n     1.2M:    1:a();\n       12:    2:b();\n' >h.gcov
    holds '.statements | map([.count, .approximate]) == [[1200000, true], [12, false]]' report h.gcov --statements
    printf '        -:    0:Source:a.c\n9007199254740993:    1:a();\n' >exact.gcov
    run -0 profkit report exact.gcov --statements --format csv
    says ",9007199254740993,"
}

@test "lcov: a routine with an end line, and one by index" {
    holds '(.routines | map([.name, .line, .end_line, .calls])) == [["add(int, int)", 2, 4, 7]] and
           (.statements | map([.line, .count, .routine])) == [[3, 7, "add(int, int)"]]' \
        report "$CASES/end-line.info" --routines --statements
    printf '%s\n' SF:a.c FNA:5,3,f FNL:5,10,12 DA:11,3 DA:20,1 DA:0,9 DA:11,4 end_of_record >new.info
    holds '(row("f") | [.line, .end_line, .calls]) == [10, 12, 3] and
           (.statements | map([.line, .count, .routine])) == [[11, 7, "f"], [20, 1, null]]' \
        report new.info --routines --statements
}

@test "static routines of one name in two files stay apart" {
    printf 'SF:/s/%s.c\nFN:1,step\nFNDA:%s,step\nDA:2,1\nend_of_record\n' a 5 b 7 a 1 >s.info
    holds '.routines | map([.file, .calls]) == [["/s/b.c", 7], ["/s/a.c", 6]]' report s.info --routines
}

@test "one program's gcov text, JSON and lcov files give identical lines, and its calls" {
    needs lcov
    build_counted
    gcov -b counted.cc && gcov -j counted.cc && lcov -q -c -d . -o counted.info
    for file in counted.cc.gcov counted.gcov.json.gz counted.info; do
        counts_are "$COUNTED" "$file"
        holds '[.routines[] | .calls] == [1500, 40, 1, 0] and .routines[0].name == "int twice<int>(int)"' report "$file" --routines
        profkit report "$file" --statements --format csv >"$file.csv"
    done
    cmp counted.cc.gcov.csv counted.gcov.json.gz.csv
    cmp counted.cc.gcov.csv counted.info.csv
    # The build folder holds all three, and is one run in which nothing is tripled.
    counts_are "$COUNTED" .
    run -0 profkit import .
    says "were left out"
    holds '.run.peers == 1' report
}

@test "gcov's options change no count" {
    build_counted
    for options in -abcu -k -bm -q; do
        gcov "$options" -t counted.cc >listing
        counts_are "$COUNTED" listing
    done
    gcov -j -t counted.cc counted.gcda | head -1 >one.json
    cat one.json one.json >two.json
    holds '.statements[0].count == 3080' report two.json --statements
}

@test "a listing made without its source says so" {
    build_counted
    rm counted.cc
    gcov counted.gcda 2>/dev/null
    run -3 profkit import counted.cc.gcov
    says "did not find the source"
}

@test "namesakes in two folders are two sources; a header's listings add up" {
    mkdir a b
    printf '        -:    0:Source:util.c\n        %s:    1:%s\n' 2 'a();' >a/util.c.gcov
    printf '        -:    0:Source:util.c\n        %s:    1:%s\n' 5 'b();' >b/util.c.gcov
    printf '        -:    0:Source:h.h\n        %s:    1:h();\n' 3 4 >h.gcov
    holds '.statements | map([.source, .count]) == [["h();", 7], ["b();", 5], ["a();", 2]]' report . --statements
}

@test "a copy of a file is not added silently" {
    cp "$CASES/end-line.info" copy.info
    run -0 profkit import "$CASES/end-line.info" copy.info
    says "holds the same counts"
}

@test "CRLF, a byte-order mark, gzip and log text above change nothing" {
    for file in negative.gcov end-line.info acc.f.tcov; do
        profkit report "$CASES/$file" --statements --format csv >clean.csv
        { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$CASES/$file"; } | gzip >"$file.gz"
        profkit report "$file.gz" --statements --format csv | cmp - clean.csv
    done
    { echo "make: entering" && cat "$CASES/negative.gcov"; } >logged.gcov
    counts_are "1=0 2=9" logged.gcov
}

@test "a truncated or damaged file names its line and stores nothing" {
    head -n 4 "$CASES/end-line.info" >cut.info
    refused cut.info 4 "no end_of_record"
    sed 's/DA:3,7/DA:3,x7/' "$CASES/end-line.info" >bad.info
    refused bad.info 4 "DA:LINE,COUNT"
    { head -n 4 "$CASES/end-line.info" && cat "$CASES/end-line.info"; } >glued.info
    refused glued.info 5 "end_of_record"
    head -c -10 "$CASES/negative.gcov" >cut.gcov
    refused cut.gcov 4 "cut short"
    sed 's/  9:/9x9:/' "$CASES/negative.gcov" >bad.gcov
    refused bad.gcov 4 "damaged"
    head -n 7 "$CASES/acc.f.tcov" >cut.tcov
    refused cut.tcov 7 "cut short"
    printf '{"gcc_version": "12",\n "files": [{"file": "a.c", "lines": [' >cut.json
    refused cut.json 2 "cut short"
    printf '2 1\n4\n' >cut.d
    refused cut.d 2 "cut short"
    printf 'SF:a.c\nDA:99999999999,1\nend_of_record\n' >far.info
    refused far.info 2 "damaged"
}

@test "the annotated source of gprof -A is not taken for tcov's" {
    needs gprof
    cc -pg -g -O0 "$CASES/spin.c" -o spin && ./spin 5
    gprof -A spin gmon.out >spin.tcov
    run -3 profkit import spin.tcov
    says "gprof -A"
}

@test "a large run reads back whole, through profkit and through the stock sqlite3" {
    needs sqlite3
    awk 'BEGIN { for (f = 1; f <= 3; f++) { print "SF:/s/f" f ".c\nFN:1,g" f "\nFN:5000,h" f
                 for (l = 1; l <= 6000; l++) print "DA:" l "," l * f; print "end_of_record" } }' >large.info
    profkit import large.info
    # 6 x (1 + ... + 6000)
    holds '(.statements | length) == 18000 and ([.statements[].count] | add) == 108018000 and
           (.statements[-1] | [.file, .line, .routine]) == ["/s/f1.c", 1, "g1"]' report --statements
    holds '.statements | map([.count, .routine]) == [[18000, "h3"], [17997, "h3"]]' report --statements --item 2
    holds '.statements | length == 1001' report --statements --routine-list h2
    [[ $(sqlite3 profkit.db 'SELECT count(*), sum(count), sum(line) FROM line_counts') == "18000|108018000|54009000" ]]
    [[ $(sqlite3 profkit.db "SELECT count(*) FROM line_counts WHERE routine = 'h1'") == 1001 ]]
    profkit merge profkit.db --store other.db
    holds '([.statements[].count] | add) == 108018000' report --statements --store other.db
    sqlite3 profkit.db "UPDATE stored_stretch SET items = substr(items, 1, 20)"
    run -3 profkit report --statements --item all
    says "damaged"
}

@test "--skip-bad takes nothing from a file that is damaged part-way" {
    printf 'SF:a.c\nDA:1,5\nend_of_record\n' >1.info
    printf 'SF:a.c\nDA:1,100\nend_of_record\nSF:b.c\nDA:2,100\nend_of_record\nSF:c.c\nDA:' >2.info
    printf 'SF:b.c\nFN:2,g\nFNDA:3,g\nDA:2,3\nend_of_record\nSF:a.c\nDA:1,1\nend_of_record\n' >3.info
    counts_are "1=6 2=3" 1.info 2.info 3.info --skip-bad
    holds 'row("g").calls == 3' report 2.info 3.info --skip-bad --routines
}

@test "a template's line is named after its first instance, whichever section has that" {
    printf 'SF:v.h\nFN:2,%s\nFNDA:1,%s\nDA:3,5\nend_of_record\n' b b a a c c >three.info
    holds '.statements | map([.routine, .count]) == [["a", 15]]' report three.info --statements
}

@test "the lines of a Fortran main program are not given to the main that gfortran makes up" {
    printf '%s\n' SF:m.f90 FN:1,MAIN__ FN:2,main FNDA:1,MAIN__ FNDA:1,main DA:1,1 DA:2,1 DA:5,9 end_of_record >m.info
    holds '.statements | map(.routine) | unique == ["MAIN__"]' report m.info --statements
}
