#!/usr/bin/env bats
load helpers
load gate

@test "a slower routine fails the check, within both floors" {
    timed main a=1000 b=4000 c=4000 tiny=10
    timed pr a=1100 b=4000 c=4000 tiny=50
    finds 0 '.verdict == "pass" and .floors_only' check --baseline main pr
    finds 1 'all_of("regression") == ["a"]' check --baseline main pr --max-regression 9%
    finds 1 'all_of("regression") == ["tiny"]' check --baseline main pr --min-time 30ms
    run -0 profkit check --baseline main
    says "only the floors applied"
    run -2 profkit check --baseline main --max-regression 0.1
    says "a percentage such as 10%"
}

@test "a slower machine flags no routine, but one that slowed more is found" {
    timed main big=9000 b=400 c=300 d=300
    timed machine big=13500 b=600 c=450 d=450
    timed both big=18000 b=600 c=450 d=450
    finds 0 '.verdict == "inconclusive" and all_of("inconclusive") == ["(whole run)"] and .machine.time_ratio == 1.5' \
        check --baseline main machine
    run -4 profkit check --baseline main machine --strict
    says "--same-machine"
    finds 1 'all_of("regression") | length == 5' check --baseline main machine --same-machine
    finds 1 'all_of("regression") == ["big", "(whole run)"] and (of("big").adjusted_change | round) == 33' \
        check --baseline main both
}

@test "speeding up most routines does not blame the one left alone" {
    timed main a=1000 b=1000 c=1000 d=1000 e=1000
    timed pr a=1000 b=500 c=500 d=500 e=500
    finds 0 'all_of("inconclusive") == ["a"]' check --baseline main pr
    finds 0 '.verdict == "pass" and (all_of("improvement") | length) == 5' check --baseline main pr --same-machine
}

@test "more calls everywhere are not put down to the machine" {
    timed main a=1000/10 b=1000/10 c=1000/10 d=1000/10
    timed pr a=2000/20 b=2000/20 c=2000/20 d=2000/20
    finds 1 '(all_of("regression") | length) == 5 and (of("a").explanation | contains("More calls: 10 to 20"))' \
        check --baseline main pr
}

@test "a renamed routine has moved, and an added one is a regression" {
    timed main a=1000 b=1000 old=1000
    timed renamed a=1000 b=1000 new=1000
    timed added a=1000 b=1000 old=1000 new=1000
    finds 0 'all_of("moved") == ["new", "old"] and of("new").moved_with == ["old"]' check --baseline main renamed
    finds 1 'of("new").verdict == "regression"' check --baseline main added
}

@test "counting noise is no regression, and too few samples are inconclusive" {
    sampled main a=100 b=150 c=150 d=100
    sampled noise a=118 b=140 c=145 d=97
    sampled maybe a=150 b=150 c=150 d=100
    sampled slow a=220 b=150 c=150 d=100
    finds 0 '.verdict == "pass" and .detectable_change > 18' check --baseline main noise --strict
    finds 4 'of("a") | .verdict == "inconclusive" and .runs_needed >= 2' check --baseline main maybe --strict
    finds 1 'of("a").verdict == "regression"' check --baseline main slow
    finds 1 'all_of("regression") == ["(whole run)"]' check --baseline main slow --metric run
    for d in 99 101 102; do sampled main a=100 b=150 c=150 d=$d && sampled maybe a=150 b=150 c=150 d=$d; done
    finds 1 'of("a").verdict == "regression"' check --baseline main maybe
    sampled few a=3 b=2
    sampled fewer a=2 b=2
    run -4 profkit check --baseline few fewer --strict
    says "too little data"
    says "runs a side would settle it"
}

@test "the spread between repeats is noise too" {
    for time in 1000 1500 700; do timed noisy a=$time b=1000 c=1000 -- --tag commit=1; done
    for time in 1060 1070 1070; do timed steady a=$time b=1000 c=1000 -- --tag commit=1; done
    for time in 1390 1400 1410; do timed pr a=$time b=1000 c=1000 -- --tag commit=2; done
    finds 0 '(of("a") | .verdict != "regression" and .p_value > 0.05) and (.floors_only | not)' check --baseline noisy pr
    finds 1 'of("a").verdict == "regression"' check --baseline steady pr
}

