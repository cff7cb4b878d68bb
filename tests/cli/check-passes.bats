#!/usr/bin/env bats
# A slower program never passes quietly; and what exact counters allow.
load helpers
load gate

# perf_samples COMMAND PID SYMBOL MODULE COUNT: that many samples of 10 ms.
perf_samples() {
    yes "$1 $2/$2 1.0: 10000000 cpu-clock:  1100 $3+0x1 ($4)" | head -n "$5"
}

@test "a helper process does not dilute the average, and a difference in peers is no pass" {
    perf_samples sim 50 solve /opt/sim 400 >alone.txt
    { perf_samples sim 50 solve /opt/sim 800 && perf_samples mkdir 51 main /bin/mkdir 1; } >slower.txt
    { perf_samples sim 50 solve /opt/sim 400 && perf_samples sim 51 solve /opt/sim 1; } >forked.txt
    { perf_samples sim 50 solve /opt/sim 400 && perf_samples sim 51 solve /opt/sim 400; } >two.txt
    finds 1 'of("solve") | .verdict == "regression" and .base == 4 and .new == 8' check --baseline alone.txt slower.txt
    finds 0 '.verdict == "inconclusive" and of("solve").base == 4.01' check --baseline forked.txt alone.txt
    run -4 profkit check --baseline alone.txt two.txt --strict
    says "The runs differ in peers"
    for file in alone.txt slower.txt; do profkit import $file --name sim; done
    holds '[.history[].value] == [4, 8]' history solve
}

@test "work that two peers shared, and one now does in more time, is no pass" {
    { perf_samples sim 50 solve /opt/sim 300 && perf_samples sim 51 solve /opt/sim 300; } >shared.txt
    { perf_samples sim 50 solve /opt/sim 600 && perf_samples sim 51 main /opt/sim 1; } >serial.txt
    run -4 profkit check --baseline shared.txt serial.txt --strict
    says "how many of them worked"
    run -0 profkit check --baseline serial.txt shared.txt --strict
}

@test "code that grows with the run's length has no say in the machine's speed" {
    for length in 1 2; do
        {
            perf_samples sim 5 solve /opt/sim $((900 * length))
            for symbol in finish_task_switch handle_softirqs __schedule irq_exit; do
                perf_samples sim 5 $symbol '[kernel.kallsyms]' $((25 * length))
            done
        } >kernel$length.txt
        stacks trifles$length solve=$((9800 * length)) a=$((70 * length)) b=$((70 * length)) c=$((60 * length))
    done
    finds 1 'of("solve").verdict == "regression" and .machine.time_ratio == null' check --baseline kernel1.txt kernel2.txt
    finds 1 'of("solve").verdict == "regression"' check --baseline trifles1 trifles2
}

@test "gmon.out alone says what it cannot see, and --cpu-time counts as the whole run" {
    echo '#include <time.h>
        int main(void) { while (clock() < CLOCKS_PER_SEC / 5) for (volatile int i = 0; i < 1000000; i++); return 0; }' >app.c
    gcc -pg app.c -o app && ./app
    run -0 profkit check --baseline gmon.out gmon.out
    says "shared libraries and the kernel was unseen"
    profkit import gmon.out --name short --cpu-time 1
    profkit import gmon.out --name long --cpu-time 10
    finds 1 'of("(whole run)") | .change == 900 and .verdict == "regression"' check --baseline short long
    run -0 profkit check --baseline long short
    never_says unseen
    { perf_samples app 5 main /opt/app 20 && perf_samples app 5 strlen /lib/libc.so.6 10; } >perf.txt
    finds 0 'of("strlen") | .verdict == "unknown" and .new == null' diff perf.txt gmon.out
}

@test "a large new routine is no pass, though the others got faster" {
    stacks main 'main;parse=5000' 'main;emit=3000' 'main;lex=2000'
    stacks pr 'main;parse=4250' 'main;emit=2550' 'main;lex=1700' 'main;audit=2400'
    finds 1 'of("audit").verdict == "regression"' check --baseline main pr
    finds 4 'of("audit").verdict == "inconclusive"' check --baseline main pr --same-machine --strict
}

