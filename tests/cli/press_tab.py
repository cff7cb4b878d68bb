"""Types each line into a real interactive shell, presses Tab and Enter, and prints the arguments that profkit got.

usage: press_tab.py bash|zsh|fish COMPLETIONS-FOLDER LINE...
"""
import os
import pty
import select
import shlex
import sys
import time

shell, folder, *lines = sys.argv[1:]
home = os.path.abspath("home")
os.makedirs(f"{home}/bin", exist_ok=True)
os.makedirs(f"{home}/functions", exist_ok=True)
with open(f"{home}/bin/profkit", "w") as stand_in:
    stand_in.write('#!/bin/sh\n[ "$1" = complete ] && exec "$PROFKIT" "$@"\n'
                   '(IFS="|"; printf "%s\\n" "$*") >>"$HOME/got"\necho finished\n')
os.chmod(f"{home}/bin/profkit", 0o755)

script = shlex.quote(f"{folder}/profkit.{shell}")
command, start = {
    "bash": (["bash", "--norc", "-i"], f"source {script}"),
    "zsh": (["zsh", "-f", "-i"],
            f"cp {script} ~/functions/_profkit; fpath+=(~/functions); autoload compinit; compinit -u -D"),
    "fish": (["fish", "--no-config", "-i"], f"set fish_autosuggestion_enabled 0; source {script}"),
}[shell]
child, terminal = pty.fork()
if child == 0:
    kept = {key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "BASH_", "INPUTRC"))}
    os.execvpe(command[0], command, kept | {"HOME": home, "PATH": f"{home}/bin:{os.environ['PATH']}", "TERM": "vt100"})


def enter(keys):
    os.write(terminal, keys.encode() + b"\r")
    seen, deadline = b"", time.monotonic() + 120
    while b"finished" not in seen:
        if not select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0]:
            sys.exit(f"no answer to {keys!r}: {seen!r}")
        seen += os.read(terminal, 4096)


enter(f"{start}; profkit")
for line in lines:
    enter(line + "\t")
os.close(terminal)
os.waitpid(child, 0)
with open(f"{home}/got") as got:
    sys.stdout.writelines(got.readlines()[1:])
