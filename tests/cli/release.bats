#!/usr/bin/env bats
# Today's build gives every answer that release 09b9558 gave, from the release's stores and from its own.
# tests/release/compare.py says what may differ, and tests/release/corrected.txt lists the corrected results.
ready_release=${PROFKIT_RELEASE:-}
load helpers

# agree [OPTION...] <COMMANDS
agree() {
    python3 -B "$ROOT/tests/release/compare.py" "$@"
}

TOOLS=(python3 g++ gfortran mpicc.mpich mpirun.mpich sqlite3)

# Older versions of bats cannot skip from here, so that is left to setup.
setup_file() {
    local build status=0
    hash "${TOOLS[@]}" || return 0
    build=$(PROFKIT_RELEASE=$ready_release "$ROOT/tests/release/build") || status=$?
    ((status != 77)) || return 0
    ((status == 0))
    export RELEASE_PROFKIT=$build/profkit IN=$BATS_FILE_TMPDIR/inputs T=$TESTDATA

    mkdir -p "$IN" "$BATS_FILE_TMPDIR"/sides/{release,old-store,own-store}
    (cd "$IN" && "$ROOT/tests/release/make-inputs" "$build")
    cd "$BATS_FILE_TMPDIR/sides" || return
    agree --no-store < <(imports)
    cp release/profkit.db old-store
}

