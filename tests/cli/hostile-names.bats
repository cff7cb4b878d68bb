#!/usr/bin/env bats
# Users' text stays harmless and readable in every output. The page is also tried in page_in_browser.py.
# shellcheck disable=SC2317 # each_document calls the functions named check
load helpers
load peers

# As the raw format spells them, and as people must see them.
ENCODED=('</script><b>x' '=1+1' 'a"b;c|d' 'red%1b[31m' 'caf%e9' 'two%0alines' 'csi%c2%9b1m' 'back%e2%80%aeward' 'not%ef%bf%bfxml'
    '::error::x' '%23%23[error]x' '%60tick%60*star*' 'back\slash&amp;' '@SUM(1)' 'bar\|bar')
# shellcheck disable=SC2016 # the backticks are text
VISIBLE=('</script><b>x' '=1+1' 'a"b;c|d' 'red\x1b[31m' 'caf\xe9' 'two\x0alines' 'csi\xc2\x9b1m' 'back\xe2\x80\xaeward'
    'not\xef\xbf\xbfxml' ':error::x' '##\x5berror]x' '`tick`*star*' 'back\slash&amp;' '@SUM(1)' 'bar\|bar')
EVERYTHING=$'</script><b>=a"b;c|d\e[31m\xe9\xc2\x9b\n::error::x'

