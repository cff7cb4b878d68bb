#!/usr/bin/env bats
# Choosing runs by their tags, following them over commits, and keeping the store small.
load helpers
load gate

@test "--where narrows the runs of runs, diff, check and history" {
    timed main a=100 -- --benchmark sort --tag commit=c1 --tag cc=gcc
    timed main a=500 -- --benchmark parse --tag commit=c1 --tag cc=gcc
    timed pr a=200 -- --benchmark sort --tag commit=c2 --tag cc=clang
    timed pr a=500 -- --benchmark parse --tag commit=c2
    holds '[.runs[].id] == [1, 3]' runs --where benchmark=sort
    holds '[.runs[].id] == [1]' runs --where benchmark=sort --where cc=gcc
    holds '[.runs[].id] == [1, 2, 3]' runs --where cc=clang --where cc=gcc
    holds '[.runs[].id] == [4]' runs --where cc=
    holds '.run.id == 1' runs show latest~1 --where benchmark=sort
    holds '[.history[].value] == [0.1, 0.2]' history a --where benchmark=sort
    run -1 profkit check --baseline main pr --where benchmark=sort
    run -0 profkit check --baseline main pr --where benchmark=parse
    run -0 profkit diff main pr --where benchmark=sort
    says +100
    run -3 profkit runs --where cc=icc
    says "has no run where cc=icc"
    run -2 profkit runs --where gcc
    run -2 profkit import run.out --benchmark ''
    profkit runs delete --keep 0 --where benchmark=parse
    holds '[.runs[].id] == [1, 3]' runs
}

@test "history never mixes benchmarks" {
    for commit in 1 2 3; do
        timed main a=100 -- --benchmark sort --tag commit=c$commit
        timed main a=500 -- --benchmark parse --tag commit=c$commit
    done
    holds '[.history[].value] == [0.5, 0.5, 0.5] and .steps == [] and .benchmark == "parse" and
        (.warnings | any(test("left out: sort")))' history a
    holds '.steps == []' history --steps
}

@test "--by commit gives each commit's mean and error, and --last counts commits" {
    for time in 90 100 110; do
        for commit in 1 2 3; do timed main a=$((commit == 3 ? 3 * time : time)) b=1000 -- --tag commit=c$commit; done
    done
    # A standard deviation of 10 ms, over the root of 3.
    holds '[.history[] | [.commit, .runs, .mean, (.error * 1e5 | round)]] ==
        [["c1", 3, 0.1, 577], ["c2", 3, 0.1, 577], ["c3", 3, 0.3, 1732]] and [.steps[].commit] == ["c3"]' history a --by commit
    holds '[.history[] | [.commit, .runs]] == [["c2", 3], ["c3", 3]]' history a --by commit --last 2
}

@test "a routine that appears is a step" {
    for run in {1..10}; do
        if ((run <= 5)); then
            stacks main 'main;parse=500' 'main;emit=500' -- --tag commit=good
        else
            stacks main 'main;parse=500' 'main;emit=500' 'main;hash=400' -- --tag commit=bad
        fi
    done
    holds '[.steps[] | [.run, .base, .new, .kind]] == [[6, 0, 400, "appears"]]' history hash
    holds '[.steps[] | [.run, .base, .new]] == [[6, 1000, 1400]]' history
}

@test "--steps lists every routine's steps and drifts, the largest first, whatever the machine did" {
    local speeds=(10 13 9 11 14 10 12 9 13 10 11 14) routines
    for commit in {0..11}; do
        routines=(a=200 b=200 c=200 d=200 "solve=$((commit < 4 ? 400 : 600))" "leak=$((100 + 10 * commit))")
        ((commit >= 6)) || routines+=(setup=50)
        ((commit < 9)) || routines+=(audit=80)
        for i in "${!routines[@]}"; do routines[i]=${routines[i]%=*}=$((${routines[i]#*=} * speeds[commit])); done
        timed main "${routines[@]}" -- --tag commit="c$commit"
    done
    holds '[.steps[] | [.routine, .kind, .commit, .last_commit]] == [["solve", "step", "c4", null],
            ["leak", "drift", "c0", "c11"], ["audit", "appears", "c9", null], ["setup", "vanishes", "c6", null]]
        and (.steps[0].adjusted_change | round) == 50' history --steps
    holds '[.steps[].routine] == ["leak"]' history leak --steps
    run -0 profkit history leak --by commit
    says "Drifted up from run 1, commit c0 to run 12, commit c11"
}

@test "a step of 2% in instructions is found exactly" {
    for commit in {1..6}; do
        counted run.out solve=$((600000 + commit % 2 * 300 + (commit >= 4) * 20000)) io=400000
        profkit import run.out --tag commit="c$commit"
    done
    holds '[.steps[] | [.routine, .commit]] == [["solve", "c4"]]' history --steps
}

@test "the manual's script has git bisect find the commit" {
    needs git valgrind
    git init -q
    printf 'app: app.c\n\tcc -O1 -g app.c -o app\n' >Makefile
    for commit in 1 2 3 4 5; do
        echo "int main(void) { for (volatile int i = 0; i < $((commit < 3 ? 200000 : 210000)); i++); } /* $commit */" >app.c
        git add Makefile app.c
        git -c user.name=test -c user.email=test@example.invalid commit -qm "Change $commit"
    done
    # shellcheck disable=SC2016 # Markdown's fences
    sed -n '/^## git bisect/,$p' "$ROOT/docs/history.md" | sed -n '/^```sh/,/^```$/{/```/!p}' >bisect.sh
    git tag v1.0 HEAD~4
    PATH=${PROFKIT%/*}:$PATH run -0 bash -e bisect.sh
    says "$(git rev-parse HEAD~2) is the first bad commit"
}

@test "runs delete can count commits, and runs compact shrinks the store" {
    many_peers big 1 3000
    for commit in 1 1 2 3 3 2; do profkit import big --name main --tag commit=$commit; done
    run -2 profkit runs delete main --by commit
    profkit runs delete main --keep 2 --by commit
    holds '[.runs[].id] == [3, 4, 5, 6]' runs
    profkit runs delete main --keep 1
    before=$(stat -c %s profkit.db)
    run -0 profkit runs compact
    (($(stat -c %s profkit.db) < before / 2))
    holds 'row("f3000").self == 0.003' report
    run -3 profkit runs compact --store absent.db
    [[ ! -e absent.db ]]
}

@test "the page charts a routine's true time in the commits where it was still light" {
    timed main steady=100000 late=7 -- --tag commit=c1
    timed main steady=100000 late=50000 -- --tag commit=c2
    profkit history --format html -o page.html
    grep -qE '"label": ?"c1", ?"mean": ?(0\.007|7000000)' page.html
}

@test "a latest run too short for a sample does not change what is followed" {
    timed main a=100 -- --tag commit=c1
    peer run.out 0
    profkit import run.out --name main --tag commit=c2
    run -0 profkit history --steps
    says 'self time'
}
