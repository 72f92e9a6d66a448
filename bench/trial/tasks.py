"""The tasks that a trial can have, and the draw."""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.components.site import components, of_each_kind
from bench.harness import Failure
from bench.trial.gitea_api import LOGIN, PASSWORD
from bench.trial.gitea_tasks import JOBS

GITEA = "gitea"
COMPONENTS = "components"


@dataclass(frozen=True)
class Task:
    app: str
    id: str
    difficulty: str
    text: str
    checker: str = ""  # A file in the app's folder. For a component, the address of its site.

    @property
    def name(self) -> str:
        return f"{self.app}/{self.id}"


def app_tasks(apps: Path) -> list[Task]:
    tasks = [
        Task(file.parent.name, task["id"], task["difficulty"], task["instruction"], task["verify"])
        for file in sorted(apps.glob("*/real-tasks.json"))
        for task in json.loads(file.read_text())
    ]
    if not tasks:
        raise Failure(f"No folder in {apps} has a real-tasks.json.")
    return tasks


def gitea_tasks() -> list[Task]:
    login = f"Sign in as {LOGIN} with the password {PASSWORD}."
    return [Task(GITEA, name, job.difficulty, f"{login} {job.text}") for name, job in JOBS.items()]


def component_tasks(site: str, seed: int, count: int, tried: set[str]) -> list[Task]:
    """One hard task that is held back for each of `count` kinds of widget."""
    pool = [task for task in components(site, ["v2"]) if task.is_held_back and task.id not in tried]
    return [Task(COMPONENTS, task.id, "hard", task.text, site) for task in of_each_kind(pool, seed, 1)[:count]]


def draw(pool: Sequence[Task], seed: int, counts: dict[str, int]) -> list[Task]:
    """So many of each difficulty, from each app in turn. A hash gives the order, so no version of Python changes it."""

    def rank(name: str) -> bytes:
        return hashlib.sha256(f"{seed} {name}".encode()).digest()

    turns = itertools.cycle(sorted({task.app for task in pool}, key=rank))
    drawn = []
    for difficulty, count in counts.items():
        left = sorted((task for task in pool if task.difficulty == difficulty), key=lambda task: rank(task.name))
        if len(left) < count:
            raise Failure(f"{count} {difficulty} tasks are wanted, but only {len(left)} are left to draw.")
        for _ in range(count):
            drawn.append(next(task for app in turns for task in left if task.app == app))
            left.remove(drawn[-1])
    return sorted(drawn, key=lambda task: task.app)