@test "one extra call is caught, however many there are" {
    timed main a=1000/1000000000000000000 b=1000/5
    timed pr a=1000/1000000000000000001 b=1000/5
    finds 1 'all_of("regression") == ["a"] and of("a").difference == 1' check --baseline main pr --metric calls --max-regression 0
    finds 0 '.verdict == "pass"' check --baseline pr main --metric calls --max-regression 0
    finds 0 '.verdict == "pass"' check --baseline main pr --metric calls --max-regression 0 --min-count 1
}

@test "the calls of a threaded -pg program are not taken as exact" {
    echo '#include <pthread.h>
        void work(void) {}
        void *start(void *many) { for (int i = 0; i < (many ? 130 : 100); i++) work(); return 0; }
        int main(int argc, char **argv) { pthread_t t; pthread_create(&t, 0, start, argv[1]); return pthread_join(t, 0); }' >app.c
    gcc -g -pg -pthread app.c -o app
    ./app && profkit import gmon.out --name main
    ./app more && profkit import gmon.out --name pr
    finds 0 'of("work") | .verdict == "inconclusive" and (.explanation | contains("loses calls"))' check --baseline main pr --metric calls
}

@test "line counts and loops are gated by default where they are all there is" {
    printf '%s\n' "-:0:Source:a.c" "5:1:first();" "100:2:second();" >old.gcov
    sed 's/^100/200/' old.gcov >new.gcov
    finds 1 '[.findings[] | [.name, .metric, .base, .new]] == [["a.c:2", "lines", 100, 200]]' check --baseline old.gcov new.gcov
    run -3 profkit check --baseline old.gcov new.gcov --metric self
    cp "$TESTDATA/timers/arcane.log" .
    finds 0 '.verdict == "pass" and .findings[0].metric == "total"' check --baseline arcane.log "$TESTDATA/timers/arcane.log"
}

@test "a finding names the caller, the line and the peers" {
    for rank in 0 1 2 3; do
        calls=$((rank == 2 ? 50 : 10))
        peer "old/app_i_$rank.out" $rank "path id=1 name=main self=1000 calls=1" "path id=2 parent=1 name=step self=1000 calls=1" \
            "path id=3 parent=1 name=leaf self=100 calls=10" "path id=4 parent=2 name=leaf self=100 calls=10"
        sed "/id=4/s/self=.*/self=${calls}0000000 calls=$calls/" "old/app_i_$rank.out" | install -D /dev/stdin "new/app_i_$rank.out"
    done
    run -1 profkit check --baseline old/ new/
    says "More calls: 20 to 30, at 10.0 ms to 10.0 ms each. From step (+10 calls). On peer 2 of 4 (+400 ms)."
    finds 1 'all_of("regression") == ["leaf"] and (of("leaf") | .base == 1 and .new == 2 and (.explanation | contains("peer 2")))' \
        check --baseline old/ new/ --metric imbalance
    finds 1 'all_of("regression") | index("step")' check --baseline old/ new/ --metric total --max-regression 5%
    finds 0 '.verdict == "pass"' check --baseline old/ new/ --peer-ids 0-1

    printf '%s\n' "profkit-raw 1" "method sampling" "period 10000000" "path id=1 name=a file=a.c line=3 samples=500" \
        "path id=2 name=a file=a.c line=7 samples=500" "path id=3 name=b file=a.c line=20 samples=1000" end >old.out
    sed '/line=7/s/500/1500/' old.out >new.out
    run -1 profkit check --baseline old.out new.out
    says "At a.c:7 (+10.0 s)."
}

@test "a missing baseline is never a silent pass" {
    timed pr a=1000
    run -3 profkit check --baseline main pr
    says "--allow-missing-baseline"
    run -3 profkit check --baseline pr
    run -3 profkit check --baseline pr --baseline-store absent.db
    run -0 profkit check --baseline main pr --allow-missing-baseline
    says "No baseline"
    run -3 profkit check --baseline main absent --allow-missing-baseline
    echo damaged >damaged.db
    run -3 profkit check --baseline main --baseline-store damaged.db --allow-missing-baseline
    run -2 profkit check --baseline 1 1 --match absent
    timed pr a=500 -- --store other.db
    finds 1 'of("a").base == 0.5' check --baseline pr --baseline-store other.db
}

