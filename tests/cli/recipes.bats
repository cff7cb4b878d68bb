#!/usr/bin/env bats
# The CI recipes of docs/ci.md, each in a checkout of its own.
load helpers

# commit HUNDREDTHS WORK: a program that does the work for so many hundredths of a second. Its clock has
# already counted the start of `profkit record`.
commit() {
    echo "#include <string.h>
        #include <time.h>
        static char text[100000], *volatile start = text;
        __attribute__((noinline)) void hot(void) {
            for (clock_t end = clock() + $1 * CLOCKS_PER_SEC / 100; clock() < end;) { $2; }
        }
        int main(void) { memset(text, 'a', sizeof text - 1); hot(); return 0; }" >src/app.c
    git add Makefile src
    git -c user.name=test -c user.email=test@example.invalid commit -qm "Work for $1"
}

IN_OWN_CODE='for (volatile int i = 0; i < 1000000; i++)'
IN_LIBC='for (volatile int i = 0; i < 500; i += strlen(start) > 0)'

job() {
    /usr/bin/python3 "$BATS_TEST_DIRNAME/run_recipe.py" "$ROOT/docs/ci.md" "$1" "$2"
}

# The project's profkit is the one under test.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs git
    /usr/bin/python3 -c 'import yaml' || not_installed python3-yaml
    mkdir -p third_party/profkit/build src
    ln -s "$PROFKIT" third_party/profkit/build/profkit
    echo 'setup all: ; @:' >third_party/profkit/Makefile
    # shellcheck disable=SC2016 # make expands them
    echo 'app: src/app.c ; $(CC) $(CFLAGS) $< -o $@' >Makefile
    git init -q
    commit 3 "$IN_OWN_CODE"
}

@test "the GitHub recipe keeps a history, and annotates a slower routine" {
    run -0 job github main
    grep -q 'Steps in self time over 1 commit of 2 benchmarks' summary.md
    rm profkit.db
    commit 15 "$IN_OWN_CODE"
    run -1 job github change
    says "::error file=src/app.c,line="
    grep -q '^## Regression in 2 of 2 benchmarks' summary.md
}

@test "the GitLab recipe keeps a history, and catches time in a shared library" {
    run -0 job gitlab main
    rm profkit.db
    commit 15 "$IN_LIBC"
    run -1 job gitlab change
    grep -A 1 'name="encode"' profkit.xml | grep -q '<failure'
}

@test "the Callgrind recipe fails on 3% more instructions" {
    needs valgrind
    mkdir base
    for steps in base/app:200000 app:207000; do
        echo "int main(void) { for (volatile int i = 0; i < ${steps#*:}; i++); }" | gcc -O1 -x c - -o "${steps%:*}"
    done
    # shellcheck disable=SC2016 # Markdown's fences
    sed -n '/^## Instruction counts/,/^```$/p' "$ROOT/docs/ci.md" | sed -n '/^```sh/,${/```/!p}' >recipe.sh
    PATH=${PROFKIT%/*}:$PATH run -1 bash -e recipe.sh
    says "Regression: main"
}
