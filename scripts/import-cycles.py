#!/usr/bin/env python3
"""Fails if the modules of a Rust crate import each other in a circle. A re-export stands for what it leads to."""

from __future__ import annotations

import graphlib
import re
import sys
from pathlib import Path

Name = tuple[str, ...]

USE = re.compile(r"^\s*(pub(?:\(\w+\))? )?use ([^;]*);", re.M)
INLINE_PATH = re.compile(r"(?<![\w:$])(?:crate|super)(?:::\w+)+")


def expand(tree: str) -> list[Name]:
    """The paths of a `use` tree such as `a::{b, c::{d, e}}`."""
    while inner := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        paths = ",".join(inner[1] + leaf.strip() for leaf in inner[2].split(",") if leaf.strip())
        tree = tree[: inner.start()] + paths + tree[inner.end() :]
    return [tuple(path.split(" as ")[0].strip().split("::")) for path in tree.split(",")]


class Crate:
    def __init__(self, folder: Path) -> None:
        self.code: dict[Name, str] = {}
        for file in folder.rglob("*.rs"):
            parts = file.relative_to(folder).with_suffix("").parts
            without_tests = file.read_text().split("#[cfg(test)]\nmod tests")[0]
            self.code[parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts] = re.sub("//.*", "", without_tests)

    def absolute(self, module: Name, path: Name) -> Name | None:
        """None for a path into another crate."""
        if path[0] == "crate":
            return path[1:]
        if path[0] not in ("self", "super") and (*module, path[0]) not in self.code:
            return None
        return (*module[: len(module) - path.count("super")], *(part for part in path if part not in ("self", "super")))

    def uses(self, module: Name, *, reexports: bool) -> list[Name]:
        """What it re-exports, or else what it imports or names in full."""
        code = self.code[module]
        trees = [tree for public, tree in USE.findall(code) if bool(public) == reexports]
        trees += [] if reexports else INLINE_PATH.findall(USE.sub("", code))
        return [found for tree in trees for path in expand(tree) if (found := self.absolute(module, path))]

    def home(self, path: Name) -> Name:
        """The module that defines what a path names."""
        depth = max(depth for depth in range(len(path) + 1) if path[:depth] in self.code)
        module, item = path[:depth], path[depth : depth + 1]
        passed_on = [use for use in self.uses(module, reexports=True) if use[-1:] == item and use[:-1] != module]
        return self.home(passed_on[0]) if passed_on else module

    def cycle(self) -> list[Name]:
        imports = {m: {self.home(use) for use in self.uses(m, reexports=False)} - {m} for m in self.code}
        try:
            graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            return list(reversed(error.args[1]))
        return []


def main(folders: list[str]) -> int:
    cycles = {folder: cycle for folder in folders if (cycle := Crate(Path(folder)).cycle())}
    for folder, cycle in cycles.items():
        names = " -> ".join("::".join(module) or "crate" for module in cycle)
        print(f"{folder} has an import cycle: {names}; move what they share into a module of its own", file=sys.stderr)
    return int(bool(cycles))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