# write_run FOLDER MILLISECONDS: each name is a routine, a loop, a source file and a variable.
write_run() {
    local records=("path id=1 name=main calls=1 self=1") id=2 name
    for name in "${ENCODED[@]}"; do
        records+=("path id=$id parent=1 name=$name file=$name line=1 calls=1 self=$2"
            "path id=$((id + 1)) parent=$id name=$name event=do_loop calls=1 iterations=2 self=1"
            "comm event=send name=$name remote=0 routine=$name file=$name line=2 send_var=$name count=1 bytes=8 active=1 idle=1")
        id=$((id + 2))
    done
    for rank in 0 1; do
        peer "$1/app_i_$rank.out" $rank "host ${ENCODED[0]}${ENCODED[3]}${ENCODED[4]}" "${records[@]}"
    done
    sed -i "s|^program app|program ${ENCODED[9]}${ENCODED[0]}${ENCODED[3]}|" "$1"/*
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    write_run old 100
    write_run "$EVERYTHING" 300
    profkit import old --name old --tag size=1
    profkit import "$EVERYTHING" --name "$EVERYTHING" --tag "tag$EVERYTHING" --tag size=2
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export PROFKIT_STORE=$BATS_FILE_TMPDIR/profkit.db
}

# harmless FILE: it is UTF-8, with nothing that steers a terminal and, unless $COMMANDS allows them, no
# workflow command of GitHub Actions.
harmless() {
    python3 -c '
import os, sys, unicodedata
for line in open(sys.argv[1], "rb").read().decode().split("\n"):
    steers = any(unicodedata.category(letter) in ("Cc", "Cf") and letter not in "\t\f" for letter in line)
    command = "##[" in line or line.lstrip().startswith("::")
    if steers or (command and not os.environ.get("COMMANDS")):
        sys.exit(f"harmful: {line!r}")' "$1"
}

# readable FILE: every name is in it.
readable() {
    for name in "${VISIBLE[@]}"; do
        grep -qF -- "$name" "$1" || { echo "missing: $name" && return 1; }
    done
}

# try ARGUMENT...: runs profkit into `out`, and keeps all that it printed in `log`. A regression is no failure.
try() {
    profkit "$@" >out 2>>log || (($? == 1)) || { echo "failed: $*" && tail -n 3 log && return 1; }
    cat out >>log
}

# each_document FORMAT CHECK: runs the function CHECK on each document that lists the routines, in `out`.
each_document() {
    local command words
    for command in "report --routines" "report --call-graph" "report --call-trace" "report --loops" "report --imbalance" \
        "report --interval-summary" "report --comm-statements" "report --comm-variables" "diff old" "diff old --by path" \
        "check --baseline old --same-machine" "scaling old latest --by tag:size"; do
        read -ra words <<<"$command"
        { try "${words[@]}" --item all --format "$1" && "$2"; } || { echo "in: $command" && return 1; }
    done
    try sql 'SELECT name FROM routines' --format "$1" && "$2"
}

# other_documents FORMAT: those that show the run's own names.
other_documents() {
    try report --all --long --file-path --format "$1"
    try report --process-summary --format "$1"
    try runs --format "$1"
    try runs show --format "$1"
    try history --format "$1"
    try history $'red\e[31m' --format "$1"
    try sql "SELECT name AS \"${EVERYTHING//\"/}\" FROM runs" --format "$1"
}

@test "tables" {
    check() { readable out; }
    each_document table check
    other_documents table
    COLUMNS=60 try report --all --truncate
    for layout in gprof vernier drhook arcane; do
        try report --layout $layout
        grep -qF 'red\x1b[31m' out
    done
    harmless log
}

@test "JSON gives the names back, with U+FFFD for an invalid byte" {
    check() { is_true '[.. | strings] | any(contains("red\u001b[31m")) and any(contains("caf\ufffd"))' <out; }
    each_document json check
    other_documents json
    COMMANDS=1 harmless log
}

@test "CSV is text in a spreadsheet" {
    check() {
        python3 -c '
import csv
for row in csv.reader(open("out")):
    for cell in row:
        assert not cell.lstrip().startswith(("=", "@", "+")), cell
    print(*row)' >cells && readable cells
    }
    each_document csv check
    other_documents csv
    harmless log

    needs ssconvert
    profkit report --format csv -o flat.csv
    ssconvert --recalc -T Gnumeric_stf:stf_assistant -O 'quoting-mode=never' flat.csv shown.txt
    readable shown.txt
    printf 'name\n=1+1\n' >control.csv
    ssconvert --recalc control.csv shown.csv
    grep -qx 2 shown.csv
}

@test "Markdown renders as the names, and makes no markup of them" {
    needs cmark-gfm
    check() {
        cmark-gfm --unsafe -e table -e strikethrough out >rendered
        python3 -c 'import html; print(html.unescape(open("rendered").read()))' >shown
        ! grep -E '<(/script|b|em)>' rendered && readable shown
    }
    each_document markdown check
    other_documents markdown
    harmless log
    cmark-gfm --unsafe -e table log >rendered
    run -1 grep -E '<(/script|b|em)>' rendered
}

@test "HTML has no elements but its own" {
    check() { [ "$(grep -o '</script>\|<b>' out | tr -d '\n')" = '<b></script></script>' ]; }
    each_document html check
    other_documents html
    harmless log
    run -1 grep -F '<b>=' log
}

@test "JUnit and GitHub annotations" {
    try check --baseline old --same-machine --format junit
    python3 -c 'import xml.etree.ElementTree as E; [print(case.get("name")) for case in E.parse("out").iter("testcase")]' >names
    readable names
    harmless log
    try check --baseline old --same-machine --format github
    readable out
    COMMANDS=1 harmless out
    run -1 grep -vE '^::(error|warning|notice) ' out
}

@test "exports" {
    for format in flamegraph dot callgrind; do
        try export --to $format
    done
    readable out
    try export --to folded
    sed 's/b:c/b;c/; s/amp:/amp;/' out >stacks
    readable stacks
    harmless log

    svg_text() { python3 -c 'import sys, xml.etree.ElementTree as E; print(*E.parse(sys.stdin.buffer).getroot().itertext())'; }
    profkit export --to flamegraph | svg_text >shown
    readable shown
    needs dot callgrind_annotate go
    profkit export --to dot | dot -Tsvg | svg_text >shown
    readable shown
    profkit export --to callgrind -o calls
    callgrind_annotate --threshold=100 calls >shown
    readable shown
    profkit export --to pprof -o calls
    go tool pprof -top calls >shown
    readable shown
}

@test "source text" {
    printf '=1+1; /* </script><b>x \e[31m \xe9 */\n' >$'red\e[31m.c'
    printf 'SF:red\e[31m.c\nDA:1,5\nend_of_record\n' >counts.info
    for format in table csv markdown html; do
        try annotate counts.info $'red\e[31m.c' --format $format
        grep -qF '\x1b[31m \xe9' out
        try report counts.info --format $format
    done
    try annotate counts.info $'red\e[31m.c' --layout tcov
    harmless log
}

@test "messages" {
    refused() {
        run "-$1" profkit "${@:2}"
        echo "$output" | tee -a log
    }
    refused 2 "$EVERYTHING"
    refused 2 report "--$EVERYTHING"
    refused 3 report "missing$EVERYTHING"
    refused 2 report --sort "$EVERYTHING"
    refused 2 report --match "($EVERYTHING"
    refused 3 report -o "missing/$EVERYTHING"
    refused 3 history $'red\e[31n'
    refused 2 sql "$EVERYTHING"
    run -127 profkit record --method sampling -- "$EVERYTHING"
    echo "$output" >>log
    printf 'profkit-raw 1\nmethod interval\n%s\nend\n' "$EVERYTHING" >bad.out
    refused 3 import bad.out --store other.db
    try import "$BATS_FILE_TMPDIR/$EVERYTHING" --store other.db --name "$EVERYTHING"
    try runs tag latest "a$EVERYTHING" --store other.db
    try merge "$PROFKIT_STORE" --store other.db
    (($(grep -cF '\x1b[31' log) >= 9))
    harmless log
}
