#!/usr/bin/env bats
# The HTML page. What needs a browser is in page_in_browser.py, which starts one for all of its cases.
load helpers
load peers
load timers

@test "the page refers to nothing outside itself, and has its tables without a script" {
    many_peers run 2 3
    profkit report run --format html -o page.html
    run -1 grep -Ei '(src|href)="[^#]|url\(|@import|https?:' page.html
    grep -q '<td>f3</td>' page.html
    [ "$(profkit report run --format html)" = "$(<page.html)" ]
}

@test "any document can be a page" {
    many_peers run 2 3
    profkit import run --name first
    profkit runs --format html | grep -q '<td>first</td>'
    profkit sql 'SELECT 6 * 7 AS answer' --format html | grep -q '<td>42</td>'
}

@test "long names do not take the page past 5 MB" {
    awk 'BEGIN { for (i = 0; i < 400; i++) tail = tail "<T>"
                 for (i = 1; i <= 4000; i++) print "main;f" i tail ";g" i tail, i }' >long.folded
    profkit report long.folded --all --item all --format html -o page.html
    (($(wc -c <page.html) < 5000000))
    grep -q "Pruned to the first" page.html
}

@test "a dozen further counters do not take the page past 8 MB" {
    awk 'BEGIN { srand(1); print "events: A B C D E F G H I J K L M\nfl=a.c"
                 for (i = 1; i <= 2500; i++) {
                     printf "fn=f"
                     for (part = 0; part < 30; part++) printf "%x", rand() * 2^31
                     printf "\n%d", i
                     for (event = 0; event < 13; event++) printf " %d", 1 + rand() * 1e6
                     print ""
                 } }' >callgrind.out.1
    profkit report callgrind.out.1 --format html -o page.html
    (($(wc -c <page.html) < 8000000))
    grep -o '"packed":"[^"]*' page.html | cut -d'"' -f4 >packed
    (($(wc -l <packed) == 12 && $(wc -c <packed) <= 3000012))
    tail -1 packed | python3 -c 'import base64, zlib; print(zlib.decompress(base64.b64decode(input())).decode())' |
        is_true '.unit.counted == "M" and any(.tables[].remarks[]; startswith("Pruned to the first"))'
}

@test "in a browser: clicking, sorting, searching, the keyboard, themes, sizes and hostile names" {
    needs chromium chromedriver
    for python in python3 /usr/bin/python3 ''; do
        [ -n "$python" ] || not_installed python3-selenium
        "$python" -c 'import selenium' 2>/dev/null && break
    done
    "$python" -B "$BATS_TEST_DIRNAME/page_in_browser.py"
}

@test "a frame that is narrower than its GPTL timer's total says why" {
    profkit report "$TIMERS/gptl/timing.0" --format html | grep -q "callers' frames have less than their totals"
}
