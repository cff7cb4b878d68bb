# shellcheck shell=bash
# Small region-timer files, written on the spot.
# shellcheck disable=SC2034 # for the tests that load this
TIMERS=$TESTDATA/timers

# vernier_table RANK RANKS [NAME@THREAD SELF TOTAL CALLS]...
vernier_table() {
    printf '\nTask %d of %d : MPI rank ID %d\n\n' $(($1 + 1)) "$2" "$1"
    shift 2
    printf '%-45s%15s%15s%15s%9s\n' Region 'Self (s)' 'Total (s)' 'Overhead (s)' Calls
    echo '--------------------------------------------- -------------- -------------- -------------- ---------'
    printf '%-45s%15s%15s              0%10s\n' "$@"
}

# tau_profile [NAME CALLS SELF_MICROSECONDS TOTAL_MICROSECONDS]...
tau_profile() {
    echo "$(($# / 4)) templated_functions_MULTI_${METRIC:-TIME}"
    echo '# Name Calls Subrs Excl Incl ProfileCalls #'
    printf '"%s" %s 0 %s %s 0 GROUP="TAU_DEFAULT" \n' "$@"
    echo '0 aggregates'
}

# refused TEXT ARGUMENT...: `profkit report` exits 3 and says the text.
refused() {
    local text=$1
    shift
    run -3 profkit report "$@"
    says "$text"
}
