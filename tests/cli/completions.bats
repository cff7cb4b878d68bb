#!/usr/bin/env bats
load helpers
load solver

setup_file() {
    cd "$BATS_FILE_TMPDIR" && solver_store
    # shellcheck disable=SC2016 # a name that must stay text
    printf 'main;ns::push(int, char*) 5\nmain;bad\033name 1\nmain;odd$(touch made)`touch made` 1\n' |
        profkit import - --name 'two words' --store other.db >/dev/null
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.db .
}

# offers LINE CANDIDATE...
offers() {
    local line=$1
    shift
    profkit complete -- "profkit $line" >answer
    diff <(printf '%s\n' "$@" | grep . | sort) <(tail -n +2 answer | cut -f 1 | sort)
}

# Each case is what is typed before Tab, then the arguments that the program must get.
completes_in() {
    needs "$1"
    mkdir 'my results' && touch 'my results/gmon.out'
    # shellcheck disable=SC2016 # a name that must stay text
    local typed=() wanted=() i cases=(
        'repo' 'report'
        'report --call-g' 'report|--call-graph'
        'report --format js' 'report|--format|json'
        'report --format=mark' 'report|--format=markdown'
        'report bef' 'report|before'
        'report tag:commit=a' 'report|tag:commit=a1'
        'runs del' 'runs|delete'
        'report --routine-list main,so' 'report|--routine-list|main,solve'
        'report --store other.db tw' 'report|--store|other.db|two words'
        "report --store other.db 'two w" 'report|--store|other.db|two words'
        'report --store other.db two\ w' 'report|--store|other.db|two words'
        'report --store other.db --routine-list ns::p' 'report|--store|other.db|--routine-list|ns::push(int, char*)'
        'report --store other.db --routine-list od' 'report|--store|other.db|--routine-list|odd$(touch made)`touch made`'
        'report --store other.db --match ns' 'report|--store|other.db|--match|ns::push\(int, char\*\)'
        'report --store=oth' 'report|--store=other.db'
        'import my\ results/gm' 'import|my results/gmon.out'
    )
    for ((i = 0; i < ${#cases[@]}; i += 2)); do
        typed+=("profkit ${cases[i]}") wanted+=("${cases[i + 1]}")
    done
    python3 "$BATS_TEST_DIRNAME/press_tab.py" "$1" "$ROOT/completions" "${typed[@]}" >got
    diff <(printf '%s\n' "${wanted[@]}") got
    [[ ! -e made ]]
}

@test "Tab completes in bash" {
    completes_in bash
}

@test "Tab completes in zsh" {
    completes_in zsh
}

@test "Tab completes in fish" {
    completes_in fish
}

@test "candidates follow the option tables and the store" {
    offers 'runs ' list show tag delete compact
    offers 'runs show ' latest before after
    offers 'runs show latest~' latest~1
    offers 'runs show tag:' tag:commit=a1 tag:commit=b2
    offers 'report --statistics ' average sum per-peer
    offers 'report --call-trace f' forward
    offers 'report --call-trace --stati' --statistics
    offers 'report --event-list send,socket_' send,socket_send send,socket_receive send,socket_comm
    offers 'report --focus MPI' MPI_Send MPI_Allreduce
    offers 'report --store=other.db --routine-list b'
    offers 'check --metric self,c' self,calls
    offers 'annotate so' solve
    offers 'help sq' sql
    offers 'comp'
    offers 'nonsense '
}

@test "completion is silent without a store, and makes none" {
    rm profkit.db
    run -0 profkit complete -- 'profkit report --match '
    [[ $output == $'words\t' && ! -e profkit.db ]]
}

@test "a mistyped command, option, value, action or run gets a suggestion" {
    while IFS='|' read -r status words meant; do
        # shellcheck disable=SC2086 # several words
        run "-$status" profkit $words
        says "did you mean '$meant'?"
    done <<'END'
2|reprot|report
2|help improt|import
2|report --call-grpah|--call-graph
2|report --formt=json|--format
2|report -format json|--format
2|report --format jsno|json
2|report --event-list sned|send
2|runs dleete 1|delete
3|report befor|before
3|report lastest|latest
3|runs show aftre|after
3|report tag:comit=a1|tag:commit=a1
END
    run -2 profkit complet
    never_says 'did you mean'
}
