"""Measures queries by meaning: recall, tokens, time and the daemon's memory. It prints Markdown, and needs Linux."""

from __future__ import annotations

import functools
import gzip
import json
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

from bench import harness
from bench.harness import Failure, Sandbox

RANKING = harness.ROOT / "tests/ranking"
# The model reads the page for the first, and has only the query to read for the others.
TIMED_QUESTIONS = ["who is responsible for this?", "when was it last changed?", "how can I reach somebody?"]
CONTROL = re.compile(r'(?<!\\)\[\d+\] \S+ "')
# Their digits must not pass for an answer.
IDENTIFIERS = re.compile(r'\[\d+\](?= \S+ ")|\bccr_\w+')
# Stored pages must neither run nor load anything.
POLICY = "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:"


@dataclass(frozen=True)
class Question:
    page: str
    query: str
    expect: str
    control: bool

    def is_answered_by(self, output: str) -> bool:
        def squeeze(text: str) -> str:
            return re.sub(r"[\s\\]+", "", text)

        places = [line for line in output.split("\n") if CONTROL.search(line)] if self.control else [output]
        return any(squeeze(self.expect) in squeeze(IDENTIFIERS.sub("", place)) for place in places)


@dataclass
class Costs:
    """One entry for each page."""

    first: list[float] = field(default_factory=list)
    later: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)


class StoredPages(SimpleHTTPRequestHandler):
    """`name.html` may be stored as `name.html.gz`."""

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        try:
            body = path.read_bytes() if path.is_file() else gzip.decompress(Path(f"{path}.gz").read_bytes())
        except OSError:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", f"{self.guess_type(path)}; charset=utf-8")
        self.send_header("Content-Security-Policy", POLICY)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def read_questions(path: Path) -> list[Question]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    return [Question(row["page"], row["query"], row["expect"], row["control"]) for row in rows]


def resident_megabytes(browse: Sandbox) -> float:
    pid = json.loads(browse.run("--json", "status").stdout)["pid"]
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmRSS:")) * 1024 / 1e6


def time_questions(browse: Sandbox, costs: Costs) -> None:
    """The daemon must be new, so that the first question also loads the model."""
    browse.run("snapshot", "1")
    before = resident_megabytes(browse)
    first, *later = [browse.run("snapshot", question) for question in TIMED_QUESTIONS]
    if "by words only" in first.stdout:
        raise Failure(f"the model was not used:\n{first.stdout}")
    costs.first.append(first.seconds)
    costs.later.append(statistics.median(reply.seconds for reply in later))
    costs.megabytes.append(resident_megabytes(browse) - before)


def plain_commands(program: Path, runs: int) -> list[list[str]]:
    """Commands that do not use the model, before it is loaded and after."""
    commands = [["snapshot", "manual review"], ["eval", "1"]]
    with harness.serve(harness.Pages) as site, Sandbox("browse", program, limit=60) as browse:

        def times() -> list[str]:
            medians = (statistics.median(browse.run(*words).seconds for _ in range(runs)) for words in commands)
            return [f"{median * 1000:.1f} ms" for median in medians]

        browse.run(f"{site}/orders.html")
        before = times()
        browse.run("snapshot", TIMED_QUESTIONS[0])
        return [[f"`{' '.join(words)}`", *cells] for words, *cells in zip(commands, before, times(), strict=True)]


def main() -> int:
    parser = harness.arguments(__doc__)
    add = parser.add_argument
    add("--pages", type=Path, default=RANKING, help="the folder of the pages")
    add("--questions", type=Path, nargs="+", default=[RANKING / "questions.jsonl"], help="page, query, expect, control")
    add("--runs", type=int, default=30, help="of each command that does not use the model")
    options = parser.parse_args()
    program = harness.find_programs(options.bin)["browse"]
    subprocess.run([program, "model", "install"], stdout=sys.stderr, check=True)
    sets = {path.name: read_questions(path) for path in options.questions}
    questions = [question for listed in sets.values() for question in listed]

    costs, outputs = Costs(), dict[Question, str]()
    with harness.serve(functools.partial(StoredPages, directory=str(options.pages))) as site:
        for page in dict.fromkeys(question.page for question in questions):
            with Sandbox("browse", program, limit=120) as browse:
                browse.run(f"{site}/{page}")
                time_questions(browse, costs)
                for question in (question for question in questions if question.page == page):
                    outputs[question] = browse.run("snapshot", question.query).stdout
            harness.progress(f"{page}: {costs.first[-1]:.2f} s, {costs.later[-1]:.3f} s, {costs.megabytes[-1]:.0f} MB")

    recalls = []
    for name, listed in sets.items():
        found = sum(question.is_answered_by(outputs[question]) for question in listed)
        tokens = harness.count_tokens([outputs[question] for question in listed])
        recall = f"{found / len(listed):.3f} ({found}/{len(listed)})"
        recalls.append([name, recall, f"{statistics.median(tokens):g}", str(max(tokens))])
    spreads = [
        [label, shape.format(statistics.median(values)), shape.format(max(values))]
        for label, shape, values in [
            ("first question, with loading the model", "{:.2f} s", costs.first),
            ("next question", "{:.3f} s", costs.later),
            ("more memory in the daemon", "{:.0f} MB", costs.megabytes),
        ]
    ]
    tables = [
        harness.markdown_table(["questions", "recall", "tokens, median", "tokens, most"], recalls),
        harness.markdown_table([f"over {len(costs.first)} pages", "median", "most"], spreads),
        harness.markdown_table(["median", "model not loaded", "loaded"], plain_commands(program, max(options.runs, 1))),
    ]
    print(*tables, sep="\n\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
