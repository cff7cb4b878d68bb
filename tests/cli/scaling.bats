#!/usr/bin/env bats
# profkit scaling. Expected figures are worked out from the laws by which each test writes its runs.
# shellcheck disable=SC2016 # jq's own variables
load helpers
load peers

ROWS='def item($name): [.scaling_routines[] | select(.name == $name)][0];'

study_holds() {
    holds "$ROWS $1" scaling "${@:2}"
}

# ranks FOLDER COUNT NAME=MILLISECONDS...: the times are shell arithmetic in p, the count, and r, the rank.
ranks() {
    local folder=$1 p=$2 r routine records
    for ((r = 0; r < p; r++)); do
        records=("ranks $p" "path id=1 name=main calls=1 self=0")
        for routine in "${@:3}"; do
            records+=("path id=${#records[@]} parent=1 name=${routine%%=*} calls=1 self=$((${routine#*=}))")
        done
        peer "$folder/app_i_$r.out" "$r" "${records[@]}"
    done
}

# alone FILE COUNT RECORD...: the first rank's file stands for a job of so many.
alone() {
    peer "$1" 0 "ranks $2" "${@:3}"
}

# 1,000 ms on one rank, 660 on two and 520 on four.
three_sizes() {
    for p in 1 2 4; do
        ranks "n$p" $p 'solve=800/p' 'setup=200' 'MPI_Alltoall=(p>1)*30*p'
    done
}

@test "speed-up, efficiency, and each routine's share of the loss" {
    three_sizes
    study_holds '[.scaling[] | [.size, .runs, .time, .load_balance]] == [[1, 1, 1, 1], [2, 1, 0.66, 1], [4, 1, 0.52, 1]],
        (.scaling[2] | (.speedup | near(1 / 0.52; 1e-9)) and (.efficiency | near(0.25 / 0.52; 1e-9))),
        ([.scaling_routines[].name][:2] == ["setup", "MPI_Alltoall"]), (.loss | near(0.27; 1e-9)),
        (item("setup") | .loss == 0.15 and (.share_of_loss | near(15 / 27; 1e-9)) and .cause == "serial"),
        (item("MPI_Alltoall") | .times == [0, 0.06, 0.12] and .cause == "growing communication"),
        (item("solve") | .loss == 0 and unknown("cause") and unknown("model")),
        item("main").totals == [1, 0.66, 0.52], .warnings == []' n4 n1 n2
    run -0 profkit scaling n1 n2 n4
    says "At 4 ranks the efficiency is 48%: 270 ms of 520 ms is lost, most in setup."
    never_says "Models"
    run -0 profkit scaling n1 n2 n4 --format csv
    says "setup,\"0.2;0.2;0.2\",0.15,"
}

@test "stored runs give what files give, and repeats are averaged once each" {
    three_sizes
    ranks again 4 solve=240 setup=200 MPI_Alltoall=120
    for folder in n1 n2 n4 again; do profkit import $folder --name study; done
    study_holds '.scaling[2] | .runs == 2 and (.time | near(0.54; 1e-9)) and .least_time == 0.52 and .most_time == 0.56' study latest
    same <(profkit scaling study --format csv) <(profkit scaling n1 n2 n4 ./n4 again --format csv)
}

@test "a name brings one commit's runs, and benchmarks are never pooled" {
    three_sizes
    for folder in n1 n4; do profkit import $folder --name study --tag commit=old; done
    for folder in n1 n2; do profkit import $folder --name study --tag commit=new; done
    study_holds '[.scaling[] | [.size, .runs]] == [[1, 1], [2, 1]], (.warnings[0] | test("2 runs of other commits"))' study
    study_holds '[.scaling[].size] == [1, 4]' study --where commit=old
    profkit import n2 --name study --tag commit=new --benchmark other
    run -3 profkit scaling study
    says "different benchmarks"
}

@test "weak scaling, and data that looks like the other kind" {
    three_sizes
    for p in 2 8; do ranks "w$p" $p solve=900 'search=50*p'; done
    study_holds '(.scaling[1] | (.efficiency | near(1 / 1.3; 1e-9)) and (.speedup | near(4 / 1.3; 1e-9))),
                 (item("search") | .share_of_loss == 1 and .cause == "growing work"), .looks_like == "weak"' w2 w8 --weak
    run -0 profkit scaling w2 w8
    says "This looks like weak scaling"
    for p in 2 8; do ranks "s$p" $p 'solve=800/p'; done
    run -0 profkit scaling s2 s8 --weak --format json
    says "this looks like strong scaling"
    study_holds 'all(.scaling_routines[]; unknown("share_of_loss")), .loss == 0' s2 s8
}

