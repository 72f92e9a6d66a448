"""A System One server on loopback, whose answers come from whoever reads its questions from a folder.

question.json   the request that waits, with a number
answer.json     the reply to that number
"""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from bench.harness import Failure
from bench.trial.folder import write_whole
from bench.trial.server import wait_until

ANSWER_SECONDS = 3600
# The questions whose answers an operation uses, in the order in which they are given.
USES = {
    "CLICK": ["click_target"],
    "DOUBLE_CLICK": ["click_target"],
    "RIGHT_CLICK": ["click_target"],
    "HOVER": ["click_target"],
    "TYPE_TEXT": ["type_text_target", "text_value"],
    "SELECT": ["select_target"],
}


def read(file: Path) -> Any:
    try:
        return json.loads(file.read_text())
    except FileNotFoundError:
        return None


class Relay:
    """Keeps each request's body as it came, for counting its tokens."""

    def __init__(self, folder: Path) -> None:
        self.bodies: list[str] = []
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                relay.bodies.append(body)
                number = time.time_ns()
                write_whole(folder / "question.json", json.dumps({"number": number, "request": json.loads(body)}))
                if not wait_until(lambda: (read(folder / "answer.json") or {}).get("number") == number, ANSWER_SECONDS):
                    return self.send_error(404, "nobody answered")
                reply = json.dumps({"model": "relay", "answers": read(folder / "answer.json")["answers"]}).encode()
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_: Any) -> None:
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()


def waiting(folder: Path) -> Any:
    """The question that has no answer yet, if there is one."""
    question, answer = read(folder / "question.json"), read(folder / "answer.json") or {}
    return question if question and question["number"] != answer.get("number") else None


def show(request: Any) -> str:
    """All of a request and nothing else, without the escapes of JSON."""

    def lines(name: str, value: Any) -> list[str]:
        if isinstance(value, dict):
            return [line for key, inner in value.items() for line in lines(f"{name}.{key}", inner)]
        if isinstance(value, list):
            return [f"{name}:", *(f"  {item}" for item in value)]
        return [f"{name}:", *(f"  {line}" for line in value.splitlines())] if "\n" in value else [f"{name}: {value}"]

    shown = lines("state", request["state"])
    for name, question in request["questions"].items():
        shown.append(f"QUESTION {name}: {question['instructions']}")
        shown += [f"  {key} {description}" for key, description in question.get("criteria", {}).items()]
    return "\n".join(shown)


def answer(folder: Path, operation: str, keys: Sequence[str], unsure: bool) -> None:
    """Answers only the questions that the operation uses, since `do` reads no others."""
    question = waiting(folder)
    if not question:
        raise Failure("No question is waiting; ask for the next one.")
    asked = question["request"]["questions"]
    # A request that only settles a field's value has one question, and no operation.
    names = ["operation", *(name for name in USES.get(operation, []) if name in asked)]
    if "operation" not in asked:
        names = list(asked)
        if keys:
            raise Failure(f"This request has only {names[0]}; give its key alone.")
    if len(keys) != len(names) - 1:
        raise Failure(f"{operation} takes one key for each of these, in this order: {', '.join(names[1:]) or 'none'}.")
    answers: dict[str, Any] = {"met": {"type": "noul", "noul": float(operation == "DONE" and not unsure)}}
    for name, key in zip(names, [operation, *keys]):
        options = asked[name]["criteria"]
        if key not in options:
            raise Failure(f"{key} is not a key of {name}.")
        shares = {option: 1 / len(options) if unsure else float(option == key) for option in options}
        answers[name] = {"type": "choice", "choice": key, "probabilities": shares, "confidence": float(not unsure)}
    write_whole(folder / "answer.json", json.dumps({"number": question["number"], "answers": answers}))