imports() {
    local run
    for run in cycle clones inlined cxx fortran; do
        echo "profkit import \$IN/$run/app \$IN/$run/sampled.gmon --name $run"
    done
    for run in threads forks recursion events sampling mpi; do
        echo "profkit import \$IN/$run --name $run"
    done
    for run in vernier drhook tau arcane.log perf.txt gprof-gnu.txt; do
        echo "profkit import \$T/timers/$run --name ${run%%[.-]*}"
    done
    cat <<'END'
profkit import $IN/particles/app $IN/particles/sampled.gmon --name gmon --cpu-time 1m28s
profkit import $IN/counts/particles.c.gcov --into gmon
profkit import $IN/particles/app $IN/particles/gmon.out.* --name ranks
profkit import $IN/counts/*.json.gz --name counts
profkit import $T/texts/stacks.folded --name folded
profkit import $T/native --name native --tag machine=one
profkit import $IN/mpi --name summary --summary-only
profkit import $IN/series/{0,1,2} --name main --tag commit=a
profkit import $IN/series/{3,4,5} --name main --tag commit=b
profkit import $IN/series/{6,7,8} --name slow --tag commit=c
profkit import $IN/series/{9,10,11} --name pr --tag commit=d
END
}

setup() {
    needs "${TOOLS[@]}"
    [[ -n ${RELEASE_PROFKIT:-} ]] || skip "no git history back to release 09b9558"
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_FILE_TMPDIR"/sides/* .
}

EVERY_RUN='{gmon,ranks,cycle,clones,inlined,cxx,fortran,counts,threads,forks,recursion,events,sampling,mpi,summary,native,vernier,drhook,tau,arcane,perf,gprof,folded}'

@test "readme: the main job prints the same text" {
    agree --text --no-store <<'END'
rm profkit.db && cp $IN/particles/app particles && cp $IN/particles/sampled.gmon gmon.out
profkit import gmon.out
profkit report {,--item 3,--call-trace forward --depth 5,--statements}
profkit report --format html -o profile.html && test -s profile.html
END
}

@test "report: every analysis of every kind of run" {
    agree <<END
profkit report $EVERY_RUN --all --format json
profkit report {gmon,ranks,cxx,counts,mpi,sampling,tau} --all --format csv
profkit report {gmon,ranks,mpi,counts} --all {--long,--format markdown,--format html}
profkit report {gmon,ranks,inlined,sampling} --inlines --format json
END
    agree --status 0,3 <<'END'
profkit report {gmon,mpi,summary} --{routines,call-graph,call-trace,statements,instructions,loops,imbalance} --format json
profkit report {vernier,mpi} --{interval-summary,process-summary,comm-peers,comm-statements,comm-variables} --format json
END
    cmp release/profkit.db old-store/profkit.db
}

@test "controls: rows, filters, peers and threads" {
    agree <<'END'
profkit report {ranks,mpi} --all --format json {--item 2,--item 30%,--item 80cum%,--statistics sum,--statistics per-peer}
profkit report {ranks,mpi} --all --format json {--peer-ids 1,--time-base profiled,--match 'r$|_p',--exclude '^(main|k)'}
profkit report {threads,sampling,vernier,tau} --all --format json --threads {sum,max,split}
profkit report ranks --format json --sort {self,total,calls,name,self_per_call,total_per_call}
profkit report ranks --call-graph --format json --sort children
profkit report gmon --statements --format json --sort count
profkit report mpi --interval-summary --format json {--sort overhead,--event-list message_comm,--event-list hpf}
profkit report arcane --loops --format json --sort chunks
profkit report mpi --comm-statements --format json --sort {bytes,active,idle}
profkit report {gmon,cycle,recursion,sampling} --call-trace {forward,backward} --depth 2 --format json
profkit report {gmon,ranks} --all --format json {--focus advance,--routine-list main,--file-list particles.c}
profkit report {cycle --focus '^b$',pr --focus solve,perf --focus main} --all --format json
PROFKIT_CALL_FORWARD_SYMBOL=: PROFKIT_TIME_UNIT=msecond profkit report gmon --call-trace forward --format json
profkit report cxx {--time-unit usecond,--truncate,--no-truncate,--file-path,--no-file-path,--call-depth 2 --call-trace}
profkit report native --format json -o out && cat out
END
}

@test "files: testdata read without a store" {
    agree --no-store <<'END'
profkit report $T/gmon/cross/{i686,aarch64,s390x,powerpc}/gmon.out --routines --call-graph --statements --format json
profkit report $T/timers/{drhook-paths,drhook-packed,gprof-bsd}.txt --all --format json
profkit report $T/compatibility/1/solver_{i,s}_?.out --all --format json
profkit report $T/texts/{mesh.c.gcov,lcov.info,mesh.gcov.json,tinycc.tcov,tcovd,intermediate.gcov} --all --format json
profkit report $T/texts/{mesh.d,solver_i_0.out,loop_profiling.0.json} --all --format json
profkit report $T/lines/{acc.f.tcov,end-line.info,huge.gcov,negative.gcov,starred.gcov} --all --format json
profkit report $IN/{particles,cycle}/gmon.out --all --format json
profkit report $IN/clones/sampled.gmon --exe $IN/clones/app --no-fold-clones --all --format json
profkit report $IN/cycle/sampled.gmon --exe $IN/particles/app --allow-mismatch --format json
profkit report $T/timers/vernier $T/demo/run --skip-bad --format json
profkit report $T/texts/stacks.folded --input-format folded --format json
profkit report $IN/inlined/sampled.gmon --path-map $T=/absent --source-dir $T/lines --statements --format json
gzip <$T/timers/perf.txt | profkit report - --all --format json
END
}

@test "samples: files of the real tools" {
    needs_samples
    local path
    for path in "$SAMPLES"/{vernier/own-runs/*,vernier/upstream/vernier-*,arcane/*/*.txt,tau/*/,gprof-text/*.txt} \
        "$SAMPLES"/drhook/{unified-model,fiat-2005/*.log,own-runs/{wall,cpu,callpath,packed}} \
        "$SAMPLES"/line-counts/*/*.{gcov,gz,info,lcov,tcov}; do
        echo "profkit import \$SAMPLES/${path#"$SAMPLES/"} >imported && profkit report --all --item 200 --format json"
    done >commands
    rm ./*/profkit.db
    agree --no-store <commands
    cp release/profkit.db old-store
    agree <<'END'
profkit runs --format json
profkit sql 'SELECT run, count(*), sum(self_sum), sum(total_sum), sum(calls_sum) FROM routines GROUP BY run' --format json
profkit sql 'SELECT run, count(*), sum(self), sum(calls) FROM thread_routines GROUP BY run' --format json
profkit sql 'SELECT run, count(*), sum(self_sum), sum(calls_sum) FROM paths GROUP BY run' --format json
profkit sql 'SELECT run, count(*), sum(count), sum(line) FROM line_counts GROUP BY run' --format json
END
}

@test "layouts: other tools' tables" {
    agree <<'END'
profkit report {gmon,ranks,cycle,cxx,gprof,recursion} --layout gprof --routines --call-graph
profkit report {vernier,drhook,threads,mpi} --layout {vernier,drhook}
profkit report {arcane,mpi} --layout arcane
profkit annotate {gmon,counts} particles.c --layout tcov {,--top 3}
END
}

@test "annotate: files and routines" {
    agree <<'END'
profkit annotate {gmon,ranks,counts} particles.c --format {json,csv}
profkit annotate {gmon pair_forces,inlined spin.c,sampling spin,fortran modules.f90,cxx shapes.cpp} --format json
profkit annotate ranks particles.c --format json {--context 0,--context all,--peer-ids 1,--statistics sum}
profkit annotate gmon advance {,--format markdown,--format html,--time-unit msecond,--time-base profiled}
END
}

@test "export: every form" {
    agree <<'END'
profkit export {gmon,ranks,cycle,recursion,sampling,pr,tau,perf,vernier} --to {folded,callgrind,pprof}
profkit export {gmon,cycle,recursion,perf,drhook} --to {flamegraph,dot}
profkit export {cxx,mpi} --to {folded,callgrind}
profkit export ranks --to folded {--focus advance,--exclude kick,--peer-ids 1,--statistics sum}
profkit export gmon --to dot --node-threshold 8 --edge-threshold 5
END
}

@test "diff: routines, paths and lines" {
    agree <<'END'
profkit diff main {slow,pr} --format json {,--by path,--metric total,--metric calls,--metric imbalance}
profkit diff gmon ranks --format json {,--by path,--by line,--metric calls,--statistics sum,--focus advance}
profkit diff {gmon counts --metric lines,cxx cxx,clones cycle,threads forks,latest~1,vernier drhook} --format json
profkit diff main {slow,pr} --format json {--item 2,--last 2,--same-machine,--max-regression 60%,--min-time 1s,--peer-ids 0}
profkit diff main {slow,pr} {,--long,--format csv,--format markdown,--format html}
profkit diff $IN/series/0 $IN/series/11 --format json
END
}

@test "check: verdicts and statuses" {
    agree --status 0,1 <<'END'
profkit check --baseline {main slow,tag:commit=a tag:commit=b,slow main,gmon ranks} --format json {,--same-machine}
profkit check --baseline main slow --format json --metric {self,total,calls,imbalance,run}
profkit check --baseline main pr --format json --metric {self,total,imbalance,run}
profkit check --baseline main slow --format json {--rules $IN/series/rules.ini,--last 1,--max-regression 60%,--item 1}
profkit check --baseline main slow --format json {--metric calls --min-count 500,--exclude solve,--min-time 50%}
profkit check --baseline {main slow,tag:commit=a tag:commit=b} --format {table,csv,markdown,html,junit,github}
profkit check --baseline {main pr,gmon ranks} --format {table,markdown,html}
profkit check --baseline absent --allow-missing-baseline --format json
cp profkit.db base.db && profkit check --baseline main slow --baseline-store base.db --format json
profkit check --baseline main --baseline-store base.db --format json --metric run
END
    agree --status 0,4 <<'END'
printf 'profkit-raw 1\nprogram app\nmethod sampling\nperiod 10000000\npath id=1 name=f samples=%s\npath id=2 name=g samples=400\nend\n' {100,150} | profkit import -
profkit check --baseline latest~1 --format json {,--strict}
END
}

@test "history: a routine and the whole run" {
    agree <<'END'
profkit history {,solve,halo --metric calls,solve --metric total,solve --metric imbalance,setup} --format json
profkit history solve --format json {--runs main,--runs tag:commit=c,--last 4,--max-regression 60%,--statistics sum}
profkit history solve --format json {--runs main --peer-ids 2,--threads max}
profkit history solve {,--format csv,--format markdown,--format html}
END
}

@test "runs: list, show, tag and delete" {
    agree <<'END'
profkit runs {,--format json,--format csv,list main --format json,--item 2 --format json}
profkit runs show {gmon,ranks,mpi,tau,latest~2,tag:machine=one} --format json
profkit runs tag native machine= site=a --name renamed
profkit runs delete {cxx,main --keep 2}
profkit import $T/native --name added
profkit runs --format json
profkit report {gmon,mpi,added} --all --format json
END
}

@test "merge: stores and shards" {
    agree <<'END'
profkit merge profkit.db --store all.db
profkit merge profkit.db --store all.db
profkit runs --store all.db --format json
profkit report {gmon,ranks,mpi,counts} --store all.db --all --format json
profkit import $IN/particles/app $IN/particles/gmon.out.* --shard 0/2 --store gmon-0.db
profkit import $IN/particles/app $IN/particles/gmon.out.* --shard 1/2 --store gmon-1.db
ls $IN/series/0/* | profkit import --files-from - --shard 0/2 --store timers-0.db
ls $IN/series/0/* | profkit import --files-from - --shard 1/2 --store timers-1.db
END
    cp release/{gmon,timers}-?.db old-store
    agree <<'END'
profkit merge {gmon,timers}-?.db --store joined.db
profkit merge gmon-?.db --summary-only --store summary.db
profkit merge timers-1.db --store part.db --allow-missing-shards
profkit report {1 --store joined.db,2 --store joined.db,--store summary.db,--store part.db} --all --format json
END
}

@test "sql: every row of every view" {
    local figures=routines,arcs,paths,lines,line_counts,inlines,instructions,loops,comm_peers,comm_statements,comm_variables,process_statistics
    agree <<END
profkit sql 'SELECT * FROM {runs,latest_run,tags,facts,peers,spreads}' --format json
profkit sql "SELECT * FROM notes WHERE topic {=,!=} 'other events'" --format json
profkit sql 'SELECT * FROM {,peer_,thread_}{$figures}' --format json
sqlite3 -json profkit.db 'SELECT * FROM {$figures}'
profkit sql "SELECT name, self FROM routines WHERE run = run_id('gmon') AND name REGEXP '_' ORDER BY 1" --format {csv,table}
echo 'SELECT count(*) FROM runs' >query && profkit sql {query,-f query,- <query} --format json
profkit sql 'SELECT a.*, p.name AS up, r.symbol FROM paths a LEFT JOIN paths p ON p.run = a.run AND p.id = a.parent JOIN routines r ON r.run = a.run AND r.routine_id = a.routine_id' --format json
profkit sql 'SELECT a.*, r.symbol FROM arcs a JOIN routines r ON r.run = a.run AND r.routine_id = a.{caller_id,callee_id}' --format json
profkit sql "SELECT s.*, name FROM spreads s JOIN routines USING (run, id) WHERE view_name = 'routines'" --format json
profkit sql 'SELECT p.*, r.symbol AS joined FROM peer_routines p JOIN routines r USING (run, id) WHERE run <= 11' --format json
profkit sql --tables
END
}

@test "record: programs built with the release's recorder give the same counts under today's" {
    local rows='SELECT a.name, p.name AS up, a.line, a.peers, a.calls_sum, a.iterations_sum FROM paths a LEFT JOIN paths p ON p.id = a.parent'
    rm ./*/profkit.db
    agree --no-store <<END
rm -f ./*.out ./*.db && profkit record --method interval -- \$IN/programs/{events,fortran,flow threads,flow recursion} && profkit import . >log && profkit sql '$rows' --format json
mkdir raw && PROFKIT_DIR=raw PROFKIT_RANK=2 PROFKIT_RANKS=3 profkit record --method interval \$IN/programs/flow errno && test -s raw/flow_i_2.out
PROFKIT_RANK=0 profkit record --rate 100 --no-stacks --no-mpi -- \$IN/programs/plain errno && test -s plain_s_0.out
END
    agree --no-store --status 7 <<'END'
profkit record --method {interval,sampling} -- $IN/programs/flow exit
END
}

@test "options: every command's options, values and completions" {
    local commands='{import,report,annotate,diff,check,history,runs,export,merge,record,sql}'
    agree --no-store <<END
profkit $commands --help
profkit complete -- 'profkit $commands --'
profkit complete -- 'profkit {,runs ,report ,report --sort ,report --event-list ,check --metric ,history ,annotate gmon }'
profkit {--help,-h,--version,help report,report -h}
END
}

@test "errors: bad usage and bad input keep their statuses" {
    agree --no-store --status 2 <<'END'
profkit {,absent,import,export,merge,check,diff,annotate,record,runs absent,runs tag,runs delete}
profkit report {--absent,--item x,--sort x,--format x,--match '(',--peer-ids x,--depth 0,--layout x,--event-list x}
profkit import $T/native {--tag x,--shard 3/2,--cpu-time x,--path-map x,--input-format x}
profkit check --baseline main {--metric x,--max-regression x,--min-time x,--last 0}
END
    agree --status 2,3 <<'END'
profkit report {absent,999,latest~999,tag:a=b,--store absent.db,--store $T/demo/run,mpi --peer-ids 7,summary --peer-ids 0}
profkit import {absent,$T/demo/run,/dev/null,$T/native $T/timers/tau,$T/native --input-format gmon,$T/native --into gmon}
profkit import $IN/cycle/sampled.gmon --exe $IN/particles/app
head -c 200 $IN/cycle/gmon.out >cut && profkit import cut --exe $IN/cycle/app
profkit {annotate gmon absent,history absent,diff absent,check --baseline absent,runs delete main,runs show absent}
profkit {merge absent.db,merge $T/demo/run,report -o absent/out,export counts --to dot,check --baseline main --rules absent}
profkit sql {'SELECT absent','DELETE FROM stored_run','SELECT 1; SELECT 2'}
END
    cmp release/profkit.db old-store/profkit.db
    agree --no-store --status 127 <<<'profkit record -- ./absent'
}

# differs_with SED-SCRIPT COMMAND: the comparison's verdict on a profkit whose output the script edits.
differs_with() {
    mkdir -p altered
    printf '#!/bin/sh\n"%s" "$@" | sed -E "%s"\n' "$PROFKIT" "$1" >altered/profkit
    chmod +x altered/profkit
    PROFKIT=$PWD/altered/profkit COMPARE_WORDING='' agree <<<"$2"
}

@test "itself: a changed value, a lost key, row or option and another status are noticed; additions pass" {
    run -1 differs_with 's/(calls.: )50/\151/' 'profkit report native --format json'
    says $'profkit report native --format json\n    stdout.routines[1].calls: was 50, is 51'
    run -1 differs_with 's/self_calls/recursions/' 'profkit report native --format {json,csv}'
    says 'stdout.routines[0].self_calls: was "present", is "missing"'
    says 'stdout[0].columns.self_calls: was "present", is "missing"'
    run -1 differs_with 's/p_value/chance/' 'profkit diff main slow --format json'
    says 'p_value: was "present", is "missing"'
    run -1 differs_with '/halo/d' "profkit sql 'SELECT * FROM routines' --format json"
    says 'stdout.rows.length'
    run -1 differs_with '/--long/d; s/markdown/other/' 'profkit report --help'
    says 'stdout.--long: was "present"'
    says 'stdout.--format.choices.markdown: was "present"'
    run -1 differs_with '' 'profkit check --baseline main pr; [ $? = 1 ]'
    says 'status: was 0, is "1'
    run -1 differs_with 's/(width=.)1179/\11100/; s/^main 3/main 4/' 'profkit export native --to {flamegraph,folded}'
    says '2 of 2 commands differ'
    differs_with 's/^(    [{])/\1\"added\": 1, /; s/too low/too small/' 'profkit report tau --format json'
}

@test "a program that holds the release's static recorder is recorded once" {
    cc -g -finstrument-functions -pthread "$TESTDATA/record/flow.c" "${RELEASE_PROFKIT%/*}/libprofkit.a" -o linked
    profkit record --method interval ./linked threads
    holds '.run.peers == 1 and row("leaf").calls == 3000' report linked_i_*.out
}
