# shellcheck shell=bash
# Shared by the recorder's tests. Programs are built once for each test file.
load helpers

LIBRARIES=$(dirname "$PROFKIT")
PROGRAMS=$BATS_FILE_TMPDIR

# instrumented COMPILER NAME ARGUMENT...: builds $PROGRAMS/NAME for interval recording, with the recorder's interface.
instrumented() {
    (cd "$PROGRAMS" && "$1" -O2 -g -w -finstrument-functions -I"$LIBRARIES/include" "${@:3}" -o "$2" \
        -L"$LIBRARIES" -Wl,-rpath,"$LIBRARIES" -lprofkit -lm)
}

interval() {
    profkit record --method interval -- "$PROGRAMS/$1" "${@:2}"
}

sampling() {
    profkit record --method sampling -- "$PROGRAMS/$1" "${@:2}"
}

# shows FILTER ARGUMENT...: `holds` for a report on the raw files here, with traces spelled forward.
# In the filter, path("/main/f") is that path's calls, from all its call lines, and stat("name") a statistic's value.
shows() {
    holds "def path(\$p): [.call_trace[] | select(.path == \$p) | .calls] | add;
           def stat(\$s): [.process_summary[] | select(.name == \$s)][0].value; $1" report ./*_[is]_*.out "${@:2}"
}
