#!/usr/bin/env bats
# Recording programs that do not use MPI.
load record

setup_file() {
    cc -O2 -g -finstrument-functions -pthread "$TESTDATA/record/flow.c" -ldl -o "$PROGRAMS/flow"
    cc -O2 -g -pthread "$TESTDATA/record/flow.c" -ldl -o "$PROGRAMS/plain"
    instrumented cc events "$TESTDATA/record/events.c"
}

@test "a callee's time goes to the caller that caused it" {
    cat >avg.c <<'END'
void work(int n) { volatile int i = 0; while (i++ < n); }
void easy(void) { work(10); }
void hard(void) { work(100000000); }
int main(void) { for (int i = 0; i < 9; i++) easy(); hard(); return 0; }
END
    cc -g -finstrument-functions avg.c -o avg
    PROFKIT_TIMER=virtual profkit record --method interval ./avg
    shows 'row("hard").total / row("main").total > 0.99 and row("work").calls == 10 and row("easy").calls == 9'
    shows 'path("/main/easy/work") == 9 and all(.call_trace[]; .estimated | not)' --call-trace forward
}

@test "the exit status, errno and signal dispositions stay the program's own" {
    run -7 interval flow exit
    shows 'row("leave").calls == 51 and row("leave").total >= 0.05 and row("leave").total <= row("main").total'
    interval flow errno
    sampling plain errno
    run -127 profkit record -- ./absent
    says "./absent"
}

@test "recursion is folded and its time counted once" {
    interval flow recursion
    shows 'row("descend").calls == 20001 and row("ping").calls == 4 and row("pong").calls == 3
           and row("pong").total >= 0.05 and row("descend").total + row("ping").total <= row("main").total'
    shows '[.call_graph[] | select(.callee | test("p[io]ng|descend")) | "\(.caller) \(.callee) \(.calls)"] | sort ==
           ["descend descend 20000", "main descend 1", "main ping 1", "ping pong 3", "pong ping 3"]' --call-graph
    shows 'path("/main/descend*") == 20001 and path("/main/descend*/nap") == 1' --call-trace forward
    (($(cat flow_i_*.out | wc -c) < 4000))
}

@test "routines abandoned by longjmp are closed" {
    interval flow longjmp
    shows 'path("/main/before_jump/jump") == 100 and path("/main/after_jump/leaf") == 50
           and ([.call_trace[].path] | unique | length) == 5' --call-trace forward
}

@test "exceptions close the routines that they leave" {
    needs g++
    for compiler in g++ $(command -v clang++); do
        instrumented "$compiler" throw "$TESTDATA/record/throw.cpp"
        interval throw
        shows 'row("thrower()").calls == 100 and row("after()").calls == 100'
        shows 'path("/main/recovery/after()") == 100' --call-trace forward --item all
        rm throw_i_*
    done
    c++ -O2 -g -I"$LIBRARIES/include" "$TESTDATA/record/throw.cpp" "$LIBRARIES/libprofkit.a" -o "$PROGRAMS/throw"
    sampling throw many
    shows '.run.self > 0'
}

@test "each thread has its own tree" {
    interval flow threads
    shows '[.routines[] | select(.name == "leaf") | [.thread, .calls]] | sort == [[1, 1000], [2, 1000], [3, 1000]]' \
        --threads split
}

@test "short-lived threads share records, and one may outlive main" {
    interval flow many-threads
    shows 'row("leaf").calls == 600000 and row("worker").calls == 600'
    (($(grep -c ^thread flow_i_*.out) < 270))
    rm flow_i_*
    interval flow running-thread
    shows 'row("nap").calls == 1'
}

@test "forked children write files of their own, with only their own calls" {
    interval flow fork
    shows '.run.peers == 3 and ([.routines[] | select(.name == "leaf") | .calls] | sort == [1, 10, 20])' \
        --statistics per-peer
}

@test "a rank's forked children do not take its rank" {
    PROFKIT_RANK=1 interval flow fork
    shows '[.routines[] | select(.name == "leaf") | [.peer, .calls]] | sort | .[0] == [1, 1] and length == 3' \
        --statistics per-peer
}