@test "on one branch, the latest commit is checked against the one before" {
    for commit in 1 1 2 2; do timed main a=${commit}000 b=1000 c=1000 -- --tag commit=$commit; done
    finds 1 '.baseline.runs == [1, 2] and .run.runs == [3, 4]' check --baseline main
}

@test "a run that was ended early does not pass" {
    timed main a=1000
    peer cut.out 0 "partial SIGTERM" "path id=1 name=a self=1000 calls=1"
    run -4 profkit check --baseline main cut.out --strict
    says "ended early"
}

@test "the manual's rules set thresholds, budgets and ignores" {
    # shellcheck disable=SC2016 # Markdown's fences
    sed -n '/^```ini/,/^```$/{/```/!p}' "$ROOT/docs/ci.md" >rules.ini
    timed main solve=4000 grow_list=100/100 log_line=500 a=2000 b=2000 c=2000
    timed pr solve=4200 grow_list=300/101 log_line=700 a=2100 b=2000 c=2000
    finds 1 '[.findings[] | select(.verdict == "regression") | [.name, .metric]] == [["solve", "self"], ["grow_list", "calls"]]' \
        check --baseline main pr --rules rules.ini --same-machine
    timed huge solve=70000 grow_list=100/5001 a=29900
    finds 1 '[.findings[] | [.name, .metric, .base, .new, .budget]] ==
        [["grow_list", "calls", 5000, 5001, true], ["(whole run)", "run", 90, 100, true], ["solve", "share", 60, 70, true]]' \
        check --baseline none huge --allow-missing-baseline --rules rules.ini
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' rules.ini; } >windows.ini
    run -1 profkit check --baseline main pr --rules windows.ini
}

@test "a time over its budget by less than its noise is inconclusive" {
    sampled main a=105 b=300
    printf '%s\n' '[^a$]' 'max-seconds = 1' '[^b$]' 'max-total-seconds = 2' >rules.ini
    finds 1 'all_of("regression") == ["b"] and all_of("inconclusive") == ["a"]' check --baseline main main --rules rules.ini
}

