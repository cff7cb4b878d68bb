#!/usr/bin/env bats
# The README and the tour work as written, and the code is laid out as the manual says.
load helpers

# Runs a page's commands in one shell: those after "$ ", and the profkit lines of its other blocks.
follow() {
    ln -s "$TESTDATA" testdata
    sed -nE 's/^\$ (.*)/\1/p; /^profkit (report|import) /p' "$ROOT/$1" | sed 's/^profkit check .*;/{ & } || [ $? = 1 ];/' >commands
    PATH=$(dirname "$PROFKIT"):$PATH bash -e commands
}

@test "the README's examples" {
    run -0 follow README.md
    says "3469824"
    says "/main/advance/compute_forces/pair_forces"
    says "particles.c:"
    [[ -s profile.html ]]
}

@test "the tour" {
    [[ -z ${SANITIZE:-} ]] || skip "the same commands run under the sanitizers elsewhere"
    run -0 follow docs/tour.md
    # The lists are built once, and then at every third of 2000 steps.
    grep -Eq "^after +$((1 + 2000 / 3))$" <<<"$output"
    says "Checked self time of"
    says 'find_neighbours\rebuild_lists\advance\main'
}

@test "every link in the manual leads somewhere, and the README leads to every page" {
    cd "$ROOT"
    for page in README.md docs/*.md; do
        while read -r link; do
            [[ -e $(dirname "$page")/$link ]] || { echo "$page: $link" && false; }
        done < <(grep -oE '\]\([^):#]+' "$page" | cut -c 3-)
        [[ $page == README.md ]] || grep -qF "($page)" README.md || { echo "not in the README: $page" && false; }
    done
}

@test "each folder includes only those above it in the architecture's table" {
    cd "$ROOT"
    local folder allowed=""
    for folder in lib/{util,model,source,document,binary,store} formats lib/{resolve,import,select,report,compare,render} cmd; do
        allowed+="${allowed:+|}$folder"
        grep -r '#include ".*/' "$folder" >"$BATS_TEST_TMPDIR/includes"
        run -1 grep -vE "#include \"($allowed)/" "$BATS_TEST_TMPDIR/includes"
    done
    run -1 grep -rP '#include "(?!lib/record/).*/' lib/record
    run -1 grep -rlE '#include <(bfd|dis-asm|demangle)\.h>' cmd formats lib --exclude-dir=binary
    run -1 grep -rl '#include <sqlite3' cmd formats lib --exclude-dir=store
    run -1 grep -rlE '#include <(glib|jansson|pcre2)' lib/record
}
