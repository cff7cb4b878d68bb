"""Uses the HTML page in headless Chromium. Makes its inputs in the current folder, and runs $PROFKIT."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import quote

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

MILLISECOND = 1000000
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1400,2400"]


def setUpModule():
    global browser
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    profile = tempfile.mkdtemp(dir=".")
    for flag in [*FLAGS, f"--user-data-dir={os.path.abspath(profile)}", *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    unittest.addModuleCleanup(browser.quit)


def profkit(*arguments):
    subprocess.run([os.environ["PROFKIT"], *arguments], check=True, stdout=subprocess.DEVNULL)


def open_page(*arguments):
    page = Path(tempfile.mkdtemp(dir=".")).resolve() / "page.html"
    profkit(*arguments, "--format", "html", "-o", page)
    browser.get(page.as_uri())
    return page


def write_peer(folder, rank, paths, *records):
    """`paths` maps "main/f" to (calls, self time in ms), parents first."""
    lines, ids = ["profkit-raw 1", "program app", "method interval", f"rank {rank}"], {}
    for path, (calls, time) in paths.items():
        parent, _, name = path.rpartition("/")
        ids[path] = len(ids) + 1
        lines.append(f"path id={ids[path]} name={name} calls={calls} self={time * MILLISECOND}"
                     + (f" parent={ids[parent]}" if parent else ""))
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"app_i_{rank}.out").write_text("\n".join([*lines, *records, "end\n"]))


def write_solver(folder, check=300):
    """1,000 ms on average; `solve` takes 50 ms on every rank but the last, which takes 250."""
    for rank in range(4):
        write_peer(folder, rank,
                   {"main": (1, 20), "main/solve": (4, 250 if rank == 3 else 50), "main/solve/dot": (4000, 500),
                    "main/check": (9, 80), "main/check/dot": (2, check)},
                   f"comm event=send remote={(rank + 1) % 4} count=5 bytes={1000 * (rank + 1)} active=0 idle=0",
                   f"comm event=receive remote={(rank - 1) % 4} count=5 bytes=7 active=0 idle=0")
    return folder


def write_counted(folder):
    """Two ranks under Callgrind. `solve` has most of the instructions, and `load` most of the misses."""
    Path(folder).mkdir()
    Path("sim.c").write_text("".join(f"step({line});\n" for line in range(1, 41)))
    for rank, misses in enumerate([60, 100]):
        Path(folder, f"callgrind.out.{rank}").write_text(
            f"# callgrind format\nversion: 1\npid: {rank + 1}\ncmd: sim\npositions: line\nevents: Ir D1mr\n"
            f"fl=sim.c\nfn=main\n2 100 5\ncfn=solve\ncalls=3 10\n3 700 15\ncfn=load\ncalls=1 30\n4 200 {misses}\n"
            f"fn=solve\n11 700 15\nfn=load\n31 200 {misses}\ntotals: 1000 {misses + 20}\n")
    return folder


def choose_counter(name, first_words):
    Select(find("#counter")).select_by_visible_text(name)
    WebDriverWait(browser, 60).until(lambda _: first_words in find("#summary").text)


def find(selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def texts(selector):
    return browser.execute_script("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)


def named(section, text):
    return browser.execute_script("return [...document.querySelectorAll(arguments[0] + ' button')]"
                                  ".find(button => button.textContent === arguments[1])", section, text)


def press(*keys):
    webdriver.ActionChains(browser).send_keys(*keys).perform()


def width(label):
    """As a fraction of the flame graph's."""
    return round(named(".flame", label).rect["width"] / find(".flame > div").rect["width"], 2)


def routine_names():
    return texts("#routines td:first-child")


