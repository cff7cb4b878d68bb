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
    local PROFKIT=$prefix/bin/profkit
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

@test "the tarball installs under a prefix with a space, and uninstalls" {
    make -s -C "$ROOT" dist BUILD="$PWD"
    tar xf profkit-*.tar.gz
    install_from profkit-*/
    rm -r profkit-*/
    does_the_main_job
    for file in man/man1/profkit.1 man/man1/profkit-report.1 bash-completion/completions/profkit \
        zsh/site-functions/_profkit fish/vendor_completions.d/profkit.fish doc/profkit/docs/sql.md; do
        [[ -s $prefix/share/$file ]]
    done
    make -s -C "$ROOT" uninstall PREFIX="$prefix"
    diff /dev/null <(find "$prefix" ! -type d)
}

@test "a clone installs, staged under DESTDIR" {
    git clone -q "file://$ROOT" clone
    DESTDIR=$PWD/stage install_from clone
    [[ ! -e $prefix ]]
    mv "stage$prefix" "$prefix"
    rm -rf clone stage
    does_the_main_job
}
