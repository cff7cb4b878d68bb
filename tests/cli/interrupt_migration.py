"""Kills imports into a version-1 store as they migrate it: PROFKIT FOLDER STORE.GZ TIMES."""
import gzip
import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

profkit, folder, times = sys.argv[1], sys.argv[2], int(sys.argv[4])
released = gzip.decompress(Path(sys.argv[3]).read_bytes())
store, journal = Path("profkit.db"), Path("profkit.db-journal")


def query(sql):
    with closing(sqlite3.connect(store)) as db:
        return db.execute(sql).fetchall()


store.write_bytes(released)
old_runs = query("SELECT * FROM runs")
old_routines = query("SELECT * FROM routines")
old_schema = query("SELECT * FROM sqlite_master")

chance = random.Random(1)
rolled_back = 0
for attempt in range(times):
    journal.unlink(missing_ok=True)
    store.write_bytes(released)
    process = subprocess.Popen([profkit, "import", folder], stdout=subprocess.DEVNULL)
    # The migration is the transaction's first write.
    while process.poll() is None and not os.path.exists(journal):
        pass
    time.sleep(chance.uniform(0, 0.001 * attempt))
    process.kill()
    process.wait()

    subprocess.run([profkit, "runs"], stdout=subprocess.DEVNULL, check=True)
    assert query("PRAGMA integrity_check") == [("ok",)]
    assert query(f"SELECT * FROM routines WHERE run <= {len(old_runs)}") == old_routines
    if query("PRAGMA user_version") == [(1,)]:
        assert query("SELECT * FROM runs") == old_runs
        assert query("SELECT * FROM sqlite_master") == old_schema
        rolled_back += 1
    else:
        assert query("SELECT * FROM runs")[:-1] == old_runs
assert rolled_back > 0
