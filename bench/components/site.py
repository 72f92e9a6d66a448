"""The tasks of a running copy of ComponentBench, and their draw."""

from __future__ import annotations

import hashlib
import json
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Component:
    id: str
    kind: str
    text: str

    @property
    def is_held_back(self) -> bool:
        """A third of the tasks, by their number, may be looked at while building."""
        return int(self.id.rpartition("-T")[2]) % 3 != 1


def fetch(url: str) -> Any:
    with OPENER.open(url, timeout=60) as reply:
        return json.load(reply)


def page_path(task: str) -> str:
    return f"/task/{task}?mode=benchmark&bench={'v2' if '-v2-' in task else 'v1'}"


def components(site: str, versions: Sequence[str], kinds: Sequence[str] = ()) -> list[Component]:
    """Those that need no eyes."""
    found = []
    for version in versions:
        ids = fetch(f"{site}/api/tasks/index?bench={version}")["task_ids"]
        for kind in sorted({name.partition("-")[0] for name in ids}):
            tasks = fetch(f"{site}/api/tasks/{kind}?bench={version}") if not kinds or kind in kinds else []
            found += [
                Component(task["id"], kind, " ".join(task["browsergym_goal"].split()))
                for task in tasks
                if task["scene_context"].get("guidance") == "text"
            ]
    return found


def of_each_kind(pool: Sequence[Component], seed: int, count: int) -> list[Component]:
    ranked = sorted(pool, key=lambda task: hashlib.sha256(f"{seed} {task.id}".encode()).digest())
    kinds = sorted({task.kind for task in pool})
    return [task for kind in kinds for task in [task for task in ranked if task.kind == kind][:count]]
