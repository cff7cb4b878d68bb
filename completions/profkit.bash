# shellcheck shell=bash
# Completion of profkit for bash. The program says what may come next; cmd/complete.c describes its answer.

# Adds a candidate so that it stays text after the quote, if any, that is open.
_profkit_add() {
    local text=$1
    case $2 in
    \') text=${text//\'/\'\\\'\'} ;;
    \") text=${text//\\/\\\\} text=${text//\"/\\\"} text=${text//\$/\\\$} text=${text//\`/\\\`} text=${text//!/\"\\!\"} ;;
    *) [[ $text != *[^[:alnum:]_.,:=~/+-]* ]] || printf -v text %q "$text" ;;
    esac
    COMPREPLY+=("$text")
}

_profkit() {
    local mode word candidate names=() files=() typed=$2 quote=${COMP_LINE:COMP_POINT-${#2}-1:1}
    # shellcheck disable=SC2162 # outside quotes, read takes the backslashes off as the shell will
    [[ $quote == [\'\"] ]] || IFS= read typed <<<"$2"
    {
        IFS=$'\t' read -r mode word
        # bash replaces only what follows the last = or : in the word.
        while IFS=$'\t' read -r candidate _; do
            names+=("${candidate#"${word%"$typed"}"}")
        done
    } < <("${1/#\~/$HOME}" complete -- "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)

    case $mode:$typed in
    files:* | programs:*/*) mapfile -t files < <(compgen -f -- "$typed") ;;
    folders:*) mapfile -t files < <(compgen -d -- "$typed") ;;
    programs:*) mapfile -t files < <(compgen -c -- "$typed") ;;
    esac
    COMPREPLY=("${files[@]}")
    ((${#files[@]} == 0)) || compopt -o filenames
    for candidate in "${names[@]}"; do
        if ((${#files[@]} == 0)); then
            _profkit_add "$candidate" "$quote"
        elif [[ $candidate != *[\$\`]* ]]; then # among files bash does the quoting, and would leave these live
            COMPREPLY+=("$candidate")
        fi
    done
}

complete -F _profkit profkit
