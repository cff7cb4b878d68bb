"""Runs the shell steps of a CI recipe in docs/ci.md as its service would: run_recipe.py PAGE github|gitlab main|change"""
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

page, service, branch = sys.argv[1:]
github, gitlab = (yaml.safe_load(text) for text in re.findall(r"```yaml\n(.*?)```", Path(page).read_text(), re.S))
Path("ci").mkdir(exist_ok=True)
Path("ci/profile").write_text(re.search(r"```sh\n(#!/bin/sh\n# ci/profile.*?)```", Path(page).read_text(), re.S)[1])
Path("ci/profile").chmod(0o755)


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
            shell(step["run"], GITHUB_EVENT_NAME=event, GITHUB_PATH=str(additions), GITHUB_WORKSPACE=os.getcwd(),
                  GITHUB_STEP_SUMMARY="summary.md", PATH=":".join([*additions.read_text().splitlines(), os.environ["PATH"]]))
else:
    job = gitlab["history" if branch == "main" else "check"]
    shell("\n".join(gitlab[job["extends"]]["before_script"] + job["script"]), CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD^",
          CI_PROJECT_DIR=os.getcwd())
