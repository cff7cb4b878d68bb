#!/usr/bin/env bats
# Every text reader, on a file as editors, mailers and other systems leave it.
load helpers

# A format, a clean file of it, and a word in that file's names.
samples() {
    cat <<'END'
native texts/solver_i_0.out main
tau timers/tau/profile.0.0.0 solve
vernier timers/vernier/vernier-output-0 model
drhook timers/drhook/drhook.prof.1 FLUX
arcane timers/arcane.log flux
arcane-json texts/loop_profiling.0.json solve
caliper timers/caliper/ranks.cali solve
caliper-json timers/caliper/ranks.json solve
gptl timers/gptl/timing.0 flux
gptl-summary timers/gptl/model_timing_stats ocean
gprof-text timers/gprof-gnu.txt even
perf-script timers/perf.txt solve
folded texts/stacks.folded solve
callgrind texts/callgrind.out.solver solve
gcov texts/mesh.c.gcov mesh
gcov-json texts/mesh.gcov.json mesh
gcov-intermediate texts/intermediate.gcov mesh
lcov texts/lcov.info mesh
tinycc texts/tinycc.tcov mesh
tcov lines/acc.f.tcov nameless
tcov-d texts/mesh.d nameless
tcovd texts/tcovd mesh
END
}

# All that a file says: every analysis, without what depends on when it was read, or quotes its blanks.
figures() {
    profkit report "$1" --all --format json 2>warnings | sed -E '/^  "run":/d; s/"source": "([^"\\]|\\.)*"//'
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    while read -r format file _; do
        figures "$TESTDATA/$file" >"$format"
    done < <(samples)
}

# unchanged_by COMMAND...: the filter's output reads as its input does.
unchanged_by() {
    local format file failed=0
    while read -r format file _; do
        "$@" <"$TESTDATA/$file" >"${file##*/}"
        figures "${file##*/}" | cmp -s - "$BATS_FILE_TMPDIR/$format" || { echo "$format: $(<warnings)" && failed=1; }
    done < <(samples)
    return $failed
}

@test "every text format has a sample here, is told by its content, and gives figures" {
    diff <(samples | cut -d ' ' -f 1 | sort) \
        <(profkit import --help | sed -n '/^Formats/,/^$/p' | awk '/^  / && $1 !~ /^(gmon|cube|hpctoolkit)$/ { print $1 }' | sort)
    while read -r format file _; do
        profkit import "$TESTDATA/$file" | grep -F "profkit.db: $format,"
        grep -qE '"(calls|count|self|total)": [0-9.]*[1-9]' "$BATS_FILE_TMPDIR/$format"
    done < <(samples)
}

@test "CRLF" {
    unchanged_by sed 's/$/\r/'
}

@test "a byte-order mark" {
    unchanged_by sed '1s/^/\xef\xbb\xbf/'
}

@test "no last newline" {
    unchanged_by sed -z 's/\n*$//'
}

@test "blanks at the ends of lines" {
    unchanged_by sed 's/$/ \t /'
}

@test "blank lines after the text" {
    unchanged_by sed -z 's/$/\n \n\n/'
}

@test "blanks turned into tabs" {
    unchanged_by unexpand -a
}

@test "tabs turned into blanks" {
    unchanged_by expand
}

@test "UTF-16 as PowerShell writes it" {
    unchanged_by sh -c "sed '1s/^/\xef\xbb\xbf/; s/\$/\r/' | iconv -f UTF-8 -t UTF-16LE"
}

@test "big-endian UTF-16, gzipped" {
    unchanged_by sh -c "sed '1s/^/\xef\xbb\xbf/' | iconv -f UTF-8 -t UTF-16BE | gzip"
}

@test "UTF-16 without its mark is refused with the command that converts it" {
    iconv -f UTF-8 -t UTF-16LE "$TESTDATA/texts/lcov.info" >bare.info
    run -3 profkit report bare.info
    says 'iconv -f UTF-16LE -t UTF-8'
}

@test "accents in names and in the file's path" {
    mkdir 'Größe é'
    while read -r format file word; do
        sed "s/$word/${word}_größe/g; s/-_größe/-/g" "$TESTDATA/$file" >"Größe é/${file##*/}"
        figures "Größe é/${file##*/}" | sed 's/\\u00F6\\u00DF/öß/g' >accented
        [[ $word == nameless ]] || grep -q "${word}_größe" accented || { echo "$format lost it" && false; }
        sed 's/_größe//g' accented | diff - "$BATS_FILE_TMPDIR/$format"
    done < <(samples)
}