@test "waiting is judged as part of the whole run" {
    timed main solve=5000 io=2000 MPI_Wait=500 MPI_Barrier=2500
    timed shifted solve=5000 io=2000 MPI_Wait=2500 MPI_Barrier=500
    timed longer solve=5000 io=2000 MPI_Wait=2500 MPI_Barrier=2500
    run -0 profkit check --baseline main shifted --strict
    finds 1 'all_of("regression") == ["(whole run)"] and (of("(whole run)").explanation | contains("MPI_Wait (+2.00 s)"))' \
        check --baseline main longer
    finds 0 '.warnings | any(test("waiting .* is not checked"))' check --baseline main longer --metric self
    printf '%s\n' '[^MPI_Wait$]' 'max-regression = 50%' >rules.ini
    finds 1 'all_of("regression") == ["MPI_Wait"]' check --baseline main shifted --rules rules.ini
}

@test "a run that looks much longer, but may be noise, is inconclusive" {
    for time in 1000 1200 900; do timed main a=$time b=$time c=$time -- --tag commit=1; done
    for time in 1300 1700 1400; do timed pr a=$time b=$time c=$time -- --tag commit=2; done
    finds 4 'all_of("inconclusive") == ["(whole run)"]' check --baseline main pr --strict
}

@test "the same file imported twice is not a repeat" {
    for _ in 1 2 3 4 5; do
        sampled main a=100 b=150 c=150 d=100
        sampled pr a=135 b=150 c=150 d=100
    done
    finds 0 '(.warnings | any(test("4 duplicate runs"))) and of("a").p_value > 0.01' check --baseline main pr
    sampled pr a=100 b=150 c=150 d=135
    run -0 profkit diff main pr
    says "the mean of runs 10, 11"
}

@test "a figure that one side did not record is unknown" {
    peer counted.out 0 "path id=1 name=a self=100 calls=50" "path id=2 name=b self=100 calls=1"
    peer uncounted.out 0 "path id=1 name=a self=100" "path id=2 name=b self=100 calls=1"
    finds 0 'of("a") | [.base, .new, .change, .verdict] == [50, null, null, "unknown"]' \
        diff counted.out uncounted.out --metric calls
    finds 0 'of("a") | .base == null and .verdict == "unknown"' check --baseline uncounted.out counted.out --metric calls
}

@test "instructions are gated at 1% of the whole run, which routines and lines explain" {
    counted base.out solve=600000 io=300000 log=100000
    counted within.out solve=600000 io=300000 log=109000
    counted above.out solve=620000 io=300000 log=100000
    counted spread.out solve=606000 io=305000 log=104000
    counted traded.out solve=620000 io=280000 log=100000
    run -0 profkit check --baseline base.out within.out --strict
    run -1 profkit check --baseline base.out within.out --max-regression 0.5%
    finds 1 'all_of("regression") == ["solve", "(whole run)"] and (of("solve").explanation | contains("app.c:7"))' \
        check --baseline base.out above.out
    finds 1 'all_of("regression") == ["(whole run)"] and (of("(whole run)").explanation | test("solve.*io.*log"))' \
        check --baseline base.out spread.out
    finds 0 'all_of("inconclusive") == ["solve"]' check --baseline base.out traded.out
    run -1 profkit check --baseline base.out traded.out --max-regression 1%
}

@test "counts that wobble a little do not fail by default" {
    timed main step=900/1000000 rehash=100/40
    timed wobbled step=900/1000300 rehash=100/55
    timed grown step=900/1000000 rehash=100/40000
    run -0 profkit check --baseline main wobbled --metric calls --strict
    run -1 profkit check --baseline main wobbled --metric calls --max-regression 10%
    run -1 profkit check --baseline main grown --metric calls
}