@test "a wrong rule is an error that names its line" {
    timed main a=1000 gone=5
    timed pr a=1000
    run -0 profkit check --baseline main pr --rules /dev/null
    says "holds no rules"
    while IFS='|' read -r rules message; do
        printf '%b' "$rules" >rules.ini
        run -2 profkit check --baseline main pr --rules rules.ini
        says "rules.ini:$message"
    done <<'END'
# note\n[a]\nmax-regresion = 5%\n|3: there is no key 'max-regresion'; did you mean 'max-regression'
[a]\nmax-calls = many\n|2: max-calls takes a count
[a]\nmax-seconds = -1\n|2: max-seconds takes a time
[a]\nignore = true\nignore = false\n|3: ignore is set twice
\n[a(]\nignore = true\n|2:
[a]\n[b]\nignore = true\n|1: [a] sets nothing
[a\n|1: the section's heading does not end
[a]\nignore\n|2: expected KEY = VALUE
[whole run]\nmax-calls = 5\n|1: [whole run] takes only
[a]\nmin-time = 1\n[typo]\nignore = true\n|3: the pattern 'typo' matches no routine
[gone]\nmax-calls = 5\n|1: the pattern 'gone' matches no routine of the new run
END
}

@test "JUnit, GitHub and Markdown keep a name as text" {
    needs xmllint
    name='G::f<T>,%25&"x"|%0a::error::y'
    timed main "$name=1000" b=1000 c=1000
    timed pr "$name=2000" b=1000 c=1000
    run -1 profkit check --baseline main pr --format junit -o report.xml
    [[ $(xmllint --xpath 'string(//testcase[failure]/@name)' report.xml) == 'G::f<T>,%&"x"|\x0a::error::y' ]]
    [[ $(xmllint --xpath 'concat(count(//testcase), " ", count(//failure), " ", //testsuite/@failures)' report.xml) == "4 2 2" ]]
    run -1 --separate-stderr profkit check --baseline main pr --format github
    [[ ${lines[0]} == '::error title=Regression%3A G%3A%3Af<T>%2C%25&"x"|\x0a%3A%3Aerror%3A%3Ay::G::f<T>,%25&'* ]]
    run -1 profkit check --baseline main pr --format markdown
    # shellcheck disable=SC2016 # a code span
    says '`G::f<T>,%&"x"\|\x0a::error::y`'
    profkit check --baseline none --allow-missing-baseline --format junit | xmllint --xpath '//testcase/skipped' -
}

@test "a new name or signature does not hide a slowdown" {
    timed main old=2000 b=4000 c=4000
    timed renamed new=2100 b=4000 c=4000
    timed slower new=2800 b=4000 c=4000
    finds 0 'of("new").verdict == "moved"' check --baseline main renamed
    finds 1 'all_of("regression") == ["new"] and of("old").verdict == "gone"' check --baseline main slower
    run -1 profkit check --baseline main slower
    says "It takes the place of old: 2.00 s to 2.80 s."
    sampled before old=2000 b=4000 c=4000 d=4000
    sampled alike new=2050 b=4000 c=4000 d=4000
    sampled after new=3200 b=4000 c=4000 d=4000
    finds 0 '.verdict == "pass"' check --baseline before alike
    finds 1 'all_of("regression") == ["new"]' check --baseline before after
}

@test "a setting that would guard nothing is never silent" {
    timed main solve=1000/5 io=1000
    timed pr solve=1000/5 io=1000
    printf '%s\n' '[^so]' 'ignore = true' '[solve]' 'max-calls = 1' >rules.ini
    finds 0 '.warnings | any(test("rules.ini:3: the rule checks nothing"))' check --baseline main pr --rules rules.ini
    printf '%s\n' '[whole run]' 'max-regression = 1%' >rules.ini
    finds 0 '.warnings | any(test("check nothing"))' check --baseline main pr --rules rules.ini --metric self
    printf '%s\n' '[solve]' 'metric = run' >rules.ini
    run -2 profkit check --baseline main pr --rules rules.ini
    says "rules.ini:1: [solve] would check nothing"
    run -2 profkit check --baseline main pr --routine-list io,slove
    says "'slove' in --routine-list matches nothing"
    run -3 profkit check --baseline latest pr
    says "'latest' is the new run itself"
    run -0 profkit diff latest pr

    echo 'main;solve(int, int) 500' >before.folded
    echo 'main;solve(int, int) 1000' >after.folded
    run -2 profkit check --baseline before.folded after.folded --min-time 50ms
    says "these runs are in samples"
    run -1 profkit check --baseline before.folded after.folded --routine-list 'main,solve(int, int)'
}

@test "repeats that cannot be pooled are pointed out" {
    timed main a=1000
    timed main a=1000
    timed pr a=1000
    run -0 profkit check --baseline main pr
    says "only the newest run of 'main' is used"
    never_says "run of 'pr'"
    run -0 profkit check --baseline main pr --last 2
    never_says "only the newest"
}

@test "more time in communication points to the imbalance" {
    for rank in 0 1; do
        peer "even/app_i_$rank.out" $rank "path id=1 name=solve self=1000" "path id=2 name=MPI_Barrier self=10"
        peer "skewed/app_i_$rank.out" $rank "path id=1 name=solve self=$((1000 + 180 * rank))" \
            "path id=2 name=MPI_Barrier self=$((190 - 180 * rank))"
    done
    run -1 profkit check --baseline even skewed
    says "waiting for a slower peer"
}

@test "a focus on nothing is an error, and a run that hardly ran is pointed out" {
    timed main solve=5000/20000000 io=1000
    timed short solve=10/20000001
    run -2 profkit check --baseline main short --focus absent
    finds 0 '.warnings | any(test("did the same work"))' check --baseline main short
    run -1 profkit check --baseline main short --metric calls --max-regression 0
    says "20000000 to 20000001 (+1)"
}

@test "calls that were not counted do not pass a budget unremarked" {
    peer run.out 0 "path id=1 name=a self=100" "path id=2 name=b self=100 calls=1"
    echo 'max-calls = 1' >rules.ini
    finds 0 '(.warnings | any(test("not counted"))) and [.findings[] | select(.budget) | .name] == ["b"]' \
        check --baseline run.out run.out --rules rules.ini
}
