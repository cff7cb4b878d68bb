#!/usr/bin/env bats
# Line counts written by the real tools.
load helpers

@test "sources, lines with code, lines run and the sum of counts of every sample" {
    needs_samples
    while read -r file figures; do
        holds ".statements | [(map(.file) | unique | length), length, (map(select(.count > 0)) | length),
               (map(.count) | add)] == [$figures]" report "$SAMPLES/line-counts/$file" --statements
    done <<'END'
gcov-text/old_branches.gcov 1,9,7,54
gcov-text/non-utf-8.gcov 1,6,4,5
gcov-text/reader.c.2.gcov 1,15,15,5954
gcov-text/main.case_1.gcov 1,5,4,6
gcov-text/ParamWithValue.h.gcov 1,193,133,1487
gcov-text/unconditional-main.cpp.gcov 1,11,9,9
gcov-intermediate/64bit_count.gcov 46,863,727,134717249549
gcov-intermediate/intermediate_with_branches.gcov 1,7,1,1
gcov-json/serverconnection.gcov.json.gz 37,647,376,29291597
lcov/1494603973-2977-7.info 2,5676,0,0
lcov/prova_fn_with_commas.info 1,57,27,30
lcov/end_line_number_fn.info 2,11,9,3034
lcov/const-functions.lcov 1,17,17,21
lcov/names-in.info 1,4,4,12
generated/t.gcc12-abcu.gcov 1,21,17,2469177
generated/t.gcc12.gcov.json.gz 1,21,17,2469177
generated/t.lcov1.info 1,21,17,2469177
generated/t.lcov2.info 1,21,17,2469177
generated/t.gcc12-H.gcov 1,21,17,2400042
generated/t.llvm14-abcu.gcov 1,21,18,2469184
generated/c.gcc16-paths.gcov 2,12,11,7509
generated/c.gcc16.gcov.json.gz 2,12,11,7509
generated/p.f.gcc12.gcov 1,7,7,16
generated/c.tinycc.tcov 1,10,9,12012
generated/glued.tinycc.tcov 2,2,2,2
END
}

@test "four formats of one program's counts give the same lines" {
    needs_samples
    for file in t.gcc12-abcu.gcov t.gcc12.gcov.json.gz t.lcov1.info t.lcov2.info; do
        profkit report "$SAMPLES/line-counts/generated/$file" --statements --format json |
            jq -c '.statements | map([.line, .count])' >>lines
    done
    [[ $(wc -l <lines) == 4 && $(sort -u lines | wc -l) == 1 ]]
}

@test "gprof -A is declined" {
    needs_samples
    run -3 profkit import "$SAMPLES/line-counts/generated/q.gprof-A.txt"
    says "gprof -A"
}
