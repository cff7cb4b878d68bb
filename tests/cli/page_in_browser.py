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


def resize(width, height):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})


def edge(selector, name):
    return browser.execute_script("return document.querySelector(arguments[0]).getBoundingClientRect()[arguments[1]]", selector, name)


def wait_for(condition):
    WebDriverWait(browser, 60).until(lambda _: condition())


class PageTest(unittest.TestCase):
    def tearDown(self):
        browser.execute_script("localStorage.clear()")
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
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
        press(Keys.ESCAPE)
        self.assertEqual([width("check"), browser.switch_to.active_element.text], [0.38, "main"])
        press(Keys.ESCAPE, Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.LEFT)
        self.assertEqual(texts("#flame-graph .readout"), ["solve  600 ms (60.0% of all), self 100 ms"])
        press(Keys.ENTER)
        self.assertEqual([width("solve"), find("h3").text], [1, "solve"])
        press(Keys.TAB, Keys.DOWN, Keys.ENTER)  # from the graph to the table, and its first routine
        self.assertEqual(find("h3").text, "main")
        browser.refresh()
        press(Keys.ESCAPE)
        self.assertEqual(width("solve"), 0.6)

    def test_grids_and_themes(self):
        open_page("report", write_solver("solver"))
        self.assertEqual(texts("#heat-map .down > *"), ["dot", "solve", "check", "main"])
        self.assertEqual(texts("#heat-map .cells span")[4:8], ["50.0 ms"] * 3 + ["250 ms"])
        find("#heat-map .field").send_keys(Keys.DOWN, Keys.END)
        self.assertIn("peer 3: self 250 ms, +150.0%", find("#heat-map .readout").text)
        self.assertEqual(find("#messages .cells > :nth-child(7)").text, "2.00 kB")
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
        browser.refresh()
        self.assertLess(int(colours()[0]), 50)
        browser.execute_script("localStorage.clear()")
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]})
        browser.refresh()
        self.assertLess(int(colours()[0]), 50)
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})

    def test_source_and_absent_sections(self):
        Path("loop.c").write_text("".join(f"\tstep({line}); /* <b> */\n" for line in range(1, 101)))
        Path("loop.info").write_text("SF:loop.c\nDA:10,30\nDA:80,70\nend_of_record\n")
        open_page("report", "loop.info")
        self.assertEqual(texts("h2"), ["Statements", "Source"])
        self.assertEqual(texts("tr.chosen"), [])
        named("#statements", "loop.c:10").click()
        self.assertEqual(texts("#source .chosen td"), ["30.0", "30", "10", "        step(10); /* <b> */"])
        self.assertNotIn("step(45)", find("#source").text)

        open_page("annotate", "loop.info", "loop.c")
        self.assertRegex(find("h2").text, r"^Source: \S*loop.c$")
        self.assertIn("Its lines have 100.0% of the executions", find(".remarks").text)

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

    def test_the_view_is_in_the_address(self):
        open_page("report", write_solver("solver"))

        def view():
            return (texts(".frame"), find("h3").text, routine_names(), find("#search").get_attribute("value"),
                    find("#heat-map select").get_attribute("value"), "more" in find("#heat-map .status").text)
        views = [view()]
        for step in (lambda: named(".flame", "check").click(), lambda: named("#routines", "calls").click(),
                     lambda: named("#routines", "solve").click(), lambda: press("/", "che"),
                     lambda: Select(find("#heat-map select")).select_by_index(1)):
            step()
            self.assertNotIn(view(), views)
            views.append(view())
        self.assertEqual(views[-1], (["all", "main", "check", "dot"], "solve", ["check"], "che", "The self time itself", False))
        address = browser.current_url
        browser.refresh()
        self.assertEqual(view(), views[-1])
        browser.get("about:blank")
        for earlier in reversed(views):
            browser.back()
            wait_for(lambda: view() == earlier)
        browser.get("about:blank")
        browser.get(address)
        self.assertEqual(view(), views[-1])
        browser.get("about:blank")
        browser.get(address.split("#")[0] + "#zoom=of-99-x&routine=none&sort-routines=77&heat-map=-5&counter=none")
        self.assertEqual(view(), views[0])

    def test_the_counter_and_the_line_are_in_the_address(self):
        open_page("report", write_counted("counted-again"))
        choose_counter("D1mr", "100 D1mr")
        named("#statements", "sim.c:31").click()
        browser.refresh()
        wait_for(lambda: "100 D1mr" in find("#summary").text)
        self.assertEqual([find("#counter").get_attribute("value"), texts("#source .chosen td")[:2]], ["D1mr", ["80.0", "80"]])
        browser.back()
        browser.back()
        wait_for(lambda: "1000 Ir" in find("#summary").text)
        self.assertEqual([find("#counter").get_attribute("value"), width("load")], ["Ir", 0.2])

    def test_searching_stays_at_the_table(self):
        for rank in range(2):
            write_peer("long", rank, {"main": (1, 1), **{f"main/f{n}": (1, n * (rank + 1)) for n in range(1, 60)}})
        resize(1280, 600)
        open_page("report", "long", "--routines", "--call-trace", "--call-graph")
        find("nav a:last-child").click()
        last = "#sections > section:last-child"
        top = edge(last, "top")
        self.assertGreater(browser.execute_script("return scrollY"), 1000)
        for key in "/f42":
            press(key)
            self.assertAlmostEqual(edge(last, "top"), top, delta=1)
        self.assertEqual(routine_names(), ["f42"])

    def test_a_section_lands_below_a_tall_bar(self):
        resize(910, 600)
        open_page("report", write_counted("tall"), "--all")
        find("nav a[href$=routines]").click()
        self.assertGreater(edge("#bar", "bottom"), 80)
        self.assertAlmostEqual(edge("#routines", "top"), edge("#bar", "bottom") + 12, delta=1)

    def test_print(self):
        name = "a_routine_with_a_long_name_" * 4
        for rank in range(2):
            write_peer("paper", rank, {"main": (1, 1), **{f"main/{name}{n}": (123456789, n * 1000 + rank) for n in range(1, 131)}})
        open_page("report", "paper", "--routines", "--long")
        find("#theme").click()
        resize(720, 1000)  # A4 within its margins
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        self.addCleanup(browser.execute_cdp_cmd, "Emulation.setEmulatedMedia", {"media": ""})
        browser.execute_script("dispatchEvent(new Event('beforeprint'))")
        self.assertLessEqual(edge("#routines th:last-child", "right"), 720)
        self.assertEqual(browser.execute_script("return getComputedStyle(document.querySelector('#routines th'), '::before').content"), '"routine"')
        self.assertEqual(find("#routines .cut").text, "These are the first 100 of 131 rows.")
        self.assertEqual([find(selector).value_of_css_property(name) for selector, name in
                          [("#routines td", "color"), (".frame", "print-color-adjust"), ("#routines .scroller", "overflow"), ("th", "position")]],
                         ["rgba(28, 33, 40, 1)", "exact", "visible", "static"])
        browser.execute_script("dispatchEvent(new Event('afterprint'))")
        self.assertEqual(find("html").get_attribute("class"), "dark")

    def test_small_times_are_readable_and_sort_by_their_values(self):
        write_peer("tiny", 0, {"big": (1, 900000), "a": (3, 2), "b": (1, 4), "c": (2, 3)})
        write_peer("tiny", 1, {"big": (2, 900000), "a": (3, 2), "b": (1, 4), "c": (2, 3)})
        open_page("report", "tiny", "--sort", "name")
        named("#routines", "self").click()
        self.assertEqual(routine_names(), ["big", "b", "c", "a"])
        self.assertEqual(texts("#routines td[data-key=self]"), ["900.00", "4.00 ms", "3.00 ms", "2.00 ms"])
        self.assertEqual(texts("#routines td[data-key=calls]"), ["1.5", "1", "2", "3"])

    def test_figures_show_beside_a_long_name(self):
        write_peer("narrow", 0, {"n" * 300: (1, 100)})
        resize(420, 800)
        open_page("report", "narrow")
        browser.execute_script("document.querySelectorAll('.frame')[1].focus()")
        self.assertEqual(find(".readout :last-child").text, "100 ms (100.0% of all), self 100 ms")
        self.assertLessEqual(max(edge(".readout :last-child", "right"), edge("#routines td.share", "right")), edge("#routines", "right"))

    def test_long_names_show_their_ends(self):
        module = "advection_of_momentum_kernel_module::"
        for rank in range(2):
            write_peer("modules", rank, {"main": (1, 700), f"main/{module}sweep_x": (1234567, 100), f"main/{module}sweep_y": (1, 200)})
        resize(1280, 800)
        open_page("report", "modules")
        named("#routines", "main").click()
        self.assertEqual(texts(".frame")[2:], ["…sweep_y", "…sweep_x"])
        self.assertEqual(browser.execute_script("return [...document.querySelectorAll('.scroller, .content, td, td .link')]"
                                                ".filter(box => box.scrollWidth > box.clientWidth).map(box => box.textContent)"), [])
        self.assertEqual([texts(f"{section} td").count("1,234,567") for section in ("#routines", "#callers-and-callees")], [1, 1])

    def test_a_balanced_run_has_a_pale_heat_map(self):
        for rank, time in enumerate([995, 1005]):
            write_peer("balanced", rank, {"main": (1, time)})
        open_page("report", "balanced")
        red, _, blue = browser.execute_script("return getComputedStyle(document.querySelector('.cells > :last-child')).backgroundColor.match(/\\d+/g)")
        self.assertLess(int(red) - int(blue), 25)

    def test_callers_that_exceed_the_total_say_why(self):
        write_peer("recursion", 0, {"main": (1, 0), "main/eval": (1, 0), "main/eval/apply": (1, 0), "main/eval/apply/eval": (1, 0),
                                    "main/eval/apply/eval/add": (1, 100)})
        open_page("report", "recursion")
        named("#routines", "eval").click()
        self.assertIn("more than its total", find("#callers-and-callees").text)
        named("#routines", "main").click()
        self.assertNotIn("more than its total", find("#callers-and-callees").text)

    def test_a_search_spares_the_summary_and_drops_running_sums(self):
        write_peer("sums", 0, {"main": (1, 3000), "main/dot": (1, 1000)})
        open_page("report", "sums", "--sort", "self")
        self.assertEqual([float(text) for text in texts("td[data-key=cumulative]")], [3, 4])
        press("/", "dot")
        self.assertEqual([texts("td[data-key=cumulative]"), texts(".halves td:last-child")[0]], [[""], "computation"])

    def test_tables_without_titles_get_names(self):
        profkit("import", write_solver("solver"), "--store", "facts.db")
        open_page("runs", "show", "latest", "--store", "facts.db")
        self.assertEqual(texts("h2"), ["Facts", "Peers"])

    def test_a_loop_and_a_routine_that_is_gone_have_neighbours(self):
        write_peer("loop", 0, {"main": (1, 100)}, "path id=2 parent=1 name=cells event=do_loop calls=1 self=300000000",
                   "path id=3 parent=2 name=flux calls=1 self=600000000")
        open_page("report", "loop")
        named(".flame", "DO_LOOP cells").click()
        self.assertEqual(texts("#callers-and-callees :is(dd, td)"),
                         ["300 ms (30.0%)", "900 ms (90.0%)", "main", "900 ms", "100.0", "flux", "600 ms", "66.7"])
        write_peer("without", 0, {"main": (1, 100), "main/solve": (1, 100)})
        open_page("diff", write_solver("solver"), "without")
        named("#sections table", "check").click()
        self.assertEqual(texts("#callers-and-callees :is(.status, dd, td)"),
                         ["in the base; it is gone", "80.0 ms", "380 ms", "main", "380 ms", "100.0", "dot", "300 ms", "78.9"])

    def test_search_keeps_context(self):
        open_page("report", write_solver("solver"), "--call-graph")
        press("/", "dot")
        self.assertEqual(texts("#call-graph td.name:first-child"), ["solve", "check", "dot"])
        named(".flame", "check").click()
        self.assertIn("300 ms (78.9% of check)", find("#flame-graph .status").text)
        open_page("diff", "solver", write_solver("slower", 500))
        press("/", "dot")
        self.assertIn("800 ms → 1.00 s, +200 ms (+25.0%)", find("#differential-flame-graph .status").text)

    def test_an_inconclusive_change_has_its_reason(self):
        for name, samples in ("quick", 100), ("slow", 135):
            Path(name).write_text(f"profkit-raw 1\nmethod sampling\nperiod 10000000\npath id=1 name=solve samples={samples}\nend\n")
        open_page("diff", "quick", "slow", "--same-machine")
        self.assertEqual(texts("td[data-key=verdict]"), ["inconclusive"])
        self.assertRegex(find("#self-time .remarks").text, r"solve: self time 1.00 s to 1.35 s.*may be noise.*runs a side would settle it")

    def test_a_diff_of_calls_draws_calls(self):
        write_peer("few", 0, {"main": (1, 900), "main/dot": (9, 100)})
        write_peer("more", 0, {"main": (1, 900), "main/dot": (19, 100)})
        open_page("diff", "few", "more", "--metric", "calls")
        self.assertEqual(width("dot"), 0.95)
        self.assertIn("9 calls → 19 calls, +10 calls (+111.1%)", named(".flame", "dot").get_attribute("aria-label"))

    def test_a_diff_draws_no_other_figure_than_its_own(self):
        write_solver("uneven")
        write_peer("uneven", 3, {"main": (1, 20), "main/solve": (4, 250), "main/solve/dot": (4000, 500), "main/check": (9, 4000)})
        open_page("diff", write_solver("solver"), "uneven", "--metric", "imbalance")
        self.assertEqual([texts(".frame"), texts("#callers-and-callees .status")], [[], ["in the newest run"]])
        for name, count in ("before", 30), ("after", 60):
            Path(f"{name}.info").write_text(f"SF:sim.c\nDA:11,{count}\nend_of_record\n")
            profkit("import", write_counted(f"{name}-run"), "--name", name, "--store", "lines.db")
            profkit("import", f"{name}.info", "--into", name, "--store", "lines.db")
        open_page("diff", "before", "after", "--metric", "lines", "--store", "lines.db")
        self.assertEqual([texts(".frame"), texts("td[data-key=change]")], [[], ["+100.0%"]])

    def test_a_diff_opens_at_its_largest_change(self):
        write_peer("was", 0, {"main": (1, 900), "main/dot": (9, 100)})
        write_peer("is", 0, {"main": (1, 900), "main/dot": (9, 200)})
        open_page("diff", "was", "is")
        self.assertEqual(find("h3").text, "dot")

    def test_inlined_code_and_cold_routines(self):
        Path("mix.c").write_text("static inline __attribute__((always_inline)) int twice(int x) { return x * x; }\n"
                                 "int hot(int x)\n{\n    return twice(x);\n}\n" + "\n" * 40 +
                                 "int main(int count, char **words) { return hot(count); }\n")
        subprocess.run(["cc", "-g", "-no-pie", "mix.c", "-o", "mix"], check=True)
        symbols = subprocess.run(["nm", "mix"], check=True, capture_output=True, text=True).stdout.split("\n")
        start = {line.split()[2]: int(line.split()[0], 16) for line in symbols if " T " in line}
        inside = [hex(address) for address in range(start["hot"], start["main"])]
        places = subprocess.run(["addr2line", "-e", "mix", *inside], check=True, capture_output=True, text=True).stdout.split()
        inlined = next(address for address, place in zip(inside, places) if place.endswith(":1"))
        Path("mix.out").write_text(f"profkit-raw 1\nmethod sampling\nperiod 1000000\nmodule id=1 file={quote(os.path.abspath('mix'))}\n"
                                   f"path id=1 at=1:{start['main']:#x} samples=0\npath id=2 parent=1 at=1:{inside[0]} samples=250\n"
                                   f"path id=3 parent=1 at=1:{inlined} samples=750\nend\n")
        open_page("report", "mix.out")
        self.assertEqual(texts("#callers-and-callees :is(h3, dt, dd)")[:5], ["hot", "self", "1.00 s (100.0%)", "of it inlined", "750 ms (75.0%)"])
        find("#callers-and-callees .hint .link").click()
        self.assertEqual([texts(f"#source .chosen [data-key={key}]") for key in ("percent", "line")], [["75.0"], ["4"]])
        named(".flame", "main").click()
        self.assertIn("its code is not in the page", find("#callers-and-callees .hint").text)
        open_page("report", "mix.out", "--inlines")
        self.assertEqual(texts("#callers-and-callees :is(dt, dd)")[:4], ["self", "250 ms (25.0%)", "inlined code", "750 ms (75.0%)"])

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

    def test_history_by_benchmark_and_routine(self):
        for commit in range(6):
            for benchmark, dot in ("parse", 50), ("sort", 100 if commit < 3 else 200):
                for noise in -1, 1:
                    write_peer("commit", 0, {"main": (1, 500), "main/dot": (1, dot + noise)})
                    profkit("import", "commit", "--store", "history.db", "--benchmark", benchmark, "--tag", f"commit=c{commit}")
        open_page("history", "--store", "history.db")

        def shown():
            points = browser.find_elements(By.CSS_SELECTOR, "#by-commit circle")
            return points[3].get_attribute("aria-label"), len(texts("#by-commit .step")), len(texts("#by-commit .error"))
        self.assertEqual(shown(), ("c3: 700 ms ± 1.00 ms, step", 1, 6))
        Select(find("[aria-label=Routine]")).select_by_visible_text("dot")
        Select(find("[aria-label=Benchmark]")).select_by_visible_text("parse")
        browser.refresh()
        self.assertEqual(shown(), ("c3: 50.0 ms ± 1.00 ms", 0, 6))
        self.assertEqual(texts("h1, h2"), ["History of app", "By commit: dot, self time in benchmark parse",
                                           "Runs: Whole run, time over 12 runs of benchmark sort"])
        browser.back()
        wait_for(lambda: shown() == ("c3: 200 ms ± 1.00 ms, step", 1, 6))
        self.assertEqual(texts("#by-commit tr:nth-child(4) td"), ["c3", "200 ms", "1.00 ms", "+100.0%", "step"])

        open_page("history", "--store", "history.db", "--steps")
        self.assertEqual(find("h2").text, "By commit: dot, self time in benchmark sort")
        Select(find("[aria-label=Benchmark]")).select_by_visible_text("parse")
        named("#steps", "dot").click()
        self.assertEqual(shown(), ("c3: 200 ms ± 1.00 ms, step", 1, 6))
        open_page("history", "--store", "history.db", "--match", "main|dot")
        self.assertEqual([find("h2").text, texts("#by-commit td")[1]], ["By commit: The routines chosen, self time in benchmark sort", "600 ms"])

    def test_history_of_long_names_in_a_narrow_window(self):
        for commit in range(10, 19):
            write_peer("tagged", 0, {quote("mesh::refine(int, int)"): (1, 50)})
            profkit("import", "tagged", "--store", "tagged.db", "--tag", f"commit=release-2.{commit}")
        resize(420, 800)
        open_page("history", "--store", "tagged.db")
        self.assertEqual(texts("[aria-label=Routine] option"), ["Whole run", "mesh::refine"])
        labels = [label for label in browser.find_elements(By.CSS_SELECTOR, ".chart text") if "release" in label.text]
        self.assertEqual([label.text for label in labels], ["release-2.11", "release-2.14", "release-2.17"])
        for left, right in zip(labels, labels[1:]):
            self.assertLess(left.rect["x"] + left.rect["width"], right.rect["x"])
        self.assertGreaterEqual(min(label.rect["x"] for label in browser.find_elements(By.CSS_SELECTOR, ".chart text")), edge(".chart", "left"))
        open_page("history", "mesh::refine", "--store", "tagged.db", "--metric", "imbalance")
        self.assertEqual(texts("#by-commit td")[:2], ["release-2.10", "1"])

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
