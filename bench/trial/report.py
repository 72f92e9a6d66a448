"""A trial's totals as Markdown, and its calls as text."""

from __future__ import annotations

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence

from bench.harness import Failure, count_tokens, markdown_table
from bench.trial.folder import GUIDE, Call, Trial
from bench.trial.meter import discards, evaluates, filters
from bench.trial.tasks import GITEA

COLUMNS = ["solved", "calls", "typed", "read", "tokens", "filter", "eval", "filter or eval", "output dropped"]
ERROR = re.compile(r"^(cave_\w+: |(### )?\w*Error\b)", re.MULTILINE)
LEGEND = (
    "Typed and read are o200k_base tokens, and tokens is their sum. The next five columns count calls: those with "
    "`grep`, `head` or the like, with `eval` or `run-code`, with either, with `>/dev/null`, and with an error. "
    "Seconds are those of the calls."
)


def with_tokens(calls: Sequence[Call]) -> list[tuple[Call, int, int]]:
    counts = count_tokens([text for call in calls for text in (call.typed, call.read)])
    return list(zip(calls, counts[::2], counts[1::2]))


class Tally:
    """The sums of one trial, by task."""

    def __init__(self, trial: Trial, label: str) -> None:
        self.trial, self.label, self.verdicts = trial, label, trial.verdicts()
        self.tasks: dict[str, Counter[str]] = defaultdict(Counter)
        for call, typed, read in with_tokens(trial.calls()):
            filtered, evaluated = filters(call), evaluates(call)
            figures = [0, 1, typed, read, typed + read, filtered, evaluated, filtered or evaluated, discards(call)]
            self.tasks[call.task].update(dict(zip(COLUMNS, map(int, figures))))
            self.tasks[call.task].update(errors=int(bool(ERROR.search(call.read))), ms=round(call.seconds * 1000))
        for name, verdict in self.verdicts.items():
            self.tasks[name]["solved"] = int(verdict.solved)

    def total(self, names: Sequence[str]) -> Counter[str]:
        return sum((self.tasks[name] for name in names), Counter())

    def cells(self, names: Sequence[str]) -> list[str]:
        total = self.total(names)
        cells = {column: f"{total[column]:,}" for column in COLUMNS}
        cells["filter or eval"] += f" ({total['filter or eval'] / total['calls']:.0%})"
        return [self.label, *cells.values(), f"{total['errors']:,}", f"{total['ms'] / 1000:,.0f}"]

    def summary(self) -> str:
        trial = self.trial
        agents = max(1, sum(bool(shard.calls(GUIDE)) for shard in trial.shards()))
        restarted = sum(len(shard.restarted()) for shard in trial.shards())
        return (
            f"- {self.label}: {trial.version}, seed {trial.seed}, {len(self.verdicts)} of {len(trial.tasks)} tasks "
            f"finished{f', {restarted} begun again' if restarted else ''}. The guide, counted apart, cost "
            f"{self.tasks[GUIDE]['tokens'] // agents:,} tokens a shard."
        )


def ratios(ours: Tally, theirs: Tally, names: Sequence[str]) -> list[str]:
    top, bottom = ours.total(names), theirs.total(names)
    cells = [f"{top[column] / bottom[column]:.2f}" if bottom[column] else "" for column in COLUMNS[1:5]]
    return [f"{ours.label} / {theirs.label}", f"{top['solved']} to {bottom['solved']}", *cells]


def report(trials: Sequence[Trial], by_task: bool) -> str:
    """Only tasks that every trial finished are summed. The ratios are of the first trial to each other one."""
    distinct = len({trial.tool for trial in trials}) == len(trials)
    tallies = [Tally(trial, trial.tool if distinct else f"{trial.tool} ({trial.folder.name})") for trial in trials]
    shared = [task for task in trials[0].tasks if all(task.name in tally.verdicts for tally in tallies)]
    kinds = {
        "on apps": [task.name for task in shared if task.app != GITEA],
        "on Gitea": [task.name for task in shared if task.app == GITEA],
        "in all": [task.name for task in shared],
    }
    groups = {f"{len(names)} {kind}": names for kind, names in kinds.items() if names}
    parts = ["\n".join(tally.summary() for tally in tallies)]
    if not shared:
        return f"{parts[0]}\n\nNo task is finished in every trial."
    each = {task.name: [task.name] for task in shared} if by_task else {}
    rows = [[title, *tally.cells(names)] for title, names in {**each, **groups}.items() for tally in tallies]
    parts += [markdown_table(["tasks", "tool", *COLUMNS, "errors", "seconds"], rows), LEGEND]
    if len(tallies) > 1:
        rows = [[title, *ratios(tallies[0], other, names)] for title, names in groups.items() for other in tallies[1:]]
        parts.append(markdown_table(["tasks", "ratio", *COLUMNS[:5]], rows))
    return "\n\n".join(parts)


def log(trial: Trial, wanted: str) -> str:
    """The calls of the tasks whose names start with `wanted`. The guide shows only when it is asked for."""
    texts = {GUIDE: "Read before the tasks."} if wanted == GUIDE else {task.name: task.text for task in trial.tasks}
    names = [wanted] if wanted in texts else [name for name in texts if name.startswith(wanted)]
    if not names:
        raise Failure(f"No task's name starts with `{wanted}`. There are: {', '.join(texts)}.")
    calls, verdicts = with_tokens([call for call in trial.calls() if call.task in names]), trial.verdicts()
    lines = []
    for name in names:
        own, verdict = [entry for entry in calls if entry[0].task == name], verdicts.get(name)
        if not own:
            continue
        outcome = "not judged" if not verdict else "solved" if verdict.solved else f"FAILED: {verdict.reason}"
        lines += [f"# {name}: {outcome}", texts[name], ""]
        for number, (call, typed, read) in enumerate(own, start=1):
            marks = "".join(f", {test.__name__}" for test in (filters, evaluates, discards) if test(call))
            lines.append(f"## call {number}: typed {typed}, read {read}, {call.seconds:.1f} s, exit {call.code}{marks}")
            lines += [textwrap.indent(call.typed, "$ "), call.read.rstrip(), ""]
    return "\n".join(lines)
