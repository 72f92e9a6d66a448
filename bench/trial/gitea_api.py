"""Gitea's API, for seeding it and for judging tasks."""

from __future__ import annotations

import base64
import json
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any

from bench.harness import Failure

LOGIN = "dana"
PASSWORD = "harbor-2468"  # Every user's.
PAGE_SIZE = 50  # The most that Gitea gives at once.


class Missing(Failure):
    """Gitea has no such thing."""


@dataclass(frozen=True)
class Api:
    url: str
    user: str = LOGIN

    def by(self, user: str) -> Api:
        return Api(self.url, user)

    def send(self, method: str, path: str, /, **fields: Any) -> Any:
        login = base64.b64encode(f"{self.user}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        body = None if method == "GET" else json.dumps(fields).encode()
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", body, headers, method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as reply:
                return json.loads(reply.read() or "null")
        except urllib.error.HTTPError as error:
            kind = Missing if error.code == 404 else Failure
            raise kind(f"{method} {path} gave {error.code}: {error.read().decode()[:200]}") from None

    def get(self, path: str) -> Any:
        return self.send("GET", path)

    def post(self, path: str, /, **fields: Any) -> Any:
        return self.send("POST", path, **fields)

    def issues(self, repository: str) -> dict[int, Any]:
        """Open and closed ones by number, without pull requests."""
        found: dict[int, Any] = {}
        for page in range(1, 20):
            batch = self.get(f"{repository}/issues?state=all&type=issues&limit={PAGE_SIZE}&page={page}")
            found.update((issue["number"], issue) for issue in batch)
            if len(batch) < PAGE_SIZE:
                return found
        raise Failure(f"{repository} has too many issues.")
