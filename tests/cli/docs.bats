#!/usr/bin/env bats
# The manual's examples print what it shows, and the code is laid out as the manual says.
load helpers
load solver

# follow PAGE [OPTION...]: runs the page's console blocks here, and compares what they print.
follow() {
    HOME=$BATS_TEST_TMPDIR PATH=$(dirname "$PROFKIT"):$PATH python3 "$BATS_TEST_DIRNAME/follow_page.py" "$ROOT/$1" "${@:2}"
}

enter_checkout() {
    mkdir profkit
    cd profkit || return
    ln -s "$TESTDATA" testdata
}

# Remarks that depend on how many samples fell where.
SAMPLE_REMARKS='^.*(too few samples|at no known line|smaller change|did not change|more (line|routine)s? (is|are) left out).*\n'
# What a comparison says when the machine's speed has drifted, and its list of the lines that grew.
NOISE_REMARKS='^Most routines take.*\n| +adjusted|; \S+ beside the other routines|^\nWhole-run time(.+\n)+?(?=exit)| At particles.*'

@test "the README's examples" {
    enter_checkout
    follow README.md --timed '^profkit report' --comes-and-goes "$SAMPLE_REMARKS"
    grep '^profkit report ' "$ROOT/README.md" >commands
    PATH=$(dirname "$PROFKIT"):$PATH run -0 bash -e commands
    says "/main/advance/compute_forces/pair_forces"
    says "particles.c:"
    [[ -s profile.html ]]
}

@test "the tour" {
    skip_under_sanitizers
    enter_checkout
    follow docs/tour.md --timed '^profkit (report|annotate|diff|check|runs|import plain)' \
        --comes-and-goes "$SAMPLE_REMARKS|$NOISE_REMARKS|(?<=inlined into it:).*"
}

@test "the page on hot lines, with an eighth of its work" {
    skip_under_sanitizers
    needs gfortran /usr/bin/time
    mkdir scatter
    cd scatter
    sed 's/frequencies = 500/frequencies = 62/' "$TESTDATA/lines/scatter.f90" >scatter.f90
    cp "$TESTDATA/lines/words.cc" .
    follow docs/hot-lines.md --timed '^profkit (report|annotate)' --other-counts \
        --comes-and-goes "$SAMPLE_REMARKS|(?<=\(libm\)); .*(?=\. To measure)|^.*@plt\n"
}

@test "the page on imbalance" {
    "$TESTDATA/timers/make-ranks" out
    follow docs/imbalance.md
}

@test "the page on SQL" {
    solver_store
    follow docs/sql.md
}

@test "every other page's console blocks print what they show" {
    local page
    for page in "$ROOT"/docs/*.md; do
        page=${page#"$ROOT/"}
        if grep -q '^```console' "$ROOT/$page" && ! grep -qE "^ +follow $page" "$BATS_TEST_FILENAME"; then
            (rm -rf profkit && enter_checkout && follow "$page")
        fi
    done
}

@test "a page that shows other words, figures or counts than are printed is noticed" {
    printf '%s\n' 'It took 1.5 s' '' '   %  calls  routine' '75.0     12  solve' '25.0      3  setup' >printed
    # shows SED-SCRIPT [OPTION...]: follows a page that shows what is printed, as the script edits it.
    shows() {
        { printf '%s\n' '```console' '$ cat printed' && sed "$1" printed && echo '```'; } >page.md
        ROOT=$PWD follow page.md "${@:2}"
    }
    shows ''
    shows '2,4c...'
    run -1 shows 's/1.5 s/20 ms/'
    says 'page.md:2: cat printed'
    shows 's/1.5 s/20 ms/; s/75.0/70.0/; s/setup/finish/' --timed cat
    for edit in s/took/takes/ s/calls/count/ s/12/13/ s/solve/step/ 1d 5d; do
        run -1 shows "$edit" --timed cat
    done
    rm printed
    ROOT=$PWD run -1 follow page.md
    says "status 1"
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

@test "a link to a section names one of that page's headings" {
    cd "$ROOT"
    local page target section
    for page in README.md docs/*.md; do
        while IFS='#' read -r target section; do
            sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; y/ /-/; p}' "$(dirname "$page")/${target:-${page##*/}}" |
                grep -qixe "$section" || { echo "$page: $target#$section" && false; }
        done < <(grep -oE '\]\([^):#]*#[^)]+' "$page" | cut -c 3-)
    done
}

@test "each folder includes only those above it in the architecture's table" {
    cd "$ROOT"
    local folder allowed=""
    for folder in lib/{util,model,source,document,binary,store} formats lib/{resolve,import,select,report,compare,render,record} cmd; do
        allowed+="${allowed:+|}$folder"
        grep -r '#include ".*/' "$folder" >"$BATS_TEST_TMPDIR/includes"
        run -1 grep -vE "#include \"($allowed)/" "$BATS_TEST_TMPDIR/includes"
    done
    run -1 grep -rP '#include "(?!lib/record/).*/' lib/record
    run -1 grep -rlE '#include <(bfd|dis-asm|demangle|dwarf|gelf|elfutils/.*)\.h>' cmd formats lib --exclude-dir=binary
    run -1 grep -rl '#include <sqlite3' cmd formats lib --exclude-dir=store
    run -1 grep -rlE '#include <(glib|jansson|pcre2)' lib/record
}

@test "the architecture's example reader is one file and one line" {
    # shellcheck disable=SC2016 # fences, and then make's variables
    {
        sed -n '/^```c$/,/^```$/{/^```/!p}' "$ROOT/docs/architecture.md" >laps.c
        sed 's/X(gmon)/& X(laps)/' "$ROOT/formats/registry.c" >registry.c
        make -s -C "$ROOT" BUILD="$BUILD" SANITIZE="${SANITIZE:-}" CFLAGS=-Werror HERE="$PWD" example --eval \
            'example: ; $(COMPILE) $(HERE)/*.c $(COMMAND_OBJECTS) $(BUILD)/core.a $(LDLIBS) -o $(HERE)/profkit'
    }
    printf '# laps 1\n2.5 100 solve\n0.25 4 write output\n' >laps.0
    printf '# laps 1\r\n\r\n3.5 100 solve\r\n' >laps.1
    PROFKIT=./profkit holds 'row("solve").self == 3 and row("solve").max_peer == 1
                             and row("write output").calls_sum == 4' report laps.0 laps.1
}