@test "waiting is traced to the routine that is imbalanced, or runs on one rank" {
    for p in 2 8; do
        ranks "a$p" $p 'solve=8000/p' 'chemistry=800/p+(r==1)*400' 'MPI_Barrier=(r!=1)*400' 'MPI_Alltoall=20*p'
        ranks "b$p" $p 'solve=8000/p' 'output=(r==0)*800' 'MPI_Barrier=(r!=0)*800'
    done
    study_holds '(.scaling_routines[0] | .name == "MPI_Barrier" and .cause == "waiting" and .waits_for == "chemistry"),
        (item("chemistry") | .cause == "imbalanced" and .imbalance == 0.35),
        item("MPI_Alltoall").cause == "growing communication", (.scaling[1].load_balance | near(1150 / 1500; 1e-9))' a2 a8
    study_holds 'item("output").cause == "serial", item("MPI_Barrier").waits_for == "output"' b2 b8
    # As uneven at either size, and no shorter.
    for p in 2 8; do ranks "c$p" $p 'solve=8000/p' 'setup=r%2*900+50'; done
    study_holds 'item("setup").cause == "serial"' c2 c8
}

@test "the slowest rank sets the time, and the shares add up with what no routine holds" {
    peer n1/app_i_0.out 0 "stat elapsed_time 1100" "path id=1 name=solve calls=1 self=1000"
    peer n2/app_i_0.out 0 "stat elapsed_time 500" "path id=1 name=solve calls=1 self=400"
    peer n2/app_i_1.out 1 "stat elapsed_time 900" "path id=1 name=solve calls=1 self=800"
    study_holds '[.scaling[].time] == [1.1, 0.9], ([.scaling_routines[].share_of_loss] | add | near(1; 1e-9)),
        [.scaling_routines[] | [.name, .loss]] == [["<waiting for the slowest>", 0.2], ["solve", 0.1], ["<unprofiled>", 0.05]],
        .scaling_routines[0].waits_for == "solve"' n1 n2
}

@test "by threads, a serial routine takes the loss, and not the threads that idle meanwhile" {
    for threads in 1 4; do
        {
            printf '%s\n' "profkit-raw 1" "method sampling" "period 1000000" "rank 0" \
                "stat elapsed_time $((200 + 800 / threads))000000" "path id=1 name=main samples=0" \
                "path id=2 parent=1 name=setup samples=200" "path id=3 parent=1 name=solve._omp_fn.0 samples=$((800 / threads))"
            for ((thread = 1; thread < threads; thread++)); do
                printf '%s\n' "thread $thread" "path id=1 name=solve._omp_fn.0 samples=200" "path id=2 name=gomp_barrier_wait_end samples=200"
            done
            printf '%s\n' "thread $threads" "path id=1 name=progress_helper samples=0" end
        } >t$threads.out
    done
    study_holds '.by == "threads", [.scaling[] | [.size, .time]] == [[1, 1], [4, 0.4]], (.scaling[1].load_balance | near(0.625; 1e-9)),
        (.scaling_routines[0] | .name == "setup" and .share_of_loss == 1 and .cause == "serial"),
        item("<OpenMP idle>").times == [0, 0]' t1.out t4.out
    ranks n4 4 solve=250
    run -3 profkit scaling t1.out t4.out n4
    says "differ in ranks x threads: 1 x 1 and 1 x 4"
    study_holds '[.scaling[] | [.size, .runs]] == [[1, 1], [4, 2]]' t1.out t4.out n4 --by cores
}

@test "a shell around the program is no rank" {
    mkdir t1 t2
    sampled() { printf '%s\n' "profkit-raw 1" "program app" "method sampling" "period 1000000" "${@:2}" end >"$1"; }
    sampled t1/app_s_p1.out "stat elapsed_time 800000000" "path id=1 name=solve._omp_fn.0 samples=800"
    sampled t2/app_s_p1.out "stat elapsed_time 500000000" "path id=1 name=solve._omp_fn.0 samples=500" \
        "thread 1" "path id=1 name=solve._omp_fn.0 samples=500"
    sampled t2/app_s_p2.out "stat elapsed_time 500000000" "path id=1 name=wait_for_child samples=1"
    study_holds '.by == "threads", [.scaling[] | [.size, .ranks, .time]] == [[1, 1, 0.8], [2, 1, 0.5]],
                 .scaling_routines[0].times == [0.8, 0.5]' t1 t2
}