@test "libraries loaded in turn at one address keep their own names" {
    for name in first other; do
        echo "volatile int n; void $name(void) { n++; }" |
            cc -x c -g -shared -fPIC -finstrument-functions - -o $name.so
    done
    interval flow dlopen
    shows 'row("first").calls == 3 and row("other").calls == 3'
}

@test "SIGTERM leaves a partial file and still kills the program" {
    for way in sigterm sigterm-raised-again; do
        run -143 interval flow $way
        run -0 profkit report flow_i_*.out
        says "partial"
        shows 'row("leaf").calls == 1 and row("main").total > 0'
        rm flow_i_*
    done
    interval flow sigterm-handled
    run -0 profkit report flow_i_*.out
    never_says "partial"
}

check_events() {
    shows '[.loops[] | [.name, .calls, .iterations, .chunks]] | sort == [["cells", 7, 700, 28], ["kernel", 2, 1024, 0]]' --loops
    shows '(.loops[] | select(.name == "kernel").total) == 1.75' --loops
    shows 'row("phase 0%").calls == 3 and row("phase 1%").calls == 3 and row("transfer").total == 0.5'
    shows '[.interval_summary[] | select(.name == "faces" and .event == "forall") | .calls] | add == 7' --interval-summary
    shows 'stat("array assignment executions") == 7 and stat("elapsed time") - stat("profiled time") >= 0.5' \
        --process-summary
}

@test "regions, loops, outside durations and levels from C" {
    interval events
    check_events
    shows 'path("/main/step.DO_LOOP") == 1' --call-trace forward
}

@test "regions, loops, outside durations and levels from Fortran" {
    [[ -f $LIBRARIES/include/profkit.mod ]] || not_installed gfortran
    instrumented gfortran fortran "$TESTDATA/record/events.f90"
    interval fortran
    check_events
}

@test "a program linked statically records by itself, and only once under profkit record" {
    cc -g -finstrument-functions -I"$LIBRARIES/include" -pthread "$TESTDATA/record/flow.c" "$LIBRARIES/libprofkit.a" -o linked
    for command in "" "$PROFKIT record --method interval"; do
        $command ./linked threads
        shows '.run.peers == 1 and row("leaf").calls == 3000'
        rm linked_i_p*[0-9].out
    done
}

@test "a wholly static program records intervals" {
    echo 'int main(void) { return 0; }' | cc -x c -static - -o empty || not_installed "the static C library"
    cc -static -g -finstrument-functions -I"$LIBRARIES/include" "$TESTDATA/record/events.c" "$LIBRARIES/libprofkit.a" -o alone
    ./alone
    shows 'row("step").calls == 7'
}

@test "PROFKIT_LEVEL=0 starts with the clock stopped" {
    PROFKIT_LEVEL=0 interval events
    shows 'row("step").calls == 1 and row("phase 0%") == null'
}

@test "PROFKIT_DIR moves the files, and empty turns recording off" {
    PROFKIT_DIR='' interval flow errno
    [[ -z $(ls -A) ]]
    PROFKIT_DIR='some where/deep' interval flow chdir
    PROFKIT_DIR='some where/deep' profkit import flow
    holds 'row("leaf").calls == 1' report
    touch file
    PROFKIT_DIR=./file run -3 interval flow errno
    says "./file"
}

@test "a profile that cannot be written does not change the result" {
    run -0 bash -c 'ulimit -f 0; exec "$@"' - "$PROFKIT" record --method interval "$PROGRAMS/flow" errno
    says "cannot write the profile"
    [[ -z $(ls -A) ]]
}

@test "PROFKIT_TIMER=virtual leaves out sleep" {
    PROFKIT_TIMER=virtual interval flow timer
    shows 'row("nap").total < 0.02 and (row("spin").total | near(0.11; 0.02))'
    rm flow_i_*
    interval flow timer
    shows 'row("nap").total >= 0.05 and row("spin").total >= 0.099'
}

@test "paths past PROFKIT_STACKSIZE go to an overflow row, and PROFKIT_HOSTINFO labels the warning" {
    PROFKIT_STACKSIZE=2 PROFKIT_HOSTINFO=PEER_ID PROFKIT_RANK=3 run -0 interval flow recursion
    says "profkit peer 3: warning: more than 2 call paths"
    shows 'row("descend").calls == 20001 and row("(overflow)").self >= 0.1' --statistics sum
    PROFKIT_STACKSIZE=2 PROFKIT_HOSTINFO=PEER0 PROFKIT_RANK=3 run -0 interval flow recursion
    never_says warning
    PROFKIT_STACKSIZE=lots run -0 interval flow errno
    says "PROFKIT_STACKSIZE is 'lots'"
}

