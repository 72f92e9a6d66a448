"""Measures what a language model pays to do tasks with a browser tool, on apps that we did not write.

Make a trial for each tool with the same seed, give each shard's brief to a fresh agent that has a shell, and report.
To resume, run `stop` and give the brief to a new agent: finished tasks are kept, and the one in hand is begun again.
"""

from __future__ import annotations

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.harness import BENCH, MODULES, ROOT, Failure, find_peers, progress
from bench.trial import agent as trial_agent
from bench.trial import gitea as trial_gitea
from bench.trial import report as trial_report
from bench.trial.folder import Trial
from bench.trial.stage import run_checker, serve_app
from bench.trial.tasks import COMPONENTS, GITEA, Task, app_tasks, component_tasks, draw, gitea_tasks

GUIDES = {"browse": "browse skill", "playwright-cli": "cat SKILL.md", "agent-browser": "agent-browser skills get core"}
# What a guide needs in the agent's working folder.
GUIDE_FILES = {"playwright-cli": MODULES / "@playwright/cli/skills/playwright-cli"}


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.add_argument("folder", type=Path, help="the trial's folder")
        return added

    new = command("new", "draw the tasks and prepare a trial")
    new.add_argument("--tool", required=True, help=f"{', '.join(GUIDES)}, or any other with --bin and --guide")
    new.add_argument("--bin", type=Path, help="the tool's program; by default the release build, or the pinned peer")
    new.add_argument("--guide", help="shell text that prints the tool's guide")
    new.add_argument("--seed", type=int, required=True)
    new.add_argument("--apps", type=Path, help="a folder of apps, each with server.py and real-tasks.json")
    new.add_argument("--medium", type=count, default=12, help="medium tasks on those apps (12)")
    new.add_argument("--hard", type=count, default=12, help="hard tasks on those apps (12)")
    new.add_argument("--gitea", type=Path, help="the gitea program")
    new.add_argument("--gitea-tasks", type=count, default=6, help="tasks on Gitea, half of them hard (6)")
    new.add_argument("--components", help="the address of a running ComponentBench")
    new.add_argument("--component-tasks", type=count, default=43, help="hard tasks on it, one of each kind (43)")
    new.add_argument("--exclude", type=Path, nargs="+", default=[], help="trials whose tasks are not to be drawn")
    new.add_argument("--only", nargs="+", metavar="APP/TASK", help="these tasks, in place of a draw")
    new.add_argument("--shards", type=count, default=1, help="agents to share the tasks among (1)")
    command("brief", "print what a shard's agent is told").add_argument("shard", type=int, nargs="?", default=1)
    report = command("report", "print the totals, and the ratios to other trials")
    report.add_argument("others", type=Path, nargs="*")
    report.add_argument("--by-task", action="store_true", help="add a row for each task")
    log = command("log", "print the calls with their tokens")
    log.add_argument("task", nargs="?", default="", help="APP/TASK, its start, or `guide`")
    stop = command("stop", "end the servers and browsers; a task in hand will be begun again")
    stop.add_argument("shard", type=int, nargs="?")
    agent = command("agent", "what <folder>/<shard>/trial runs")
    agent.add_argument("shard", type=int)
    agent.add_argument("verb", choices=["guide", "next", "run"])
    return parser.parse_args()


def choose_tasks(options: argparse.Namespace) -> list[Task]:
    on_apps, on_gitea = app_tasks(options.apps) if options.apps else [], gitea_tasks() if options.gitea else []
    if options.only:
        known = {task.name: task for task in on_apps + on_gitea}
        if unknown := [name for name in options.only if name not in known]:
            raise Failure(f"There is no task {unknown[0]} in what --apps and --gitea give.")
        return [known[name] for name in dict.fromkeys(options.only)]
    tried = {task.name for folder in options.exclude for task in Trial.load(folder).tasks}
    hard = options.gitea_tasks // 2
    draws = [
        (on_apps, {"medium": options.medium, "hard": options.hard}),
        (on_gitea, {"medium": options.gitea_tasks - hard, "hard": hard}),
    ]
    untried = [([task for task in pool if task.name not in tried], counts) for pool, counts in draws if pool]
    drawn = [task for pool, counts in untried for task in draw(pool, options.seed, counts)]
    if options.components:
        ids = {name.partition("/")[2] for name in tried}
        drawn += component_tasks(options.components, options.seed, options.component_tasks, ids)
    return drawn


