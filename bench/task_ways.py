"""The four ways to do a task: how each turns steps into shell calls. Nothing here knows the site's data or markup."""

from __future__ import annotations

import csv
import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from harness import Failure

QUIET = ">/dev/null"
PAGER = "Next"


@dataclass(frozen=True)
class Step:
    verb: str  # open, click, fill, submit (fill, then Enter) or wait
    target: str
    text: str = ""


class Source(Enum):
    """Where what is wanted can be seen."""

    TEXT = auto()  # Only in the page's running text: a tree splits it up.
    TREE = auto()  # Only in the accessibility tree: it is an icon's name.
    EITHER = auto()


@dataclass(frozen=True)
class Want:
    keep: str  # The shell filter that keeps it, where filters are allowed.
    words: str = ""  # What to give the tool's own search where they are not. Without words, the main content is read.
    source: Source = Source.EITHER
    paged: bool = False
    columns: str = ""  # If it is spread over all of a listing's records: its fields, by the names in browse's guide.


def quote(text: str) -> str:
    return text if re.fullmatch(r"\$\w+", text) else shlex.quote(text)


class Way(ABC):
    tool: str

    def __init__(self, call: Callable[[str], str], filters: bool) -> None:
        self.call, self.filters = call, filters

    @abstractmethod
    def quietly(self, steps: Sequence[Step]) -> str:
        """A command that takes the steps and prints nothing."""

    @abstractmethod
    def showing(self, steps: Sequence[Step], want: Want) -> str:
        """A command that takes the steps, then prints a text that holds what is wanted."""

    def filtered(self, command: str, want: Want) -> str:
        return f"{command} | {want.keep}" if self.filters else command

    def look(self, steps: Sequence[Step], want: Want) -> str:
        if not want.paged:
            return self.call(self.filtered(self.showing(steps, want), want))
        loop = f"while {self.showing([], want)}; {self.quietly([Step('click', PAGER)])} 2>&1; do :; done"
        return self.call((f"{self.quietly(steps)} && " if steps else "") + self.filtered(loop, want))

    def look_at_each(self, start: Step, links: Sequence[str], want: Want) -> list[str]:
        body = self.filtered(self.showing([Step("click", "$c")], want), want)
        output = self.call(f"{self.quietly([start])} && for c in {' '.join(links)}; do {body}; echo ==; done")
        return re.split(r"^==\n", output, flags=re.M)[:-1]

    def books(self, steps: Sequence[Step], prices: bool, paged: bool) -> list[str]:
        """`title` or `title price` for each book. With filters, a look at the first shows what to keep of the rest."""
        if not self.filters:
            lines = self.lines(self.look(steps, Want("", source=Source.TEXT, paged=paged)))
            pairs = [(self.title(title), price) for title, price in zip(lines, lines[1:]) if price.startswith("£")]
            return [f"{title} {price}" if prices else title for title, price in pairs]
        sample = self.look(steps, Want("grep -m1 -B2 £", source=Source.TEXT)).splitlines()
        distance = next(back for back, line in enumerate(reversed(sample)) if back and line)
        option, field = ("-F'\"' ", "$2") if '"' in sample[-1 - distance] else ("", "$0")
        keep = f"awk {option}'{{l[NR]={field}}}/£/{{print l[NR-{distance}]{',$0' if prices else ''}}}'"
        return self.lines(self.look([], Want(keep, source=Source.TEXT, paged=paged)))

    def lines(self, output: str) -> list[str]:
        return [line for line in output.splitlines() if line]

    def title(self, line: str) -> str:
        return line.split('"')[1] if '"' in line else line


def browse_words(step: Step) -> str:
    if step.verb == "open":
        return step.target
    if step.verb == "wait":
        return f"wait {step.target}"
    if step.verb == "click":
        return f"click {quote(step.target)}"
    return f"fill {quote(step.target)} {quote(step.text)}" + (" --submit" if step.verb == "submit" else "")


def browse_last_words(way: Way, steps: Sequence[Step], want: Want) -> str:
    """The last step, which prints the view too."""
    words = browse_words(steps[-1]) if steps else "snapshot"
    if steps and steps[-1].verb == "wait":
        return words
    if want.words and not (way.filters or want.columns):
        return f"{words} --query {quote(want.words)}"
    return f"{words} --full" if way.filters else words


class BrowseSteps(Way):
    """One command in each call, whose output is read before the next is written."""

    tool = "browse"

    def quietly(self, steps: Sequence[Step]) -> str:
        raise NotImplementedError("every step's output is read")

    def showing(self, steps: Sequence[Step], want: Want) -> str:
        for step, following in zip(steps, steps[1:]):
            # The view after a navigation is focused on what comes next.
            focus = f" --query {quote(following.target)}" if step.verb != "fill" else ""
            self.call(f"browse {browse_words(step)}{focus}")
        return f"browse {browse_last_words(self, steps, want)}"

    def look(self, steps: Sequence[Step], want: Want) -> str:
        if not want.paged:
            return super().look(steps, want)
        pages: list[str] = []
        while len(pages) < 20:
            command = self.showing(steps, want)
            page = self.call(f"{command} >p; <p {want.keep}; grep -ow {PAGER} p" if self.filters else command)
            pages.append(page.removesuffix(f"{PAGER}\n"))
            if not re.search(rf"\b{PAGER}\b", page):
                return "".join(pages)
            steps = [Step("click", PAGER)]
        raise Failure("the pages do not end")

    def look_at_each(self, start: Step, links: Sequence[str], want: Want) -> list[str]:
        first, *others = (Step("click", link) for link in links)
        return [self.look([start, first], want), *(self.look([step], want) for step in others)]


