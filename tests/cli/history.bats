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
