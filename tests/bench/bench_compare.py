"""What must not slow diff, check and history: many runs, many rules, and many files of one name."""
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Callable

from harness import BUILD, PROFKIT, cached, measure, report_growth, scaled

ROUTINES = scaled(50000, least=1000)
FILES = scaled(10000, least=100)


def import_text(folder: Path, name: str, profile: str) -> None:
    subprocess.run([BUILD / "profkit", "import", "-", "--name", name], cwd=folder, input=profile.encode(),
                   stdout=subprocess.DEVNULL, check=True)


def make_runs(folder: Path) -> None:
    (folder / "profkit.db").unlink(missing_ok=True)
    paths = "".join(f"path id={n} name=f{n} calls=1 self={n}000\n" for n in range(1, ROUTINES + 1))
    for _ in range(30):
        import_text(folder, "main", f"profkit-raw 1\nprogram app\nmethod interval\n{paths}end\n")
    (folder / "rules.ini").write_text("".join(f"[^f{n}$]\nmax-regression = 5%\n" for n in range(1, 1001)))


def namesakes(files: int) -> Callable[[Path], None]:
    """Every file is a util.c with a routine `init`. The run `moved` comes from another checkout."""
    def make(folder: Path) -> None:
        (folder / "profkit.db").unlink(missing_ok=True)
        for name, root in (("base", "/src"), ("new", "/src"), ("moved", "/elsewhere")):
            import_text(folder, name, "".join(f"SF:{root}/d{n}/util.c\nFN:1,init\nFNDA:3,init\nDA:1,3\nend_of_record\n"
                                              for n in range(files)))

    return make


def make_stores(folder: Path) -> None:
    """Stores of 10 and 10,000 runs, of five repeats a commit, alternately named main and pr."""
    (folder / "profkit.db").unlink(missing_ok=True)
    import_text(folder, "main", "".join(f"main;f{n} {100 * n}\n" for n in range(1, 26)))
    subprocess.run([BUILD / "profkit", "runs", "tag", "latest", "commit=0"], cwd=folder, check=True)
    for count in 10, 10000:
        shutil.copy(folder / "profkit.db", folder / f"{count}.db")
        with closing(sqlite3.connect(folder / f"{count}.db")) as database, database:
            database.execute(f"CREATE TEMP TABLE copies AS WITH RECURSIVE n(copy) AS "
                             f"(SELECT 2 UNION ALL SELECT copy + 1 FROM n WHERE copy < {count}) SELECT copy FROM n")
            for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'stored%'").fetchall():
                changed = {"id": "copy", "uuid": "uuid || copy"} if table == "stored_run" else {"run": "copy"}
                columns = [changed.get(row[1], f'"{row[1]}"') for row in database.execute(f"PRAGMA table_info({table})")]
                database.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM copies CROSS JOIN (SELECT * FROM {table} LIMIT -1)")
            database.execute("UPDATE stored_run SET name = CASE WHEN (id - 1) / 5 % 2 THEN 'pr' ELSE 'main' END")
            database.execute("UPDATE stored_tag SET value = (run - 1) / 5")


stores = cached("stores-of-commits", make_stores)
for command in "check --baseline main pr", "history f7 --last 10":
    large, small = (measure(f"{PROFKIT} {command} --store {count}.db", stores, 21).seconds for count in (10000, 10))
    report_growth(f"{command}: 10,000 runs beside 10", large, small, 1.5)

runs = cached(f"runs-30-of-{ROUTINES}", make_runs)
long, short = (measure(f"{PROFKIT} history f7 --last {count}", runs, 3, memory=True) for count in (30, 3))
report_growth("history of one routine over 30 runs; over 3", long.seconds, short.seconds, 12)
report_growth("  its peak memory", long.megabytes, short.megabytes, 1.2, "MB")

check = f"{PROFKIT} check --baseline 1 2"
report_growth("check with 1,000 plain rules; with none", measure(f"{check} --rules rules.ini", runs).seconds,
              measure(check, runs).seconds, 2)

many, few = (cached(f"namesakes-{files}", namesakes(files)) for files in (FILES, FILES // 10))
for command in ("diff base new", "diff base moved", "check --baseline base moved"):
    report_growth(f"ten times the files of one name: {command}", measure(f"{PROFKIT} {command}", many).seconds,
                  measure(f"{PROFKIT} {command}", few).seconds, 12)
