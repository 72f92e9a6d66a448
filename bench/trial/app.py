"""Runs an app's own code in a process apart: `serve <server.py> <port>`, or `judge <checker.py> <address>`."""

from __future__ import annotations

import json
import os
import runpy
import sys
from typing import Any


def refuse_wide_binds(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook, so it runs before the bind, however the server spells the address."""
    if event == "socket.bind" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
        if host not in ("127.0.0.1", "localhost", "::1"):
            print(f"{sys.argv[0]} would bind {host!r}, beyond loopback. Change it to '127.0.0.1'.", flush=True)
            os._exit(1)


def serve(server: str, port: str) -> None:
    sys.addaudithook(refuse_wide_binds)
    sys.argv = [server, "--port", port]
    sys.path[0] = os.path.dirname(server)
    runpy.run_path(server, run_name="__main__")


def judge(checker: str, url: str) -> None:
    verify = runpy.run_path(checker)["verify"]
    try:
        solved, reason = verify(url)
    except (LookupError, TypeError, AttributeError, ValueError) as error:  # The state is not as the task leaves it.
        solved, reason = False, f"The checker raised {error!r}."
    print(json.dumps([bool(solved), str(reason)]))


if __name__ == "__main__":
    {"serve": serve, "judge": judge}[sys.argv[1]](*sys.argv[2:])
