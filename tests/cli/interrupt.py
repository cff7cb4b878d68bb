"""Signals imports at random moments, and checks the store after each: PROFKIT FOLDER SIGNAL TIMES."""
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

profkit, folder, times = sys.argv[1], sys.argv[2], int(sys.argv[4])
which = signal.Signals["SIG" + sys.argv[3]]
TABLES = ["peer", "text", "routine", "kind", "item", "stretch", "spread", "heaviest", "detail"]


def start():
    return subprocess.Popen([profkit, "import", folder], stdout=subprocess.DEVNULL,
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))


def rows():
    """The runs, and the rows of each table, once profkit has opened the store."""
    if not os.path.exists("profkit.db"):
        return [0] * (1 + len(TABLES))
    subprocess.run([profkit, "runs"], stdout=subprocess.DEVNULL, check=True)
    with closing(sqlite3.connect("profkit.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if os.path.getsize("profkit.db") == 0:
            return [0] * (1 + len(TABLES))
        return [db.execute(f"SELECT count(*) FROM stored_{table}").fetchone()[0] for table in ["run", *TABLES]]


began = time.monotonic()
assert start().wait() == 0
duration = time.monotonic() - began
one_run = rows()
with open("profkit.db", "rb") as file:
    with_one_run = file.read()

chance = random.Random(1)
cut_short = 0
for attempt in range(times):
    runs_before = attempt % 2
    for name in ("profkit.db", "profkit.db-journal"):
        if os.path.exists(name):
            os.remove(name)
    if runs_before:
        with open("profkit.db", "wb") as file:
            file.write(with_one_run)
    process = start()
    if attempt % 4 < 2:
        time.sleep(chance.uniform(0, duration))
    else:  # aim at the transaction, however long the reading takes on a busy machine
        while process.poll() is None and not os.path.exists("profkit.db-journal"):
            time.sleep(0.0002)
        time.sleep(chance.uniform(0, duration / 3))
    process.send_signal(which)
    finished = process.wait() == 0
    left = set(os.listdir(".")) - {folder}
    now = rows()
    assert now[0] in ((runs_before + 1,) if finished else (runs_before, runs_before + 1)), now
    assert now == [count * now[0] for count in one_run], now
    if which == signal.SIGINT:
        assert left == ({"profkit.db"} if now[0] else set()), left
    cut_short += now[0] == runs_before
assert cut_short > 0
