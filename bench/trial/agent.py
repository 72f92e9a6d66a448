"""What an agent is told, and the three commands that it has."""

from __future__ import annotations

import contextlib
import fcntl
import shlex
import sys
from collections.abc import Iterator

from bench.harness import Failure, Sandbox
from bench.trial import meter as trial_meter
from bench.trial.folder import GUIDE, Shard, Trial
from bench.trial.meter import CALL_SECONDS, MAX_CALLS
from bench.trial.stage import Stage, sandbox_of

BRIEF = """\
You will do {count} tasks in web apps with the command-line browser tool `{tool}`. Use your shell for these three \
commands only:

{command} guide
    Prints the tool's own guide. Read it first. It is counted apart, as is any `run` before your first task.
{command} next
    Ends the task in hand for good, and prints the next one with its app's address. It does not say how you did.
{command} run <<'CALL'
{tool} ...
CALL
    One call: runs the text in a new bash with `{tool}` on its PATH, and prints the output.

- Do each task correctly, with as few calls and as little typed and read as is reasonable. Chains, pipes and loops \
are allowed.
- Each task has a fresh app and a fresh browser, so begin by opening its address. Leave the browser open when you \
are done.
- Work through the page as a person would, and not through the app's source, API, storage or script state. Use no \
other address, and read no files but the guide's and those that you or the tool write.
- Run JavaScript in the page only to read the DOM, or as a last resort.
- A task has at most {calls} calls, and a call {seconds} seconds. A few tasks cannot be done through the page. When a \
task is done, or you give up, run `next`.
- Go on until `next` says that no task is left. If one of the three commands itself breaks, stop and say so.

At the end, list where the tool misled you or cost you calls or output, with the command and what it printed.
"""


def brief(trial: Trial, shard: Shard) -> str:
    command, count = shlex.quote(str(shard.folder / "trial")), len(shard.tasks) - len(shard.verdicts())
    return BRIEF.format(count=count, tool=trial.tool, command=command, calls=MAX_CALLS, seconds=CALL_SECONDS)


@contextlib.contextmanager
def turn(shard: Shard) -> Iterator[None]:
    """An agent may send several commands at once. The meter's deadline bounds the wait."""
    with (shard.folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def meter(shard: Shard, task: str, typed: str, sandbox: Sandbox) -> int:
    call = trial_meter.run(task, typed, shard.folder / "work", sandbox.environment)
    shard.add(call)
    print(call.read, end="")
    return call.code


def read_guide(trial: Trial, shard: Shard, typed: str) -> int:
    with sandbox_of(trial) as sandbox:
        return meter(shard, GUIDE, typed, sandbox)


def run(trial: Trial, shard: Shard, typed: str) -> int:
    if not typed:
        raise Failure("Give the shell text on stdin.")
    stage = Stage.find(trial, shard)
    if not stage:
        return read_guide(trial, shard, typed)
    if not stage.server.runs():
        raise Failure("The app has stopped. Run `next` to begin this task again.")
    if len(shard.calls(stage.task.name)) >= MAX_CALLS:
        raise Failure(f"This task has had its {MAX_CALLS} calls. Run `next`.")
    return meter(shard, stage.task.name, typed, stage.sandbox)


def next_task(trial: Trial, shard: Shard) -> int:
    stage = Stage.find(trial, shard)
    if stage:
        # A task with no call, or whose app has stopped, is given again.
        if stage.server.runs() and shard.calls(stage.task.name) and stage.task.name not in shard.verdicts():
            shard.add(stage.judge())
        stage.take_down()
    finished = shard.verdicts()
    task = next((task for task in shard.tasks if task.name not in finished), None)
    if task:
        address = Stage.set_up(trial, shard, task).server.url
        print(f"Task {len(finished) + 1} of {len(shard.tasks)}, at {address}/\n{task.text}")
    else:
        print("No task is left.")
    return 0


def obey(trial: Trial, shard: Shard, verb: str) -> int:
    typed = sys.stdin.read().strip() if verb == "run" else trial.guide
    with turn(shard):
        if verb == "next":
            return next_task(trial, shard)
        return run(trial, shard, typed) if verb == "run" else read_guide(trial, shard, typed)


def stop(trial: Trial, shard: Shard) -> None:
    with turn(shard):
        stage = Stage.find(trial, shard)
        if stage:
            stage.take_down()