@test "a call that sleeps gets the time by which it was timed, and not that of its samples" {
    for p in 1 2; do
        printf '%s\n' "profkit-raw 1" "method sampling" "period 1000000" "rank 0" "ranks $p" \
            "stat elapsed_time $((800 / p + (p - 1) * 300))000000" "path id=1 name=solve samples=$((800 / p))" \
            "path id=2 parent=1 name=MPI_Recv samples=$((p - 1))" \
            "comm event=receive name=MPI_Recv calls=1 active=0 idle=$(((p - 1) * 300))000000" end >n$p.out
    done
    study_holds '.scaling_routines[0] | .name == "MPI_Recv" and .times == [0, 0.3] and .share_of_loss == 1' n1.out n2.out
}

@test "call paths, filters, --focus and --item" {
    for p in 1 4; do
        alone n$p.out $p "path id=1 name=main calls=1 self=0" "path id=2 parent=1 name=setup calls=1 self=0" \
            "path id=3 parent=2 name=dot calls=1 self=100" "path id=4 parent=1 name=solve calls=1 self=40" \
            "path id=5 parent=4 name=dot calls=1 self=$((800 / p))"
    done
    study_holds '[.scaling_routines[:2][] | [.name, .loss]] == [["/main/setup/dot", 0.075], ["/main/solve", 0.03]]' n?.out --call-trace
    study_holds '[.scaling_routines[].name] == ["solve"], (item("solve").share_of_loss | near(30 / 105; 1e-9))' n?.out --match solve
    study_holds '[.scaling[].time] == [0.84, 0.24], item("solve").share_of_loss == 1' n?.out --focus solve
    run -0 profkit scaling n?.out --item 50cum%
    says "3 more routines are left out, with 28.6% of the loss"
}

@test "a size from a tag" {
    for cells in 0.5 2; do
        alone run.out 1 "path id=1 name=solve calls=1 self=${cells#0.}00"
        profkit import run.out --name study --tag "cells=$cells" --tag mesh=fine
    done
    study_holds '[.scaling[] | [.size, .time]] == [[0.5, 0.5], [2, 0.2]], .by == "cells"' study --by tag:cells
    run -3 profkit scaling study --by tag:mesh
    says "mesh=fine, which is no positive number"
    run -3 profkit scaling study --by tag:nodes
    says "no tag or fact 'nodes'"
    run -0 profkit complete -- "profkit scaling study --by tag"
    says "cells"
    never_says "mesh"
}

@test "--min-efficiency gives status 1 if any size falls below it" {
    three_sizes
    run -0 profkit scaling n1 n2 n4 --min-efficiency 48
    says PASS
    run -1 profkit scaling n1 n2 n4 --min-efficiency 49%
    says "FAIL: the least efficiency is 48.08%, at 4 ranks"
    ranks n8 8 solve=125
    run -1 --separate-stderr profkit scaling n1 n2 n4 n8 --min-efficiency 49 --format json
    is_true '.passed == false' <<<"$output"
    run -0 profkit scaling n1 n8 --min-efficiency 100
}

@test "mistakes get a message" {
    three_sizes
    for options in "--by nodes" "--by tag:" "--predict 0" "--predict 8x" "--predict nan" "--min-efficiency 120" \
        "--min-efficiency high" "--min-efficiency 0.8" "--threads split"; do
        # shellcheck disable=SC2086 # an option and its value
        run -2 profkit scaling n1 n2 $options
    done
    run -2 profkit scaling
    run -3 profkit scaling n4
    says "two sizes or more"
    run -3 profkit scaling n1 nothing
    says "there is no file 'nothing'"
    ranks other 8 render=100
    run -0 profkit scaling n1 other
    says "is it the same program?"
    echo "main;solve 5" >stacks.folded
    run -3 profkit scaling n2 stacks.folded
    says "a study is of one format"
}

