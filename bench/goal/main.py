"""Measures `browse do` on apps that we did not write, with a language model answering its requests through a relay.

Make a run with `new`, give each shard's `brief` to a fresh model that has a shell, and `report`. No request leaves
loopback. The tasks come with no text to wait for, so `do` gets no check, and the app's own checker judges its claim.
To resume, ask for the next question again: finished tasks are kept.
"""

from __future__ import annotations

import argparse
import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from bench.goal import relay as goal_relay
from bench.goal.relay import ANSWER_SECONDS, Relay
from bench.goal.report import Result, report
from bench.harness import BENCH, Failure, Sandbox, Timeout
from bench.trial.folder import Shard, Trial, read_lines, write_whole
from bench.trial.main import count, place_program, try_apps
from bench.trial.server import Server, free_port, start_server, start_time, wait_until
from bench.trial.stage import APP_RUNNER, SYNC_SECONDS, run_checker, sandbox_of
from bench.trial.tasks import Task, app_tasks, draw

# Shorter than the time after which an agent's shell gives up on a command.
NEXT_SECONDS = 100
REPLAY_SECONDS = 300
BRIEF = """\
You are the model behind a browser tool. For each step of a task, the tool sends you one request: the goal, the page, \
the steps so far, and questions with their options. You pick among the options, and the tool acts. There are {tasks} \
tasks, one after another.

    {relay} next                            print the request that waits
    {relay} answer <OPERATION> [<key>...]   answer it, and print the next one

After the operation's key, give one key for each of these questions that the request has, in this order:

    CLICK, DOUBLE_CLICK, RIGHT_CLICK, HOVER   click_target                  answer CLICK 12
    TYPE_TEXT                                 type_text_target text_value   answer TYPE_TEXT 7 t2
    SELECT                                    select_target                 answer SELECT 9:3
    any other                                 none                          answer DONE

A question with only one option is left out of the request, and needs no key. A request that has only \
text_value takes that key alone: `answer t3`. Add --unsure if you can only guess; the \
tool then gives the task up.

Answer each request from that request alone, as well as you can. Answer DONE only when it shows that the whole goal is \
met and saved, and BLOCKED when no step can help. Run no other command, and read no file: not the run's folder, the \
apps or the tool. Do not filter the output. If it says to wait, run `next` again. Go on until it says that all tasks \
are finished, and then list where a request misled you or lacked what you needed.
"""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, has_shard: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.add_argument("folder", type=Path, help="the run's folder")
        if has_shard:
            added.add_argument("shard", type=int)
        return added

    new = command("new", "draw the tasks and prepare a run")
    new.add_argument(
        "--apps", type=Path, required=True, help="a folder of apps, each with server.py and real-tasks.json"
    )
    new.add_argument("--seed", type=int, required=True)
    new.add_argument("--bin", type=Path, help="the browse to measure; by default the release build")
    new.add_argument("--easy", type=count, default=12, help="easy tasks (12)")
    new.add_argument("--medium", type=count, default=12, help="medium tasks (12)")
    new.add_argument("--hard", type=count, default=0, help="hard tasks (0)")
    new.add_argument("--skip", nargs="+", default=[], metavar="APP/ID", help="tasks that are not to be drawn")
    new.add_argument("--only", nargs="+", default=[], metavar="APP/ID", help="these tasks, in place of a draw")
    new.add_argument("--exclude", type=Path, nargs="+", default=[], help="runs whose tasks are not to be drawn")
    new.add_argument("--shards", type=count, default=1, help="models to share the tasks among (1)")
    command("brief", "print what a shard's model is told", True)
    command("next", "print the request that waits", True)
    answer = command("answer", "answer that request, and print the next", True)
    answer.add_argument("operation")
    answer.add_argument("keys", nargs="*")
    answer.add_argument("--unsure", action="store_true")
    command("work", "run a shard's tasks; `next` starts this", True)
    command("report", "print the results")
    command("log", "print what `do`, the checker and the replay said for each task")
    command("stop", "end the servers and browsers; a task in hand will be begun again")
    return parser.parse_args()


def new(options: argparse.Namespace) -> None:
    tried = {task.name for folder in options.exclude for task in Trial.load(folder).tasks}
    known = app_tasks(options.apps)
    if unknown := {*options.skip, *options.only} - {task.name for task in known}:
        raise Failure(f"There is no task {', '.join(sorted(unknown))}; write it as `new` prints it.")
    pool = [task for task in known if task.name not in tried and task.name not in options.skip]
    counts = {"easy": options.easy, "medium": options.medium, "hard": options.hard}
    tasks = [task for task in known if task.name in options.only] or draw(pool, options.seed, counts)
    folder, apps = options.folder.resolve(), options.apps.resolve()
    if not 1 <= options.shards <= len(tasks):
        raise Failure(f"Give from 1 to {len(tasks)} shards.")
    if folder.exists():
        raise Failure(f"{folder} exists; name a new folder.")
    try_apps(apps, tasks)
    folder.mkdir(parents=True)
    try:
        program = str(place_program("browse", options.bin, folder))
    except BaseException:
        shutil.rmtree(folder)
        raise
    version = subprocess.check_output([program, "--version"], text=True).strip()
    run = Trial(folder, "browse", version, program, "", str(apps), "", options.seed, options.shards, tasks)
    run.save()
    for shard in run.shards():
        shard.folder.mkdir()
        program_words, place = (
            shlex.join([str(BENCH / "run"), "goal"]),
            shlex.quote(str(folder)),
        )
        script = f'#!/bin/sh\nverb=$1\nshift\nexec {program_words} "$verb" {place} {shard.folder.name} "$@"\n'
        (shard.folder / "relay").write_text(script)
        (shard.folder / "relay").chmod(0o755)
        print(f"shard {shard.folder.name}: {' '.join(task.name for task in shard.tasks)}")


