"""Runs the shell steps of a CI recipe in docs/ci.md as its service would: run_recipe.py PAGE github|gitlab main|change"""
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

page, service, branch = sys.argv[1:]
github, gitlab = (yaml.safe_load(text) for text in re.findall(r"```yaml\n(.*?)```", Path(page).read_text(), re.S))


def shell(script, **variables):
    status = subprocess.run(["bash", "-e", "-c", script], env=os.environ | variables).returncode
    if status:
        sys.exit(status)


if service == "github":
    event = "push" if branch == "main" else "pull_request"
    additions = Path("github-path").resolve()
    additions.write_text("")
    for step in github["jobs"]["profile"]["steps"]:
        if "run" in step and ("if" not in step or step["if"] == f"github.event_name == '{event}'"):
            shell(step["run"], GITHUB_EVENT_NAME=event, GITHUB_SHA=branch, GITHUB_PATH=str(additions), GITHUB_WORKSPACE=os.getcwd(),
                  GITHUB_STEP_SUMMARY="summary.md", PATH=":".join([*additions.read_text().splitlines(), os.environ["PATH"]]))
else:
    job = gitlab["baseline" if branch == "main" else "check"]
    shell("\n".join(gitlab[job["extends"]]["before_script"] + job["script"]), CI_COMMIT_SHA=branch, CI_PROJECT_DIR=os.getcwd(),
          **job["variables"])