@test "exact laws are found, and added up at another size" {
    for p in 1 2 4 8 16 32; do
        alone "n$p.out" $p "path id=1 name=solve calls=1 self=$((2000 + 64000 / p))" "path id=2 name=setup calls=1 self=3000" \
            "path id=3 name=pairs calls=1 self=$((5 * p * p))" "path id=4 name=MPI_Waitall calls=1 self=$(((p > 1) * 6400 / p))"
    done
    study_holds '[item("solve", "pairs", "MPI_Waitall").model] == ["2 + 64/p", "0.005 p^2", "6.4/p"],
        (item("setup") | unknown("model") and .fit == "constant"),
        (.prediction | .leader == "pairs" and (.time | near(2.5 + 3 + 81.92 + 0.05; 1e-6)) and .low < .time and .time < .high)' \
        n*.out --predict 128
    study_holds 'unknown("prediction"), (.no_prediction | test("need 5 sizes, and there are 4"))' n?.out --predict 128
}

@test "a time that turns is followed over its later sizes" {
    for p in 1 2 4 8 16 32 64; do
        alone "n$p.out" $p "path id=1 name=solve calls=1 self=$((p < 4 ? 9000 / p : 100 * p))"
    done
    study_holds 'item("solve").model == "0.1 p", (.prediction.time | near(25.6; 1e-6))' n*.out --predict 256
}

@test "constant or erratic times give no prediction" {
    local erratic=(0 900 300 1400 500 1000)
    for i in 1 2 3 4 5; do
        alone "flat$i.out" $((2 ** i)) "path id=1 name=solve calls=1 self=$((1000 + i % 2 * 20))"
        alone "wild$i.out" $((2 ** i)) "path id=1 name=solve calls=1 self=${erratic[i]}"
    done
    run -0 profkit scaling flat*.out --weak --predict 128
    says "No prediction: no model beats a constant."
    study_holds 'unknown("prediction"), (.no_prediction | test("poor")), (item("solve") | .fit == "poor" and unknown("predicted"))' \
        wild*.out --weak --predict 128
}

@test "with 3% noise the right routine leads, and nine predictions in ten lie in intervals that say something" {
    skip_under_sanitizers
    python3 "$BATS_TEST_DIRNAME/noisy_studies.py" 30 | jq -s . |
        is_true 'length == 9, all(.loses_most >= 0.9 and .leads >= 0.9 and .covered >= 0.9 and .median_width < 2.2)'
}

@test "a terminal gets a chart" {
    needs script
    three_sizes
    run -0 env LC_ALL=C NO_COLOR=1 script -qec "'$PROFKIT' scaling n1 n2 n4" /dev/null
    # Of 520 ms in 50 places: 250 ideal, 150 lost in setup and 120 in MPI.
    [[ $output =~ 4\ \ \#{24}1{14}2{12} ]]
    says "1 loss in setup"
}

@test "diff of runs of different sizes points to scaling" {
    three_sizes
    run -0 profkit diff n1 n4
    says "profkit scaling n1 n4"
    run -0 profkit diff n4 n4
    never_says scaling
}

@test "the LULESH series has its published times, and is too noisy for a model" {
    needs_samples
    local files=("$SAMPLES"/scaling/lulesh/*.cali)
    study_holds 'def are($expected): [., $expected] | transpose | all(.[1] as $want | .[0] | near($want; 1e-6));
        [.scaling[].size] == [27, 64, 125, 216, 343], .scaling[3].efficiency > 1,
        (item("/main").totals | are([47.238297, 55.112951, 56.238243, 42.838467, 52.588103])),
        (item("/main/lulesh.cycle/LagrangeLeapFrog").totals | are([39.352254, 43.675206, 42.678407, 33.906290, 36.116036])),
        (.scaling_routines[0] | .name == "/main/lulesh.cycle/TimeIncrement/MPI_Allreduce"
            and (.times | are([7.861510, 11.411479, 13.518908, 8.873733, 16.423965]))
            and (.imbalance | near(22.391759 - 16.423965; 2e-6))),
        ([.scaling_routines[].share_of_loss] | add | near(1; 1e-9))' "${files[@]}" --weak --call-trace
    study_holds 'unknown("prediction"), all(.scaling_routines[]; unknown("model") and unknown("predicted")), .looks_like == "weak"' \
        "${files[@]}" --weak --predict 1372 --by tag:jobsize
    study_holds '.looks_like == "weak"' "${files[@]}"
}
