"""Counts the o200k_base tokens of browse's whole stdout on the bundled pages, and prints Markdown."""

from __future__ import annotations

import json
import re
import subprocess
import sys
import threading
from collections.abc import Callable

from bench import harness
from bench.harness import Failure, Sandbox

HEADERS = ["Order", "Customer", "Status", "Amount", "Action"]


def showing(output: str, *texts: str) -> str:
    """A small output counts only if it holds what it is for."""
    missing = [text for text in texts if text not in output]
    if missing:
        raise Failure(f"the output lacks {missing}:\n{output[:400]}")
    return output


def order(number: int) -> list[str]:
    status = "ready" if number % 17 else "manual review"
    return [f"ORD-{number:04}", f"Customer {number}", status, f"EUR {20 + number}.00", "Review"]


def checkout_view(browse: Sandbox, site: str) -> str:
    return showing(browse.run(f"{site}/checkout.html").stdout, "Email", "Plan", "Save order", "Ready", "ccr_")


def orders_query(browse: Sandbox, site: str) -> str:
    return showing(browse.run(f"{site}/orders.html", "ORD-0173").stdout, *HEADERS, *order(173), "ccr_")


def orders_full(browse: Sandbox, site: str) -> str:
    view = showing(browse.run(f"{site}/orders.html", "--full").stdout, *HEADERS, "ccr_")
    lines = {line.split("|")[0].strip(): line for line in view.splitlines()}
    for cells in map(order, range(200)):
        if not re.search(r"\[\d+\]", showing(lines.get(cells[0], ""), *cells)):
            raise Failure(f"the button of {cells[0]} has no uid")
    return view


def checkout_click(browse: Sandbox, site: str) -> str:
    checkout_view(browse, site)
    browse.run("fill", "Email", "ada@example.com")
    browse.run("select", "Plan", "Pro")
    return showing(browse.run("click", "Save order").stdout, "changed", "Saved ada@example.com pro")


def checkout_run(browse: Sandbox, site: str) -> str:
    script = f'{site}/checkout.html\nfill Email ada@example.com\nselect Plan Pro\nclick "Save order"\n'
    return showing(browse.run("run", stdin=script).stdout, "Saved ada@example.com pro")


def mcp_catalog(browse: Sandbox, site: str) -> str:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "0"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    command = [str(browse.program), "mcp"]
    with subprocess.Popen(command, env=browse.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        timer = threading.Timer(browse.limit, server.kill)
        timer.start()
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages).encode())
        server.stdin.flush()
        catalog = next((reply.get("result") for reply in map(json.loads, server.stdout) if reply.get("id") == 2), None)
        timer.cancel()
    return showing(json.dumps(catalog, separators=(",", ":"), ensure_ascii=False), "browser_snapshot", "browser_run")


def skill(browse: Sandbox, site: str) -> str:
    return showing(browse.run("skill").stdout, "name: browse")


FIGURES: list[tuple[str, Callable[[Sandbox, str], str], int]] = [
    ("checkout.html, the view", checkout_view, 60),
    ("orders.html, query `ORD-0173`, with the row and its headers", orders_query, 62),
    ("orders.html `--full`, every cell kept", orders_full, 5800),
    ("the report of the click that saves the checkout form", checkout_click, 20),
    ("that form opened, filled, saved and verified by one `run`", checkout_run, 80),
    ("the MCP catalog", mcp_catalog, 500),
    ("the skill", skill, 750),
]


def main() -> int:
    parser = harness.arguments(__doc__)
    parser.add_argument("--runs", type=int, default=3, help="runs of each; the largest count is given")
    parser.add_argument("--verbose", action="store_true", help="show the outputs on stderr")
    options = parser.parse_args()
    program = harness.find_programs(options.bin)["browse"]

    rows = []
    with harness.serve(harness.Pages) as site:
        for label, produce, most in FIGURES:
            outputs = []
            try:
                for _ in range(max(options.runs, 1)):
                    with Sandbox("browse", program, limit=60) as browse:
                        outputs.append(produce(browse, site))
            except Failure as failure:
                harness.progress(f"{label}: {failure}")
                rows.append([label, "–", f"{most:,}", "**failed**"])
                continue
            tokens = max(harness.count_tokens(outputs))
            harness.progress(f"{label}: {tokens}" + (f"\n{outputs[0]}" if options.verbose else ""))
            rows.append([label, f"{tokens:,}", f"{most:,}", "met" if tokens <= most else "**missed**"])
    print(harness.markdown_table(["output", "tokens", "target, at most", ""], rows))
    return int(any(row[-1] != "met" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
