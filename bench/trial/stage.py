"""Sets up, judges and takes down one task. Each has a new server and a new browser, so none inherits any state."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.components.site import fetch, page_path
from bench.harness import BENCH, Failure, Sandbox
from bench.trial import gitea as trial_gitea
from bench.trial.folder import Shard, Trial, Verdict, write_whole
from bench.trial.gitea_api import Api
from bench.trial.gitea_tasks import JOBS
from bench.trial.meter import CALL_SECONDS
from bench.trial.server import Server, free_port, start_server
from bench.trial.tasks import COMPONENTS, GITEA, Task

APP_RUNNER = [sys.executable, "-B", str(BENCH / "trial/app.py")]
# A checker reads what the page last sent to its server, which may still be on its way.
SYNC_SECONDS = 1.5


def sandbox_of(trial: Trial, home: Path | None = None) -> Sandbox:
    sandbox = Sandbox(trial.tool, Path(trial.program), CALL_SECONDS, home)
    # Each tool keeps the timeouts that its users get.
    sandbox.environment = {name: value for name, value in sandbox.environment.items() if "TIMEOUT" not in name}
    return sandbox


def serve_app(folder: Path, log: Path) -> Server:
    port = free_port()
    return start_server([*APP_RUNNER, "serve", str(folder / "server.py"), str(port)], port, log, cwd=folder)


def run_checker(checker: Path, url: str) -> tuple[bool, str]:
    command, environment = [*APP_RUNNER, "judge", str(checker), url], {**os.environ, "no_proxy": "127.0.0.1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=CALL_SECONDS)
    if done.returncode:
        raise Failure(f"The checker could not run: {done.stderr.strip()[-300:]}")
    solved, reason = json.loads(done.stdout.splitlines()[-1])
    return solved, reason


@dataclass(frozen=True)
class Stage:
    trial: Trial
    shard: Shard
    task: Task
    server: Server
    server_home: Path
    sandbox: Sandbox

    @staticmethod
    def set_up(trial: Trial, shard: Shard, task: Task) -> Stage:
        home = Path(tempfile.mkdtemp(prefix="trial.", dir="/tmp"))
        try:
            if task.app == GITEA:
                server = trial_gitea.start(Path(trial.gitea), trial.gitea_seed, home, free_port())
            elif task.app == COMPONENTS:
                port, relay = free_port(), str(BENCH / "components/relay.py")
                command = [sys.executable, "-B", "-P", relay, task.checker, page_path(task.id), str(port)]
                server = start_server(command, port, home / "log.txt")
            else:
                server = serve_app(Path(trial.apps) / task.app, home / "log.txt")
        except BaseException:
            shutil.rmtree(home)
            raise
        sandbox = sandbox_of(trial)
        live = {"task": asdict(task), "server": asdict(server), "server_home": str(home), "home": str(sandbox.home)}
        write_whole(shard.folder / "live.json", json.dumps(live))
        return Stage(trial, shard, task, server, home, sandbox)

    @staticmethod
    def find(trial: Trial, shard: Shard) -> Stage | None:
        if not (shard.folder / "live.json").exists():
            return None
        live = json.loads((shard.folder / "live.json").read_text())
        sandbox = sandbox_of(trial, Path(live["home"]))
        return Stage(trial, shard, Task(**live["task"]), Server(**live["server"]), Path(live["server_home"]), sandbox)

    def judge(self) -> Verdict:
        time.sleep(SYNC_SECONDS)
        if self.task.app == GITEA:
            return Verdict(self.task.name, *JOBS[self.task.id].judge(Api(self.server.url)))
        if self.task.app == COMPONENTS:
            return Verdict(self.task.name, fetch(f"{self.server.url}/solved"), "By the page's own checker.")
        checker = Path(self.trial.apps) / self.task.app / self.task.checker
        return Verdict(self.task.name, *run_checker(checker, self.server.url))

    def take_down(self) -> None:
        if self.sandbox.home.exists():
            self.sandbox.close()
        self.server.stop()
        shutil.rmtree(self.server_home, ignore_errors=True)
        if self.task.name not in self.shard.verdicts():
            self.shard.drop_calls(self.task.name)
        (self.shard.folder / "live.json").unlink()
