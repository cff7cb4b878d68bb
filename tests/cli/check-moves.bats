#!/usr/bin/env bats
# Time that only moved is no regression, and a slowdown that comes with a refactor is still one.
load helpers
load gate

REST=('main;parse=2000' 'main;emit=2000' 'main;lex=1000')

@test "inlining moves time to the caller, and the reverse moves it back" {
    stacks called 'main;lookup=1000' 'main;lookup;hash=3000' "${REST[@]}"
    stacks inlined 'main;lookup=4000' "${REST[@]}"
    finds 0 '(all_of("moved") | sort) == ["hash", "lookup"] and of("lookup").moved_with == ["hash"] and
        of("hash").moved_with == ["lookup"] and .verdict == "pass"' check --baseline called inlined --strict
    finds 0 '(all_of("moved") | sort) == ["hash", "lookup"]' check --baseline inlined called --strict
    run -0 profkit check --baseline called inlined --metric total --strict
    run -0 profkit check --baseline inlined called --metric total --strict
    run -0 profkit check --baseline called inlined --match lookup --strict
    run -0 profkit diff called inlined
    says "It gained from hash; together 4000 samples to 4000 samples."
}

@test "time moves through routines that were inlined on the way, from one that others still call" {
    stacks base 'main;step=1000' 'main;step;get=10' 'main;step;get;hash=2000' 'main;emit;get;hash=500' "${REST[@]}"
    stacks lto 'main;step=3010' 'main;emit;get;hash=500' "${REST[@]}"
    finds 0 'of("step") | .verdict == "moved" and .moved_with[0] == "hash"' check --baseline base lto --strict
}

@test "a small routine that comes out of a large one is no alarm" {
    stacks base 'main;solve=5000' "${REST[@]}"
    stacks outlined 'main;solve=4950' 'main;solve;clamp=200' "${REST[@]}"
    finds 0 'of("clamp").verdict == "new"' check --baseline base outlined --strict
}

@test "a gain that is partly explained does not fail a run that is no longer" {
    stacks base 'main;sort;compare=500' 'main;sort;compare;less=600' 'main;sort;pop=1000' "${REST[@]}"
    stacks lto 'main;sort;compare=2100' 'main;sort;pop=10' "${REST[@]}"
    finds 0 'all_of("inconclusive") == ["compare"]' check --baseline base lto
}

@test "a routine may be split in two" {
    stacks whole 'main;solve=5000' "${REST[@]}"
    stacks halves 'main;solve_rows=2600' 'main;solve_columns=2400' "${REST[@]}"
    stacks part 'main;solve=3000' 'main;finish=2000' "${REST[@]}"
    finds 0 '(all_of("moved") | sort) == ["solve", "solve_columns", "solve_rows"]' check --baseline whole halves --strict
    finds 0 'of("finish").moved_with == ["solve"]' check --baseline whole part --strict
    run -0 profkit check --baseline halves whole --strict
}

@test "a routine may give all its time to many, as when -flto is dropped" {
    stacks whole 'main=10000'
    stacks parts 'main;a=3000' 'main;b=3000' 'main;c=2000' 'main;d=2000'
    stacks slower 'main;a=8000' 'main;b=3000' 'main;c=2000' 'main;d=2000'
    finds 0 '(all_of("moved") | sort) == ["a", "b", "c", "d", "main"]' check --baseline whole parts --strict
    finds 1 'of("a").verdict == "regression"' check --baseline whole slower
}

@test "a routine that holds nearly all the time may be renamed, and is still judged" {
    stacks main 'main;execute=900' 'main;lex=10' 'main;emit=9'
    stacks renamed 'main;run=900' 'main;lex=10' 'main;emit=9'
    stacks slower 'main;run=2700' 'main;lex=10' 'main;emit=9'
    finds 0 '.verdict == "pass" and all_of("moved") == ["run", "execute"]' check --baseline main renamed --strict
    finds 1 'of("run").verdict == "regression"' check --baseline main slower
    timed before execute=900/70 lex=100/30
    timed after run=900/70 lex=100/30
    run -0 profkit check --baseline before after --metric calls --max-regression 0
}

@test "lambdas may change their numbers" {
    # shellcheck disable=SC2016 # Clang's name for a lambda
    for form in 'main::{lambda()#N}::operator()() const' 'main::$_N::operator()() const'; do
        stacks main "main;${form/N/1}=200" "main;${form/N/2}=4000" "${REST[@]}" -- --tag commit="a$form"
        stacks swapped "main;${form/N/1}=4000" "main;${form/N/2}=200" "${REST[@]}" -- --tag commit="b$form"
        for metric in self total; do
            finds 0 '(all_of("moved") | length) == 2' check --baseline main swapped --strict --metric $metric
        done
    done
}

@test "a slowdown is found beside a refactor, in the routine that has it" {
    stacks base 'main;lookup=1000' 'main;lookup;hash=3000' "${REST[@]}"
    stacks in-it 'main;lookup=5200' "${REST[@]}"
    stacks beside-it 'main;lookup=4000' 'main;parse=2800' 'main;emit=2000' 'main;lex=1000'
    stacks under-it 'main;find=1000' 'main;find;hash=3900' "${REST[@]}"
    finds 1 'all_of("regression") - ["(whole run)"] == ["lookup"]' check --baseline base in-it
    finds 1 'all_of("regression") == ["parse"] and of("lookup").verdict == "moved"' check --baseline base beside-it
    finds 1 'all_of("regression") - ["(whole run)"] == ["hash"]' check --baseline base under-it
}

@test "one routine's gain is not excused by an unrelated one's loss" {
    stacks base 'main;read=2000' 'main;write=2000' "${REST[@]}"
    stacks traded 'main;read=3000' 'main;write=1000' "${REST[@]}"
    finds 1 'all_of("regression") == ["read"]' check --baseline base traded
}

@test "real programs keep their instructions under inlining and swapped lambdas" {
    needs valgrind g++
    count() { valgrind -q --tool=callgrind --callgrind-out-file="$1.out" "./$1" 1; }
    g++ -O2 -g "$TESTDATA/gate/lambdas.cpp" -o plain && count plain
    g++ -O2 -g -DSWAPPED "$TESTDATA/gate/lambdas.cpp" -o swapped && count swapped
    sed '/define KEPT/s/noinline/always_inline/; s/^KEPT/inline KEPT/' "$TESTDATA/gate/lambdas.cpp" | g++ -O2 -g -x c++ - -o inlined
    count inlined
    finds 0 '(all_of("moved") | map(select(contains("lambda"))) | length) == 2' check --baseline plain.out swapped.out --strict
    finds 0 'of("main").verdict == "moved"' check --baseline plain.out inlined.out --strict
    run -0 profkit check --baseline inlined.out plain.out --strict
}
