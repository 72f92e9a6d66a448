"""What is done for each task, and how its answer is read. A script is given only the statement's words."""

from __future__ import annotations

import re

from harness import Failure
from task_ways import Source, Step, Want, Way

PRICE = r"£\d+\.\d\d"
BYLINE = r"by ([A-Z]\w+ \w+)"
KEEP_BYLINES = r"grep -Eo{} 'by \w+ \w+'"


def first(pattern: str, output: str) -> str:
    found = re.search(pattern, output, re.S)
    if not found:
        raise Failure("the output does not hold the answer")
    return found[1]


def category_steps(url: str, category: str) -> list[Step]:
    return [Step("open", url), Step("click", category)]


def login_steps(url: str, user: str, password: str) -> list[Step]:
    fields = [Step("fill", "Username", user), Step("submit", "Password", password)]
    return [Step("open", url), Step("click", "Login"), *fields]


def price(way: Way, url: str, category: str, title: str) -> str:
    output = way.look(category_steps(url, category), Want(f"grep -A2 '{title}' | grep £", title, Source.TEXT))
    return first(f"({PRICE})", output.split(title)[-1])


def titles(way: Way, url: str, category: str) -> list[str]:
    return way.books(category_steps(url, category), prices=False, paged=False)


def count(way: Way, url: str, category: str) -> int:
    output = way.look(category_steps(url, category), Want("grep results", "results", Source.TEXT))
    return int(first(r"\b(\d+)[\W]*(?:text: )?results", output))


def login(way: Way, url: str, user: str, password: str) -> str:
    output = way.look(login_steps(url, user, password), Want("grep -o 'Member number.*'", "Member number"))
    return first(r"Member number (\d+)", output)


def next_page(way: Way, url: str) -> str:
    return first(BYLINE, way.look([Step("open", url), Step("click", "Next")], Want(KEEP_BYLINES.format("m1"))))


def crawl(way: Way, url: str, category: str) -> list[str]:
    return way.books(category_steps(url, category), prices=True, paged=True)


def ratings(way: Way, url: str, category: str, rating: str) -> int:
    want = Want(f"grep -c '{rating}'", rating, Source.TREE, paged=True, columns="rating")
    output = way.look(category_steps(url, category), want)
    counts = re.findall(r"^(?:Found )?(\d+)(?: match|$)", output, re.M)
    return sum(map(int, counts)) if counts else output.count(rating)


def author_of(way: Way, steps: list[Step], opening: str) -> str:
    output = way.look(steps, Want(f"grep -A2 '{opening}' | {KEEP_BYLINES.format('m1')}", opening))
    return first(BYLINE, output.split(opening)[-1])


def scripted(way: Way, url: str, opening: str) -> str:
    return author_of(way, [Step("open", url)], opening)


def delayed(way: Way, url: str, opening: str) -> str:
    return author_of(way, [Step("open", url), Step("wait", opening)], opening)


def search(way: Way, url: str, user: str, password: str, keyword: str) -> list[str]:
    steps = [*login_steps(url, user, password), Step("submit", "Keyword", keyword)]
    return re.findall(BYLINE, way.look(steps, Want(KEEP_BYLINES.format(""))))


def compare(way: Way, url: str, one: str, other: str) -> list[str]:
    want = Want("grep -o '£[0-9.]*' | sort -V | head -1", columns="price")
    outputs = way.look_at_each(Step("open", url), [one, other], want)
    offers = [(name, price) for name, output in zip([one, other], outputs) for price in re.findall(PRICE, output)]
    return list(min(offers, key=lambda offer: float(offer[1][1:])))
