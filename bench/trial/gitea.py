"""Starts a Gitea with a small company's data on loopback, leaves it running, and prints how to reach it."""

from __future__ import annotations

import argparse
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench.harness import Failure
from bench.trial.gitea_api import LOGIN, PASSWORD, Api
from bench.trial.gitea_seed import USERS, fill
from bench.trial.server import Server, free_port, start_server

SETTINGS = """\
APP_NAME = Harbor Git
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[migrations]
ALLOWED_DOMAINS = none.invalid
[webhook]
ALLOWED_HOST_LIST = none.invalid
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


def prepare(program: Path, home: Path, port: int) -> tuple[list[str], dict[str, Any]]:
    """Writes the settings, and gives the command and the options that run Gitea in `home`."""
    (home / "app.ini").write_text(SETTINGS.format(port=port))
    path = f"{program.parent}{os.pathsep}{os.defpath}"
    user = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")  # Gitea refuses to run as root.
    options: dict[str, Any] = {"cwd": home, "env": {"PATH": path, "HOME": str(home), "USER": user.pw_name}}
    if os.geteuid() == 0:
        options.update(user=user.pw_uid, group=user.pw_gid, extra_groups=[])
        for file in [home, *home.rglob("*")]:
            os.chown(file, user.pw_uid, user.pw_gid, follow_symlinks=False)
    return [str(program), "--work-path", str(home), "--config", str(home / "app.ini")], options


def make_seed(program: Path, seed: Path) -> None:
    """Fills a new Gitea through its API, and keeps its data in `seed`."""
    with tempfile.TemporaryDirectory(prefix="gitea.", dir="/tmp") as folder:
        home, port = Path(folder), free_port()
        gitea, options = prepare(program, home, port)
        admin = ["--username", LOGIN, "--password", PASSWORD, "--email", f"{LOGIN}@harbor.example", "--admin"]
        for words in (["migrate"], ["admin", "user", "create", *admin, "--fullname", USERS[LOGIN]]):
            done = subprocess.run([*gitea, *words], capture_output=True, text=True, timeout=300, **options)
            if done.returncode:
                raise Failure(f"`gitea {words[0]}` failed: {(done.stdout + done.stderr)[-600:]}")
        server = start_server([*gitea, "web"], port, home / "log.txt", **options)
        try:
            fill(Api(server.url))
        finally:
            server.stop(signal.SIGTERM)
        shutil.copytree(home / "data", seed)


def start(program: Path, seed: Path, home: Path, port: int) -> Server:
    """Serves a copy of the seed from `home`, an empty folder that every user can reach."""
    shutil.copytree(seed, home / "data")
    gitea, options = prepare(program, home, port)
    return start_server([*gitea, "web"], port, home / "log.txt", **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the gitea program")
    parser.add_argument("seed", type=Path, help="the folder that keeps the seeded data; it is made if it is missing")
    parser.add_argument("--port", type=int, help="a free one by default")
    options = parser.parse_args()
    program = options.program.resolve()
    if not options.seed.exists():
        make_seed(program, options.seed)
    home = Path(tempfile.mkdtemp(prefix="gitea.", dir="/tmp"))
    server = start(program, options.seed, home, options.port or free_port())
    print(f"{server.url}, login {LOGIN}, password {PASSWORD}, process {server.pid}, data in {home}")


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as error:
        sys.exit(str(error))
