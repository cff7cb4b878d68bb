# shellcheck shell=bash
# Raw files with figures chosen by the test.

# peer FILE RANK RECORD...: each record is a line of the raw format, with times in milliseconds.
peer() {
    local file=$1 rank=$2
    shift 2
    mkdir -p "$(dirname "$file")"
    printf '%s\n' "profkit-raw 1" "program app" "method interval" "rank $rank" "$@" end |
        sed -E 's/(self=|total=|_time )([0-9]+)/\1\2000000/g' >"$file"
}

# many_peers FOLDER RANKS ROUTINES: rank r spends (r + 1) x n microseconds in n calls of routine fn.
many_peers() {
    mkdir -p "$1"
    awk -v folder="$1" -v ranks="$2" -v routines="$3" 'BEGIN {
        for (r = 0; r < ranks; r++) {
            file = folder "/app_i_" r ".out"
            print "profkit-raw 1\nprogram app\nmethod interval\nrank " r "\npath id=1 name=main calls=1 self=0" >file
            for (n = 1; n <= routines; n++)
                printf "path id=%d parent=1 name=f%d calls=%d self=%d000\n", n + 1, n, n, (r + 1) * n >file
            print "end" >file
            close(file)
        }
    }'
}

run_names() {
    profkit runs --format json "$@" | jq -r '[.runs[].name] | join(" ")'
}