@test "the recorder's own cost is reported, and taken out of the corrected total" {
    interval flow threads
    shows '.interval_summary[] | select(.name == "worker") |
           .overhead > 0 and (.corrected - .total + .overhead | near(0; 1e-9))' --interval-summary
}

@test "runs without a rank keep their files, and import takes the newest" {
    interval flow errno
    interval flow threads
    [[ $(find . -name 'flow_i_*.out' | wc -l) == 2 ]]
    profkit import flow
    holds '.run.peers == 1 and row("leaf").calls == 3000' report
}

@test "import PROGRAM asks which method when there are both" {
    interval flow timer
    sampling flow timer
    run -2 profkit import flow
    says "--method"
    profkit import flow --method sampling
    holds 'row("spin").calls == null' report
    profkit import "$PROGRAMS/flow" --method interval
    holds 'row("spin").calls == 1' report
}

@test "a program without instrumentation is told what to do" {
    run -0 interval plain errno
    says "-finstrument-functions"
}

@test "names are not taken from a rebuilt program" {
    cp "$PROGRAMS/flow" app
    profkit record --method interval ./app errno
    cp "$PROGRAMS/events" app
    run profkit report app_i_*.out
    says "build"
    never_says step
}

@test "sampling sees a shared library, and accounts for the CPU time" {
    echo 'volatile long s; void lib_work(void) { for (long i = 0; i < 400000000; i++) s++; }' |
        cc -x c -g -shared -fPIC - -o libwork.so
    echo 'void lib_work(void); void driver(void) { lib_work(); } int main(void) { driver(); }' |
        cc -x c -g - -L. -lwork -Wl,-rpath,"$PWD" -o app
    profkit record --method sampling ./app
    shows 'row("lib_work").self >= 0.95 * stat("cpu time") and row("driver").total >= row("lib_work").self' \
        --routines --process-summary
    shows 'row("lib_work").percent > 95'
    shows 'any(.call_trace[]; .path == "/main/driver/lib_work")' --call-trace forward
    shows '.instructions[0].routine == "lib_work"' --instructions
}

@test "sampling charges time in libm to the calling line" {
    cc -O2 -g "$TESTDATA/record/maths.c" -lm -o maths
    profkit record ./maths
    shows '.statements[0] | .line == 9 and (.file | endswith("maths.c")) and (.source | contains("tgamma"))' --statements
    shows '.statements[0].self > 0.8 * .run.self and row("main").self < 0.5 * .run.self and
           all(.routines[]; .name | contains("@GLIBC") | not)' --statements --routines
}

@test "sampling covers every thread, with or without stacks" {
    sampling plain busy-threads
    shows '[.routines[] | select(.name == "worker" and .total > 0.05) | .thread] | sort == [1, 2, 3]' --threads split --item all
    rm plain_s_*
    profkit record --no-stacks "$PROGRAMS/plain" timer
    shows 'row("spin").self > 0.05 and row("main") == null'
}

@test "sampling follows a script into the program that it starts" {
    printf '#!/bin/sh\ntrue\n"%s" timer\nexit 4\n' "$PROGRAMS/plain" >start
    chmod +x start
    run -4 profkit record ./start
    holds 'row("spin").self > 0.05' report plain_s_*.out
}

@test "--sockets counts TCP and UDP" {
    cc -O2 -g -D_FORTIFY_SOURCE=2 -finstrument-functions "$TESTDATA/record/sockets.c" -o sockets
    profkit record --method interval --sockets ./sockets
    shows '[.comm_peers[] | [.type, .count, .bytes]] | sort == [["socket_receive", 2, 107], ["socket_send", 2, 107]]' --comm-peers
    shows '[.interval_summary[].name] | sort == ["sendto", "write"]' --interval-summary --event-list socket_send
}

@test "a recorded program inherits the signals that it would inherit alone" {
    local alone
    alone=$(grep SigIgn /proc/self/status)
    run -0 --separate-stderr profkit record -- grep SigIgn /proc/self/status
    [ "$output" = "$alone" ]
}