def try_apps(apps: Path, tasks: list[Task]) -> None:
    """Finds a server or a checker that cannot run before an agent's time is spent."""
    for task in {task.app: task for task in tasks if task.app not in (GITEA, COMPONENTS)}.values():
        with tempfile.TemporaryDirectory() as scratch:
            server = serve_app(apps / task.app, Path(scratch) / "log.txt")
            try:
                run_checker(apps / task.app / task.checker, server.url)
            finally:
                server.stop()


def place_program(tool: str, given: Path | None, folder: Path) -> Path:
    program = given or (ROOT / "target/release/browse" if tool == "browse" else find_peers().get(tool))
    if not program or not program.is_file():
        raise Failure(f"There is no program for {tool}; give it with --bin.")
    program = program.resolve()
    if tool != "browse":
        return program
    # Copies, so that a build during the trial does not change what is measured.
    (folder / "bin").mkdir()
    shutil.copy(program.with_name("browsed"), folder / "bin")
    return Path(shutil.copy(program, folder / "bin/browse"))


def prepare(folder: Path, tasks: list[Task], options: argparse.Namespace) -> Trial:
    tool, guide = options.tool, options.guide or GUIDES.get(options.tool)
    if not guide:
        raise Failure(f"Say with --guide how to print the guide of {tool}.")
    program = place_program(tool, options.bin, folder)
    quiet = ["env", "NO_UPDATE_NOTIFIER=1", "AGENT_BROWSER_NO_VERSION_CHECK=1"]
    said = subprocess.run([*quiet, str(program), "--version"], capture_output=True, text=True, timeout=60).stdout
    apps, gitea = (str(path.resolve()) if path else "" for path in (options.apps, options.gitea))
    version = said.strip().partition("\n")[0]
    trial = Trial(folder, tool, version, str(program), guide, apps, gitea, options.seed, options.shards, tasks)
    try_apps(Path(apps), tasks)
    if any(task.app == GITEA for task in tasks):
        progress("Seeding Gitea.")
        trial_gitea.make_seed(Path(gitea), trial.gitea_seed)
    for shard in trial.shards():
        (shard.folder / "work").mkdir(parents=True)
        if tool in GUIDE_FILES:
            shutil.copytree(GUIDE_FILES[tool], shard.folder / "work", dirs_exist_ok=True)
        words = [str(BENCH / "run"), "trial", "agent", str(folder), shard.folder.name]
        (shard.folder / "trial").write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        (shard.folder / "trial").chmod(0o755)
    trial.save()
    return trial


def new(options: argparse.Namespace) -> None:
    folder, tasks = options.folder.resolve(), choose_tasks(options)
    if not tasks:
        raise Failure("There are no tasks; give --apps, --gitea or --components.")
    if not 1 <= options.shards <= len(tasks):
        raise Failure(f"Give from 1 to {len(tasks)} shards.")
    if folder.exists():
        raise Failure(f"{folder} exists; name a new folder, or resume that trial with `stop` and `brief`.")
    folder.mkdir(parents=True)
    try:
        trial = prepare(folder, tasks, options)
    except BaseException:
        shutil.rmtree(folder)
        raise
    for shard in trial.shards():
        print(f"shard {shard.folder.name}: {' '.join(task.name for task in shard.tasks)}")


def main() -> None:
    options = parse()
    if options.command == "new":
        return new(options)
    trial = Trial.load(options.folder)
    if options.command == "agent":
        sys.exit(trial_agent.obey(trial, trial.shard(options.shard), options.verb))
    elif options.command == "brief":
        print(trial_agent.brief(trial, trial.shard(options.shard)), end="")
    elif options.command == "report":
        print(trial_report.report([trial, *map(Trial.load, options.others)], options.by_task))
    elif options.command == "log":
        print(trial_report.log(trial, options.task))
    else:
        for shard in trial.shards() if options.shard is None else [trial.shard(options.shard)]:
            trial_agent.stop(trial, shard)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError, subprocess.TimeoutExpired) as error:
        sys.exit(str(error))
