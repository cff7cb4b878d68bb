#!/usr/bin/env bats
# One check over many benchmarks.
load helpers
load gate

# suite NAME BENCHMARK=MILLISECONDS...: each benchmark spends that time in a routine of its own name.
suite() {
    local name=$1 benchmark
    shift
    for benchmark; do
        timed "$name" "${benchmark%=*}_all=${benchmark#*=}" setup=100 -- --benchmark "${benchmark%=*}" --tag commit="$name"
    done
}

@test "runs are paired by benchmark, with a row for each and one status" {
    needs xmllint
    for time in 1000 1001; do
        suite main encode=$time decode=$time verify=$time
        suite pr encode=$((5 * time)) decode=$time verify=$time
    done
    finds 1 '[.benchmarks[] | [.name, .verdict, .baseline.runs, .run.runs]] ==
            [["encode", "regression", [1, 7], [4, 10]], ["decode", "pass", [2, 8], [5, 11]], ["verify", "pass", [3, 9], [6, 12]]]
        and (of("encode_all") | .benchmark == "encode" and .base == 1.0005 and .verdict == "regression")' check --baseline main pr
    run -1 profkit check --baseline main --format markdown
    says "## Regression in 1 of 3 benchmarks: encode"
    [[ $(grep -c '^|' <<<"$output") == 5 ]]
    run -1 profkit check --baseline main pr --format junit -o report.xml
    [[ $(xmllint --xpath 'concat(count(//testcase), " ", //testcase[failure]/@name)' report.xml) == "3 encode" ]]
    run -1 profkit check --baseline main pr --format github
    says "title=Regression in encode%3A encode_all"
    run -0 profkit check --baseline main pr --where benchmark=decode
    run -0 profkit diff main pr
    says "other benchmarks are left out: decode, encode"
}

@test "the tag bench names a benchmark too" {
    for name in main pr; do
        timed $name encode=$((${#name} == 2 ? 5000 : 1000)) -- --tag bench=encode --tag commit=$name
        timed $name decode=1000 -- --tag bench=decode --tag commit=$name
    done
    finds 1 'of("encode") | .verdict == "regression" and .benchmark == "encode"' check --baseline main pr
}

@test "more benchmarks than runs are usually searched are all checked" {
    suite main b0=1000
    suite pr b0=3000
    for number in {1..105}; do profkit import run.out --name pr --benchmark "b$number" --tag commit=pr; done >/dev/null
    finds 1 '(.benchmarks | length) == 106 and .benchmarks[0].name == "b0"' check --baseline main pr
}

@test "the chance of a false alarm is spent over all benchmarks" {
    for number in 1 2 3 4 5 6; do
        stacks main a=1000 b=3000 c=3000 -- --benchmark "b$number"
        stacks pr a=$((number == 1 ? 1245 : 1000)) b=3000 c=3000 -- --benchmark "b$number"
    done
    finds 1 'all_of("regression") == ["a"]' check --baseline main pr --where benchmark=b1
    finds 0 '.verdict == "inconclusive"' check --baseline main pr
}

@test "a benchmark that one side lacks is named, and is no clean pass" {
    suite main encode=1000 decode=1000
    suite fewer encode=1000
    suite more encode=1000 decode=1000 verify=1000
    suite other verify=1000
    finds 4 '.benchmarks[0] | .name == "decode" and .verdict == "not run"' check --baseline main fewer --strict
    finds 4 '.benchmarks[0] | .name == "verify" and .verdict == "no baseline"' check --baseline main more --strict
    run -0 profkit check --baseline main more --strict --allow-missing-baseline
    says "[verify] The baseline lacks this benchmark"
    run -0 profkit check --baseline main fewer --format github
    says "::warning title=profkit check::decode: The baseline has"
    run -3 profkit check --baseline main other
    says "share no benchmark"
}

@test "a rule or a listed name need match in one benchmark only" {
    suite main encode=1000 decode=1000
    suite pr encode=1050 decode=1000
    printf '%s\n' '[^encode]' 'max-regression = 2%' >rules.ini
    run -1 profkit check --baseline main pr --rules rules.ini --same-machine
    run -0 profkit check --baseline main pr --routine-list encode_all,decode_all
    run -2 profkit check --baseline main pr --routine-list encode_all,absent
}

@test "on one branch, all benchmarks of the latest commit are checked against the commit before" {
    for commit in 1 2; do
        for benchmark in a b; do timed main "$benchmark=${commit}000" -- --benchmark $benchmark --tag commit=$commit; done
    done
    finds 1 '[.benchmarks[] | [.baseline.runs, .run.runs]] == [[[1], [3]], [[2], [4]]]' check --baseline main
}

@test "runs that are left out, or pooled although their tags differ, are said" {
    for time in {1001..1012}; do timed main a="$time" -- --tag commit=1 --tag host="node$((time % 2))"; done
    sampled pr a=100
    timed pr a=1000 -- --tag commit=pr
    run -0 profkit check --baseline main pr
    says "left out of 'main': 2 repeats older than the newest 10"
    says "differ in the tag host"
    says "left out of 'pr': 1 run"
}

@test "JSON is printed for every outcome" {
    timed pr a=1000
    finds 3 '.verdict == "no baseline" and .baseline == null and .run.name == "pr"' check --baseline main pr
    finds 3 '.verdict == "error" and (.error | contains("absent"))' check --baseline pr absent
    finds 2 '.verdict == "error"' check --baseline pr pr --max-regression much
}
