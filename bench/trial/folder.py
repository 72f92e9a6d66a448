"""A trial's folder, which has all its state.

trial.json         the tool and the tasks
<shard>/trial      the command that the shard's agent runs
<shard>/calls.jsonl, verdicts.jsonl, dropped.jsonl
<shard>/live.json  the task in hand, its server and its scratch folders
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from bench.harness import Failure
from bench.trial.tasks import Task

GUIDE = "guide"  # The task under which reading the guide is logged.


@dataclass(frozen=True)
class Call:
    task: str
    typed: str
    read: str
    code: int
    seconds: float
    scripts: list[str] = field(default_factory=list)  # The agent's own, which this call ran.


@dataclass(frozen=True)
class Verdict:
    task: str
    solved: bool
    reason: str


def read_lines(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def append_line(file: Path, record: Call | Verdict) -> None:
    with file.open("a") as lines:
        print(json.dumps(asdict(record)), file=lines)


def write_whole(file: Path, text: str) -> None:
    """Leaves the old text or the new one, whenever it is interrupted."""
    draft = file.with_suffix(".new")
    draft.write_text(text)
    draft.replace(file)


@dataclass(frozen=True)
class Shard:
    """The tasks of one agent."""

    folder: Path
    tasks: list[Task]

    def calls(self, task: str | None = None) -> list[Call]:
        return [Call(**call) for call in read_lines(self.folder / "calls.jsonl") if task in (None, call["task"])]

    def verdicts(self) -> dict[str, Verdict]:
        return {verdict["task"]: Verdict(**verdict) for verdict in read_lines(self.folder / "verdicts.jsonl")}

    def add(self, record: Call | Verdict) -> None:
        append_line(self.folder / ("calls.jsonl" if isinstance(record, Call) else "verdicts.jsonl"), record)

    def drop_calls(self, task: str) -> None:
        """Sets aside the calls of a task that will be begun again."""
        for call in self.calls(task):
            append_line(self.folder / "dropped.jsonl", call)
        kept = [json.dumps(asdict(call)) + "\n" for call in self.calls() if call.task != task]
        write_whole(self.folder / "calls.jsonl", "".join(kept))

    def restarted(self) -> set[str]:
        return {call["task"] for call in read_lines(self.folder / "dropped.jsonl")}


@dataclass(frozen=True)
class Trial:
    folder: Path
    tool: str
    version: str
    program: str
    guide: str  # Shell text that prints it.
    apps: str
    gitea: str
    seed: int
    shard_count: int
    tasks: list[Task]

    @staticmethod
    def load(folder: Path) -> Trial:
        if not (folder / "trial.json").is_file():
            raise Failure(f"{folder} is no trial; make one with `bench/run trial new`.")
        fields = json.loads((folder / "trial.json").read_text())
        return Trial(**{**fields, "folder": folder.resolve(), "tasks": [Task(**task) for task in fields["tasks"]]})

    def save(self) -> None:
        fields = {name: value for name, value in asdict(self).items() if name != "folder"}
        write_whole(self.folder / "trial.json", json.dumps(fields, indent=2))

    @property
    def gitea_seed(self) -> Path:
        return self.folder / "gitea-seed"

    def shard(self, number: int) -> Shard:
        if not 1 <= number <= self.shard_count:
            raise Failure(f"Choose a shard from 1 to {self.shard_count}.")
        return Shard(self.folder / str(number), self.tasks[number - 1 :: self.shard_count])

    def shards(self) -> list[Shard]:
        return [self.shard(number + 1) for number in range(self.shard_count)]

    def calls(self) -> list[Call]:
        return [call for shard in self.shards() for call in shard.calls()]

    def verdicts(self) -> dict[str, Verdict]:
        return {name: verdict for shard in self.shards() for name, verdict in shard.verdicts().items()}