class PageTest(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(browser.get_log("browser"), [])

    def test_amounts_round_as_in_tables(self):
        open_page("report", write_solver("solver"))
        for amount, quantity, words in [(2675000, "time", "2.68 ms"), (2665000, "time", "2.66 ms"),
                                        (1015000, "time", "1.02 ms"), (999500, "time", "1.00 ms"),
                                        (0, "time", "0 s"), (8, "bytes", "8 B"), (2 ** 30, "bytes", "1.07 GB"),
                                        (1 / 256, "count", "0.0039 cycles"), (1234.25, "count", "1,234.2 cycles")]:
            unit = {"quantity": quantity, "counted": "cycles", "scale": 1}
            self.assertEqual(browser.execute_script("return amountWords(...arguments)", amount, unit), words)

    def test_sort_search_and_choose(self):
        open_page("report", write_solver("solver"), "--sort", "self")
        self.assertEqual(routine_names(), ["dot", "solve", "check", "main"])
        named("#routines", "calls").click()
        self.assertEqual(routine_names(), ["dot", "check", "solve", "main"])
        named("#routines", "calls").click()
        self.assertEqual(routine_names(), ["main", "solve", "check", "dot"])
        named("#routines", "routine").click()
        self.assertEqual(routine_names(), ["check", "dot", "main", "solve"])

        press("/", "DO")
        self.assertEqual(routine_names(), ["dot"])
        self.assertEqual(texts(".frame.match"), ["dot", "dot"])
        self.assertIn("800 ms (80.0%)", find("#flame-graph .status").text)
        press(Keys.BACKSPACE, Keys.BACKSPACE)

        named("#routines", "dot").click()
        self.assertEqual(texts("#callers-and-callees td"), ["solve", "500 ms", "62.5", "4000", "check", "300 ms", "37.5", "2"])
        named("#callers-and-callees", "check").click()
        self.assertEqual(texts("#callers-and-callees :is(h3, dd)"), ["check", "80.0 ms (8.0%)", "380 ms (38.0%)", "9"])
        self.assertEqual(texts("#routines .chosen td:first-child"), ["check"])

    def test_durations_sort_by_their_units(self):
        write_peer("units", 0, {"slow": (1, 2000), "middle": (100, 3000), "fast": (10000, 4000)})
        open_page("report", "units")
        named("#routines", "self/call").click()
        self.assertEqual(routine_names(), ["slow", "middle", "fast"])

    def test_zoom_by_click_and_keyboard(self):
        open_page("report", write_solver("solver"))
        self.assertEqual([width("solve"), width("check")], [0.6, 0.38])
        named(".flame", "check").click()
        self.assertEqual(texts(".frame"), ["all", "main", "check", "dot"])
        self.assertEqual(width("dot"), 0.79)
        press(Keys.ESCAPE, Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.LEFT)
        self.assertEqual(texts("#flame-graph .readout"), ["solve  600 ms (60.0% of all), self 100 ms"])
        press(Keys.ENTER)
        self.assertEqual([width("solve"), find("h3").text], [1, "solve"])
        press(Keys.TAB, Keys.DOWN, Keys.ENTER)  # from the graph to the table, and its first routine
        self.assertEqual(find("h3").text, "main")

    def test_grids_and_themes(self):
        open_page("report", write_solver("solver"))
        self.assertEqual(texts("#heat-map .down > *"), ["dot", "solve", "check"])  # main is too faint for a row
        find("#heat-map .field").send_keys(Keys.DOWN, Keys.END)
        self.assertIn("peer 3: self 250 ms, +150.0%", find("#heat-map .readout").text)
        find("#messages .field").send_keys(Keys.DOWN, Keys.RIGHT, Keys.RIGHT)
        self.assertEqual(find("#messages .readout").text, "peer 1 → peer 2: 5 messages, 2.00 kB")

        def colours():
            return browser.execute_script("""return [getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0],
                ...[0, 3].map(x => document.querySelector('#heat-map canvas').getContext('2d').getImageData(x, 1, 1, 1).data)]""")
        page, quick, slow = colours()
        self.assertTrue(int(page) > 200 and quick[2] > quick[0] and slow[0] > slow[2])
        find("#theme").click()
        self.assertLess(int(colours()[0]), 50)
        self.assertNotEqual(colours()[1], quick)
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]})
        browser.refresh()
        self.assertLess(int(colours()[0]), 50)
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})

    def test_source_and_absent_sections(self):
        Path("loop.c").write_text("".join(f"step({line}); /* <b> */\n" for line in range(1, 101)))
        Path("loop.info").write_text("SF:loop.c\nDA:10,30\nDA:80,70\nend_of_record\n")
        open_page("report", "loop.info")
        self.assertEqual(texts("h2"), ["Statements", "Source"])
        self.assertEqual(texts("tr.chosen"), [])
        named("#statements", "loop.c:10").click()
        self.assertEqual(texts("#source .chosen td"), ["30.0", "30", "10", "step(10); /* <b> */"])
        self.assertNotIn("step(45); /* <b> */", texts("#source td"))

    def test_every_section_follows_the_counter(self):
        open_page("report", write_counted("counted"), "--sort", "self")
        self.assertEqual([texts("#counter option"), routine_names(), width("load")],
                         [["Ir", "D1mr"], ["solve", "load", "main"], 0.2])
        sections = texts("nav a")
        self.assertEqual(sections[0], "Summary")
        named("#routines", "main").click()
        choose_counter("D1mr", "100 D1mr")
        self.assertEqual(set(texts("nav a")) - set(sections), {"Findings"})  # only this counter is uneven
        self.assertEqual([set(sections) - set(texts("nav a")), routine_names(), width("load")], [set(), ["load", "solve", "main"], 0.8])
        self.assertEqual(texts("#callers-and-callees :is(h3, dd)")[:3], ["main", "5 D1mr (5.0%)", "100 D1mr (100.0%)"])
        self.assertEqual(texts("#callers-and-callees td")[:3], ["load", "80 D1mr", "80.0"])
        find("#heat-map .field").send_keys(Keys.END)
        self.assertIn("peer 1: self 100 D1mr, +25.0%", find("#heat-map .readout").text)
        named("#statements", "sim.c:31").click()
        self.assertEqual(texts("#source .chosen td")[:2], ["80.0", "80"])
        self.assertNotRegex(" ".join(texts("#sections :is(th, .status, option)")), r"\btimes?\b")
        rows = texts("#routines td")

        press("/", "solve")
        choose_counter("Ir", "1000 Ir")
        self.assertEqual([routine_names(), width("load")], [["solve"], 0.2])

        open_page("report", "counted", "--sort", "self", "--counter", "D1mr")
        self.assertEqual([find("#counter").get_attribute("value"), texts("#routines td")], ["D1mr", rows])

    def test_a_counter_with_fractions(self):
        Path("MULTI__ENERGY").mkdir()
        Path("MULTI__ENERGY/profile.0.0.0").write_text(
            "3 templated_functions_MULTI_ENERGY\n# Name Calls Subrs Excl Incl ProfileCalls #\n"
            '"main" 1 1 0.5 2.75 0 GROUP="TAU_DEFAULT"\n"heat" 1 0 2.25 2.25 0 GROUP="TAU_DEFAULT"\n'
            '"main => heat" 1 0 2.25 2.25 0 GROUP="TAU_CALLPATH"\n0 aggregates\n')
        open_page("report", "MULTI__ENERGY")
        self.assertEqual([texts("#counter"), texts("#callers-and-callees dd")[0]], [[], "2.25 ENERGY (81.8%)"])

    def test_diff_averages_repeats(self):
        for name, check in ("old", 300), ("new", 500), ("new", 700):
            profkit("import", write_solver(f"check-{check}", check), "--name", name, "--tag", f"commit={name}")
        open_page("diff", "old", "new")
        self.assertEqual(width("check"), 0.52)
        label = named(".flame", "check").get_attribute("aria-label")
        self.assertIn("380 ms → 680 ms, +300 ms (+78.9%)", label)
        reds = [browser.execute_script("return getComputedStyle(arguments[0]).backgroundColor.match(/\\d+/g).map(Number)",
                                       named(".flame", name)) for name in ("check", "solve")]
        self.assertEqual([red - blue > 50 for red, _, blue in reds], [True, False])
        find(".tools select").send_keys(Keys.DOWN)
        self.assertEqual(width("check"), 0.38)

    def test_scaling_charts(self):
        for ranks, solve in (1, 800), (4, 200):
            write_peer(f"scale-{ranks}", 0, {"solve": (1, solve), "%3Cb%3Esetup": (1, 200)})
            path = Path(f"scale-{ranks}/app_i_0.out")
            path.write_text(path.read_text().replace("rank 0", f"rank 0\nranks {ranks}"))
        open_page("scaling", "scale-1", "scale-4")
        self.assertEqual(texts("#time-by-routine .key li"), ["<b>setup", "solve"])
        browser.execute_script("document.querySelectorAll('#speed-up circle')[1].focus()")
        self.assertEqual(find("#speed-up .readout").text, "ranks 4: measured 2.50×, ideal 4.00×")

        def heights():
            boxes = [box.rect["height"] for box in browser.find_elements(By.CSS_SELECTOR, "#time-by-routine rect")]
            return [round(height / boxes[0], 1) for height in boxes]
        self.assertEqual(heights(), [1, 4, 1, 1])
        find("#time-by-routine select").send_keys(Keys.DOWN)
        self.assertEqual(heights(), [1, 4, 2.5, 2.5])

    def test_hostile_names_are_text(self):
        names = {b"</script><b>x": "</script><b>x", b"<!--<script>": "<!--<script>", b"=1+1": "=1+1", b'a"b;c|d': 'a"b;c|d',
                 b"\x1b[31m": r"\x1b[31m", b"caf\xe9": r"caf\xe9", b"@@script@@": "@@script@@", b"&lt;": "&lt;"}
        for rank in range(2):
            write_peer("hostile", rank, {"main": (1, 0), **{f"main/{quote(name, safe='')}": (1, 10) for name in names}})
        profkit("import", "hostile", "--name", "</title><b>x", "--store", "hostile.db")
        open_page("report", "--store", "hostile.db")
        self.assertIn('"</title><b>x"', browser.title)
        for selector in "#routines td", ".frame", "#heat-map .down > *":
            self.assertLessEqual(set(names.values()), set(texts(selector)))
        named("#routines", "</script><b>x").click()
        self.assertEqual(find("h3").text, "</script><b>x")
        self.assertEqual([texts("b"), len(texts("script"))], [["profkit"], 2])

    def test_50000_routines(self):
        Path("wide.folded").write_text("".join(f"main;solver::stage_{n % 500};solver::kernel_{n} {n}\n" for n in range(1, 50001)))
        page = open_page("report", "wide.folded")
        self.assertLess(page.stat().st_size, 5e6)
        self.assertLess(browser.execute_script("return document.querySelectorAll('*').length"), 5000)
        self.assertRegex(find("#routines .remarks").text, r"Pruned to the first \d+ of 50501 rows")
        self.assertRegex(find("#flame-graph .remarks").text, r"Pruned to the heaviest \d+ of 50501 paths")
        named("#routines", "Show more").click()
        self.assertEqual(len(routine_names()), 600)
        press("/", "kernel_41234")
        self.assertEqual(routine_names(), ["solver::kernel_41234"])
        named(".flame", "50 more").click()
        self.assertEqual(len(browser.find_elements(By.CSS_SELECTOR, ".frame[aria-label^='solver::stage']")), 50)

    def test_4096_peers_keep_their_straggler(self):
        for rank in range(4096):
            write_peer("many", rank, {"main": (1, 100), "main/write": (1, 900 if rank == 4090 else 0)},
                       f"comm event=send remote={(rank + 32) % 4096} count=1 bytes=10 active=0 idle=0")
        self.assertLess(open_page("report", "many").stat().st_size, 5e6)
        find("#heat-map .field").send_keys(Keys.END)
        self.assertRegex(find("#heat-map .readout").text, "^peer 4090: self 900 ms.*write$")
        self.assertIn("stands for 8 peers", find("#heat-map .remarks").text)
        find("#messages .field").send_keys(Keys.RIGHT)
        self.assertEqual(find("#messages .readout").text, "peers 0-31 → peers 32-63: 32 messages, 320 B")


if __name__ == "__main__":
    unittest.main()