class BrowseRun(Way):
    tool = "browse"

    def script(self, lines: Sequence[str]) -> str:
        return f"browse {lines[0]}" if len(lines) == 1 else 'browse run <<<"' + "\n".join(lines) + '"'

    def quietly(self, steps: Sequence[Step]) -> str:
        return f"{self.script([browse_words(step) for step in steps])} {QUIET}"

    def showing(self, steps: Sequence[Step], want: Want) -> str:
        lines = [browse_words(step) for step in steps]
        if want.columns:
            return self.script([*lines, f"extract --columns {want.columns}" + f" --next {PAGER}" * want.paged])
        if want.words or self.filters:
            return self.script([*lines[:-1], browse_last_words(self, steps, want)])
        return self.script([*lines, "read"])

    def look(self, steps: Sequence[Step], want: Want) -> str:
        return self.call(self.filtered(self.showing(steps, want), want))

    def books(self, steps: Sequence[Step], prices: bool, paged: bool) -> list[str]:
        output = self.call(self.showing(steps, Want("", columns="title,price" if prices else "title", paged=paged)))
        return [" ".join(row) for row in csv.reader(self.lines(output)[1:])]


class AgentBrowser(Way):
    tool = "agent-browser"

    def commands(self, step: Step) -> list[str]:
        # Its actions do not wait for the navigation that they start, so its guide asks for a wait after each.
        loaded = "wait --load load"
        fill = f"find label {quote(step.target)} fill {quote(step.text)}"
        return {
            "open": [f"open {step.target}"],
            "click": [f"find text {quote(step.target)} click", loaded],
            "fill": [fill],
            # The key returns before its navigation has begun, while the old page still counts as loaded.
            "submit": [fill, "press Enter", "wait --load networkidle"],
            "wait": [f"wait --text {quote(step.target)}"],
        }[step.verb]

    def batch(self, steps: Sequence[Step], *more: str) -> str:
        commands = [command for step in steps for command in self.commands(step)] + list(more)
        if len(commands) == 1:
            return f"agent-browser {commands[0]}"
        return "agent-browser batch " + " ".join(f'"{each}"' if " " in each else each for each in commands)

    def quietly(self, steps: Sequence[Step]) -> str:
        return f"{self.batch(steps)} {QUIET}"

    def showing(self, steps: Sequence[Step], want: Want) -> str:
        if self.filters:
            return self.batch(steps, "snapshot" if want.source is Source.TREE else "get text body")
        if want.source is Source.TREE:
            show = "snapshot -c -s main"
        else:
            show = f"read --filter {quote(want.words)}" if want.words else "get text main"
        return (f"{self.quietly(steps)} && " if steps else "") + f"agent-browser {show}"


class PlaywrightCli(Way):
    tool = "playwright-cli"

    def command(self, step: Step) -> str:
        fill = f"fill \"getByLabel('{step.target}')\" {quote(step.text)}"
        return {
            "open": f"open {step.target}",
            "click": f"click text={step.target}",
            "fill": fill,
            "submit": f"{fill} --submit",
            "wait": f"run-code \"p=>p.getByText('{step.target}').waitFor()\"",
        }[step.verb]

    def chain(self, steps: Sequence[Step], *more: str) -> str:
        commands = [f"playwright-cli {command}" for command in [*map(self.command, steps), *more]]
        return commands[0] if len(commands) == 1 else f"({' && '.join(commands)})"

    def quietly(self, steps: Sequence[Step]) -> str:
        return f"{self.chain(steps)} {QUIET}"

    def showing(self, steps: Sequence[Step], want: Want) -> str:
        if self.filters and want.source is not Source.TEXT:
            return self.chain(steps, "snapshot")
        if self.filters:
            show = "eval document.body.innerText | jq -r ."
        else:
            show = f"find {quote(want.words)}" if want.words else "eval 'e=>e.innerText' main"
        return (f"{self.quietly(steps)} && " if steps else "") + f"playwright-cli --raw {show}"

    def lines(self, output: str) -> list[str]:
        return super().lines(output if self.filters else "\n".join(map(json.loads, super().lines(output))))


WAYS: dict[str, type[Way]] = {
    "browse-run": BrowseRun,
    "browse-steps": BrowseSteps,
    "agent-browser": AgentBrowser,
    "playwright-cli": PlaywrightCli,
}
