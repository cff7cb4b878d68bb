#!/usr/bin/env bats
# What is committed must install, and work once its sources are gone.
load helpers

setup() {
    [[ -z ${SANITIZE:-} ]] || skip "the sanitizers add nothing here"
    [[ -e $ROOT/.git ]] || skip "this is not a git checkout"
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKEFLAGS MAKELEVEL MFLAGS BUILD
    prefix="$PWD/my tools"
}

install_from() {
    make -s -j2 -C "$1" CFLAGS=-O0 install PREFIX="$prefix"
}

does_the_main_job() {
    local -x PROFKIT=$prefix/bin/profkit
    cp "$TESTDATA/install/count.c" .
    cc -g -pg -o counted count.c
    ./counted
    profkit import gmon.out
    holds 'row("step").calls == 1000' report

    local flags
    eval "flags=($(PKG_CONFIG_PATH="$prefix/lib/pkgconfig" pkg-config --cflags --libs profkit))"
    cc -g -finstrument-functions -DWITH_REGION -o timed count.c "${flags[@]}"
    profkit record --method interval -- ./timed
    profkit import timed
    holds 'row("step").calls == 1000 and row("all steps").calls == 1' report

    cc -g -finstrument-functions -o preloaded count.c
    profkit record --method interval -- ./preloaded
    holds 'row("step").calls == 1000' report ./preloaded
}

@test "a clone and the tarball install under a prefix with a space, and uninstall" {
    git clone -q "file://$ROOT" clone
    make -s -C "$ROOT" dist BUILD="$PWD"
    mkdir unpacked && tar xf profkit-*.tar.gz -C unpacked --strip-components 1
    diff -r -x .git clone unpacked

    install_from clone
    mv clone/build unpacked # of the same sources, so they need not be compiled twice
    rm -rf clone
    (mkdir first && cd first && does_the_main_job)
    make -s -C unpacked uninstall PREFIX="$prefix"
    diff /dev/null <(find "$prefix" ! -type d)
    rm -r "$prefix"

    DESTDIR=$PWD/stage install_from unpacked
    [[ ! -e $prefix ]]
    mv "stage$prefix" "$prefix"
    rm -r unpacked stage
    (mkdir second && cd second && does_the_main_job)
    for file in man/man1/profkit.1 man/man1/profkit-report.1 bash-completion/completions/profkit \
        zsh/site-functions/_profkit fish/vendor_completions.d/profkit.fish doc/profkit/docs/sql.md; do
        [[ -s $prefix/share/$file ]]
    done
}