@test "a German locale changes no figure, read or written" {
    [[ -e /usr/share/i18n/locales/de_DE ]] || not_installed locales
    localedef -i de_DE -f ISO-8859-1 ./de_DE
    german() {
        LOCPATH=$PWD LC_ALL=de_DE "$@"
    }
    [[ $(german env printf %.1f 2) == 2,0 ]]
    german unchanged_by cat
    for format in table csv; do
        same <(german profkit report "$TESTDATA/timers/vernier" --format $format) \
            <(profkit report "$TESTDATA/timers/vernier" --format $format)
    done
}

@test "decimal commas, from a profiler run in a German locale, are read or refused, never misread" {
    while read -r format file _; do
        sed -E 's/(^|[ =])([0-9]+)\.([0-9]+)/\1\2,\3/g' "$TESTDATA/$file" >"${file##*/}"
        if profkit report "${file##*/}" >/dev/null 2>refusal; then
            figures "${file##*/}" | cmp -s - "$BATS_FILE_TMPDIR/$format" || echo "$format is misread"
        elif [[ $format != gprof-text && $format != perf-script ]]; then # neither follows LC_NUMERIC
            grep -q 'decimal comma' refusal || echo "$format: $(<refusal)"
        fi
    done < <(samples) | diff /dev/null -
}

@test "lines that end in a bare CR are refused with the command that converts them" {
    while read -r format file _; do
        [[ $format != *json ]] || continue
        mkdir "$format"
        tr '\n' '\r' <"$TESTDATA/$file" >"$format/${file##*/}"
        run -3 profkit report "$format/${file##*/}"
        says "its lines end in a bare CR"
        echo >>"$format/${file##*/}"
        run -3 profkit report "$format"
        says "its lines end in a bare CR"
    done < <(samples)
}

# read_or_refused_for CAUSE COMMAND...: the filter's output reads as its input does, or a message names the cause.
read_or_refused_for() {
    local cause=$1 format file
    shift
    while read -r format file _; do
        "$@" <"$TESTDATA/$file" >"${file##*/}"
        profkit report "${file##*/}" 2>message >/dev/null && figures "${file##*/}" | cmp -s - "$BATS_FILE_TMPDIR/$format" ||
            grep -q "$cause" message || echo "$format: $(<message)"
    done < <(samples) | diff /dev/null -
}

@test "no-break spaces are read as blanks, or named" {
    read_or_refused_for 'no-break spaces' sed 's/ /\xc2\xa0/g'
}

@test "colour codes are named" {
    read_or_refused_for 'colour codes' sed 's/.*/\x1b[32m&\x1b[0m/'
    read_or_refused_for 'colour codes' sed '1,3!s/.*/\x1b[32m&\x1b[0m/'
}

@test "a progress bar above a table is not taken for bare CRs" {
    { printf 'step %d\r' {1..1000} && echo && cat "$TESTDATA/timers/arcane.log"; } >arcane.log
    figures arcane.log | diff - "$BATS_FILE_TMPDIR/arcane"
}

@test "a tool's file that is one step short of a profile gets that step, also in a folder" {
    mkdir build && printf 'adcg*22B' >build/solve.gcda
    run -3 profkit report build
    says "run \`gcov\` on it"
    echo '# To display the perf.data header info, please use --header/--header-only options.' >report.txt
    run -3 profkit report report.txt
    says "perf script | profkit import -"
}

@test "an archive of profiles is not read as one profile" {
    tar -cf ranks.tar -C "$TESTDATA/timers" vernier
    gzip -k ranks.tar
    for archive in ranks.tar ranks.tar.gz; do
        run -3 profkit report $archive
        says "unpack it"
    done
    printf '\xfd7zXZ\0' >profile.xz
    run -3 profkit report profile.xz
    says "xz -d"
}

@test "output that a launcher labelled by rank is refused with the command that takes the labels off" {
    for label in ' 0: ' '[1,0]<stdout>:'; do
        sed "s/^/$label/" "$TESTDATA/timers/arcane.log" >job.out
        run -3 profkit report job.out
        says "srun --label"
    done
}

@test "wrapped rows are refused, not added up under the first words of their names" {
    printf '%s\n' 'Ncall Nchunk T (ms) Tck (ns) % name' '2 0 3.000 0 75.0 void' 'Flow::flux()' \
        '1 0 1.000 0 25.0 void' 'Flow::move()' >mail.txt
    run -3 profkit report mail.txt
    says "mail.txt:3: this is the rest of the row above"
}

@test "a table of two integers in a run's folder is not taken for Sun's counts" {
    cp -r "$TESTDATA/timers/vernier" out
    printf '1 20\n2 40\n' >out/partition.dat
    run -0 profkit report out
    says "skipped 1 other file: out/partition.dat"
}