def results(shard: Shard) -> list[Result]:
    return [Result(**result) for result in read_lines(shard.folder / "results.jsonl")]


@contextmanager
def fresh_app(run: Trial, task: Task, port: int) -> Iterator[tuple[Server, Sandbox]]:
    """A new server and a new browser, whose environment names no model."""
    folder = Path(run.apps) / task.app
    with sandbox_of(run) as sandbox:
        command = [*APP_RUNNER, "serve", str(folder / "server.py"), str(port)]
        server = start_server(command, port, sandbox.home / "app.log", cwd=folder)
        try:
            yield server, sandbox
        finally:
            server.stop()


def judge(run: Trial, task: Task, server: Server) -> tuple[bool, str]:
    time.sleep(SYNC_SECONDS)
    return run_checker(Path(run.apps) / task.app / task.checker, server.url)


def replay(run: Trial, task: Task, port: int, script: str) -> tuple[bool, str]:
    with fresh_app(run, task, port) as (server, sandbox):
        try:
            reply = sandbox.execute([run.program, "run"], script, REPLAY_SECONDS)
        except Timeout as error:
            return False, str(error)
        solved, said = judge(run, task, server)
        return solved and not reply.code, f"exit {reply.code}; {said} {reply.stderr}".strip()


def attempt(run: Trial, task: Task, relay: Relay) -> Result:
    relay.bodies, port = [], free_port()
    with fresh_app(run, task, port) as (server, sandbox):
        sandbox.run("open", server.url)
        limit = f"{ANSWER_SECONDS}s"
        sandbox.environment |= {"TYPESAFE_BASE_URL": relay.url, "CAVEMAN_BROWSE_CHOOSER_TIMEOUT": limit}
        # What reads as a variable in a task is text.
        goal = re.sub(r"\$(?=[A-Za-z{])", r"\\$", task.text)
        command = [run.program, "do", "--json", "--timeout", limit, "--", goal]
        printed = sandbox.execute(command, limit=2 * ANSWER_SECONDS).stdout
        solved, said = judge(run, task, server)
        script = sandbox.run("history").stdout
    ended = json.loads(printed)
    replayed, replay_said = replay(run, task, port, script) if solved else (False, "")
    verdict, reason, steps = ended.get("verdict", "error"), ended.get("reason", ""), len(ended.get("steps", []))
    return Result(task.name, verdict, reason, steps, solved, said, relay.bodies, printed, script, replayed, replay_said)


def work(run: Trial, shard: Shard) -> None:
    # So that the servers and browsers are closed on `stop`.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    relay, finished = Relay(shard.folder), {result.task for result in results(shard)}
    for task in shard.tasks:
        if task.name not in finished:
            result = attempt(run, task, relay)
            with (shard.folder / "results.jsonl").open("a") as lines:
                print(json.dumps(asdict(result)), file=lines)


def worker(shard: Shard) -> Server | None:
    known = goal_relay.read(shard.folder / "worker.json")
    return Server(**known) if known and Server(**known).runs() else None


def next_question(run: Trial, shard: Shard) -> str:
    def is_finished() -> bool:
        return len(results(shard)) == len(shard.tasks)

    log = shard.folder / "worker.log"
    if not worker(shard) and not is_finished():
        (shard.folder / "question.json").unlink(missing_ok=True)
        command = [str(BENCH / "run"), "goal", "work", str(run.folder), shard.folder.name]
        with log.open("a") as output:
            pid = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            ).pid
        write_whole(shard.folder / "worker.json", json.dumps(asdict(Server(0, pid, start_time(pid)))))
    wait_until(lambda: goal_relay.waiting(shard.folder) or not worker(shard), NEXT_SECONDS)
    if is_finished():
        return "All tasks are finished."
    if not worker(shard):
        raise Failure(f"The run has stopped; `next` begins its task again. {log.read_text()[-400:]}")
    question = goal_relay.waiting(shard.folder)
    return goal_relay.show(question["request"]) if question else "Wait: no request has come yet. Run `next` again."


def main() -> None:
    options = parse()
    if options.command == "new":
        return new(options)
    run = Trial.load(options.folder)
    if options.command == "report":
        print(report([result for shard in run.shards() for result in results(shard)], len(run.tasks)))
    elif options.command == "log":
        for it in (result for shard in run.shards() for result in results(shard)):
            print(f"== {it.task}: {it.checker_said}\n{it.report}{it.script}replay: {it.replay_said}\n")
    elif options.command == "stop":
        for running in filter(None, map(worker, run.shards())):
            running.stop(signal.SIGTERM)
    elif options.command == "brief":
        shard = run.shard(options.shard)
        print(BRIEF.format(tasks=len(shard.tasks), relay=shard.folder / "relay"), end="")
    elif options.command == "work":
        work(run, run.shard(options.shard))
    else:
        if options.command == "answer":
            goal_relay.answer(run.shard(options.shard).folder, options.operation, options.keys, options.unsure)
        print(next_question(run, run.shard(options.shard)))


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError, subprocess.TimeoutExpired) as error:
        sys.exit(str(error))
