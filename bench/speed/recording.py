"""Times clicks with and without a recording, in alternation, and counts the pictures that show their own step."""

from __future__ import annotations

import json
import statistics
import time
from collections.abc import Iterator

from bench import harness
from bench.harness import Sandbox
from bench.speed.main import wait_for_quiet
from bench.speed.tools import page_at, require

CLICKS = 20
PAGES = ["checkout", "200", "2000"]
# Each click paints the page in the next of four greys.
PAINTED = (
    "data:text/html,<button onclick=\"document.body.style.background='hsl(0 0 '+(++n %25 4*25+20)+')'\">Next</button>"
    "<script>n=0</script>"
)
READ_GREYS = """[...document.querySelectorAll('article')].map((step) => {
  const [image, pen] = [step.querySelector('img'), new OffscreenCanvas(1, 1).getContext('2d')];
  if (image) pen.drawImage(image, 600, 400, 1, 1, 0, 0, 1, 1);
  return image && Math.round((pen.getImageData(0, 0, 1, 1).data[0] / 2.55 - 20) / 25);
})"""


def clicks(sandbox: Sandbox, site: str, name: str, visit: int, pause: float) -> Iterator[float]:
    """Every click changes the page."""
    page = page_at(site, name, visit)
    sandbox.run(page.url, "--quiet")
    if name == "checkout":
        sandbox.run("eval", "let n = 0; document.querySelector('button').onclick = (e) => e.target.after(++n + ' ')")
    time.sleep(1)
    for number in range(1, CLICKS + 1):
        time.sleep(pause)
        reply = sandbox.run("click", page.button if name == "checkout" else f"Review ORD-{number:04}")
        require("^changed", reply.stdout)
        yield reply.seconds


def right_pictures(sandbox: Sandbox) -> int:
    sandbox.run(PAINTED)
    sandbox.run("run", "record start made", *["click Next"] * 100, "record stop")
    with harness.serve(lambda *connection: harness.Pages(*connection, folder=sandbox.home)) as site:
        sandbox.run(f"{site}/made/index.html", "--quiet")
        greys = json.loads(sandbox.run("eval", READ_GREYS).stdout)
    return sum(grey == step % 4 for step, grey in enumerate(greys, 1))


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=3, help=f"the rounds of {CLICKS} clicks each way")
    options = parser.parse_args()
    # A session that has a secret also looks for it on the page, twice a step.
    cases = [(name, pause, False) for pause in (0, 0.5) for name in PAGES] + [(name, 0, True) for name in PAGES]
    rows = []
    with harness.serve(harness.Pages) as site, Sandbox("browse", options.bin.resolve(), 180) as sandbox:
        for name, pause, has_secret in cases:
            if has_secret:
                sandbox.run("run", "data:text/html,<input%20type=password>", "fill css=input correct-horse")
            seconds: dict[bool, list[float]] = {False: [], True: []}
            for turn in range(options.rounds * 2):
                is_recorded = (turn + turn // 2) % 2 == 1
                wait_for_quiet(2)
                if is_recorded:
                    sandbox.run("record", "start", "made")
                seconds[is_recorded] += clicks(sandbox, site, name, turn, pause)
                if is_recorded:
                    sandbox.run("record", "stop")
            plain, recorded = (statistics.median(times) * 1000 for times in seconds.values())
            how = "with a secret" if has_secret else "half a second apart" if pause else "back to back"
            rows.append([name, how, f"{plain:.0f}", f"{recorded:.0f}", f"{recorded / plain:.2f} ×"])
            harness.progress(" ".join(rows[-1]))
        sandbox.run("close")
        right = right_pictures(sandbox)
    print(harness.describe_setup(options.bin))
    print(harness.markdown_table(["page", "clicks", "ms", "ms, recorded", "ratio"], rows))
    print(f"pictures of their own step, in a script of 100 clicks: {right}")


if __name__ == "__main__":
    main()
