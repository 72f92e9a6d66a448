"""Runs what an agent types, and tells how a call worked round the tool."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from bench.trial.folder import Call

MAX_CALLS = 20
CALL_SECONDS = 120
# An agent's shell cuts output at about 30,000 characters, and a tool must not pay for what nobody read.
MAX_READ = 28_000
MAX_SCRIPT_BYTES = 20_000

COMMAND_START = r"(?:^|[|;&({`]|\b(?:do|then|else|if|while|until|xargs)\s)\s*"
FILTERS = "grep|egrep|fgrep|rg|head|tail|sed|awk|jq|yq|cut|tr|sort|uniq|wc|perl"
FILTER = re.compile(rf"{COMMAND_START}(?:{FILTERS})(?![\w=-])|\|\s*(?:python3?|node)\b", re.M)
EVAL = re.compile(r"""(?<![\w-])(?:eval|run-code)["']?[\s,]""")
DISCARD = re.compile(r"(?<!2)>\s*/dev/null")
QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.S)
HERE_DOCUMENT = re.compile(r"""<<-?\s*(['"]?)(\w+)\1([^\n]*\n).*?^\s*\2$""", re.M | re.S)
SCRIPT = re.compile(rf"{COMMAND_START}(?:(?:\.|source|bash|sh)\s+([\w./-]+)|([\w.-]*/[\w./-]+))", re.M)


def unquoted(text: str) -> str:
    """Without the strings that run nothing, so that "Save|head" is taken for no pipe."""
    text = HERE_DOCUMENT.sub(r"\3", text)
    return QUOTED.sub(lambda found: found[0] if found[0][0] == '"' and "$(" in found[0] else "''", text)


def filters(call: Call) -> bool:
    return any(FILTER.search(unquoted(text)) for text in [call.typed, *call.scripts])


def evaluates(call: Call) -> bool:
    return any(EVAL.search(text) for text in [call.typed, *call.scripts])


def discards(call: Call) -> bool:
    return any(DISCARD.search(unquoted(text)) for text in [call.typed, *call.scripts])


def scripts_run(typed: str, folder: Path) -> list[str]:
    """A filter in a script of the agent's is still a filter."""
    texts = []
    for sourced, started in SCRIPT.findall(typed):
        file = folder / (sourced or started)
        with contextlib.suppress(OSError, UnicodeError):
            if file.is_file() and file.stat().st_size <= MAX_SCRIPT_BYTES:
                texts.append(file.read_text())
    return texts


def run(task: str, typed: str, folder: Path, environment: dict[str, str]) -> Call:
    # A file, not a pipe: a daemon that inherits a pipe would keep us reading.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        started, notes = time.monotonic(), ""
        shell = subprocess.Popen(
            ["bash", "-c", typed],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            code = shell.wait(CALL_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
            code, notes = 124, f"\n[stopped after {CALL_SECONDS} s]\n"
        output.seek(0)
        read = output.read(MAX_READ)
        if output.read(1):
            notes += f"\n[cut at {MAX_READ} characters]\n"
    return Call(task, typed, read + notes, code, round(time.monotonic() - started, 2), scripts_run(typed, folder))
