"""The share of ComponentBench's tasks that one script solves, for each kind of widget that holds a value.

`draw` writes each task's text with its first view to <folder>/tasks.txt. A language model that has only those and the
guide writes <folder>/scripts.json, which has a list of steps for each task's id. `score` runs each script once.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from bench.components.site import components, of_each_kind, page_path
from bench.harness import Failure, Reply, Sandbox, arguments, markdown_table

VALUE_KINDS = """alpha_slider autocomplete_freeform autocomplete_restricted calendar_embedded cascader checkbox_group
color_picker_2d color_swatch_picker color_text_input combobox_editable_multi combobox_editable_single data_grid_editable
date_input_text date_picker_range date_picker_single datetime_picker_range datetime_picker_single inline_editable_text
listbox_multi listbox_single masked_input number_input_spinbutton password_input pin_input_otp radio_group rating
search_input segmented_control select_custom_multi select_custom_single select_native select_with_search slider_range
slider_single switch tags_input text_input textarea time_input_text time_picker toggle_button_group_multi transfer_list
tree_select checkbox"""
IS_DRAWN = "!!document.querySelector('button, input, textarea, table, svg, [role]')"
IS_SOLVED = "new Promise(done => setTimeout(() => done(document.documentElement.dataset.taskDone == 'true'), 200))"


def parse() -> argparse.Namespace:
    parser = arguments(__doc__)
    parser.add_argument("command", choices=["draw", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--site", required=True, help="the address of a running copy")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=3, help="tasks of each kind")
    parser.add_argument("--building", action="store_true", help="draw from the third that is not held back")
    parser.add_argument("--exclude", type=Path, nargs="+", default=[], help="folders whose tasks are not to be drawn")
    parser.add_argument("--only", nargs="+", default=[""], help="score the tasks whose ids start so")
    return parser.parse_args()


def browse(sandbox: Sandbox, *words: str) -> Reply:
    return sandbox.execute([str(sandbox.program), *words])


def open_task(sandbox: Sandbox, site: str, task: str) -> None:
    browse(sandbox, site + page_path(task))
    browse(sandbox, "wait", "--js", IS_DRAWN, "--timeout", "5s")


def draw(options: argparse.Namespace, sandbox: Sandbox) -> None:
    pool = components(options.site, ["v1", "v2"], VALUE_KINDS.split())
    tried = {name for folder in options.exclude for name in json.loads((folder / "scripts.json").read_text())}
    pool = [task for task in pool if task.is_held_back != options.building and task.id not in tried]
    options.folder.mkdir(parents=True)
    with (options.folder / "tasks.txt").open("w") as sheet:
        for task in of_each_kind(pool, options.seed, options.each):
            open_task(sandbox, options.site, task.id)
            view = browse(sandbox, "snapshot").stdout.splitlines()[:-1]
            print(f"=== {task.id}", f"TASK: {task.text}", *view, sep="\n", file=sheet)


def score(options: argparse.Namespace, sandbox: Sandbox) -> None:
    scripts = json.loads((options.folder / "scripts.json").read_text())
    sheet = (options.folder / "tasks.txt").read_text().splitlines()
    drawn = [line.removeprefix("=== ") for line in sheet if line.startswith("=== ")]
    tried: Counter[str] = Counter()
    solved: Counter[str] = Counter()
    silent = []
    with (options.folder / "failures.txt").open("w") as log:
        for task in (task for task in drawn if task.startswith(tuple(options.only))):
            kind, steps = task.partition("-")[0], scripts.get(task, [])
            open_task(sandbox, options.site, task)
            reply = sandbox.execute([str(sandbox.program), "run", "--quiet"], "\n".join(steps))
            is_solved = browse(sandbox, "eval", IS_SOLVED).stdout.strip() == "true"
            tried[kind] += 1
            solved[kind] += is_solved
            if not is_solved and not reply.code:
                silent.append(task)
            if not is_solved or reply.code:
                outcome = f"{'solved' if is_solved else 'unsolved'}, exit {reply.code}"
                print(f"=== {task}: {outcome}", *steps, reply.stdout + reply.stderr, sep="\n", file=log, flush=True)
    rows = [[kind, f"{solved[kind]}/{tried[kind]}"] for kind in tried]
    print(markdown_table(["kind", "solved"], [*rows, ["all", f"{solved.total()}/{tried.total()}"]]))
    print(f"Unsolved with exit 0, which must be looked at for a wrong value: {' '.join(silent) or 'none'}.")


def main() -> None:
    options = parse()
    with Sandbox("browse", options.bin.resolve(), 180) as sandbox:
        (draw if options.command == "draw" else score)(options, sandbox)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as error:
        sys.exit(str(error))
