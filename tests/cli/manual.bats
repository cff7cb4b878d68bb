#!/usr/bin/env bats
load helpers

commands() {
    profkit complete -- 'profkit ' | tail -n +2 | cut -f 1
}

@test "docs/commands.md is current; if not, run make reference" {
    diff "$ROOT/docs/commands.md" <(profkit manual)
}

@test "each option has a description, and is in --help, the reference and the man page" {
    [[ $(commands) == import*sql* ]]
    for command in $(commands); do
        profkit "$command" --help >help
        sed -n "/^## $command\$/,/^## /p" "$ROOT/docs/commands.md" >reference
        profkit manual "profkit-$command" | sed 's/\\-/-/g' >page
        profkit complete -- "profkit $command --" | tail -n +3 >options
        [[ -s options ]]
        awk -F '\t' 'FILENAME != "options" { text[FILENAME] = text[FILENAME] $0 " "; next }
                     length($2) < 4 { print "no description: " $1; bad = 1 }
                     { for (file in text) if (text[file] !~ $1 "[^a-z-]") { print file " lacks " $1; bad = 1 } }
                     END { exit bad }' help reference page options
    done
}

@test "each example uses options that its command has" {
    grep -oE '(^|\| )profkit [a-z]+ [^[].*' "$ROOT/docs/commands.md" | sed 's/^| //; s/ -- .*//' >examples
    [[ -s examples ]]
    while read -r example; do
        # shellcheck disable=SC2016 # the inner shell expands them
        xargs -n 1 <<<"$example" | sed '/^[|>]/,$d' | tail -n +2 | xargs -d '\n' sh -c '"$0" "$@" --help' "$PROFKIT" >/dev/null
    done < <(grep -v ' record ' examples)
}

@test "docs/limits.md states every limit" {
    sed -nE 's| */\*.*||; s/^#define (LIMIT_.*)/\1/p' "$ROOT/lib/util/limits.h" >limits
    [[ -s limits ]]
    while read -r name value; do
        value=$((${value//MEBIBYTE/1}))
        tr -d , <"$ROOT/docs/limits.md" | grep -E "\| $value( MiB)? \|.*\| .${name#LIMIT_}. \|" ||
            { echo "$name is $value" && false; }
    done <limits
}

@test "the man pages format without a warning, and examples can be pasted from them" {
    needs groff
    for page in $(profkit manual --list); do
        profkit manual "$page" | groff -man -ww -Tutf8 -P-cbou >"$page.txt" 2>warnings
        diff /dev/null warnings
    done
    grep -qF -- '--call-trace forward --depth 5' profkit-report.txt
    grep -qF "REGEXP '^MPI_'" <(tr -s ' \n' ' ' <profkit-sql.txt)
    for command in $(commands); do
        grep -qF "profkit-$command(1)" profkit.txt
    done
}
