"""The eleven tasks: what each asks, and its answer according to the site's data."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import shop_data as data
import task_scripts as scripts


@dataclass(frozen=True)
class Task:
    script: Callable[..., object]
    path: str
    question: str
    given: dict[str, str]  # The words in the question's gaps, which are all that its script is told.
    answer: object

    @property
    def name(self) -> str:
        return self.script.__name__.replace("_", "-")

    @property
    def statement(self) -> str:
        return f"At `{self.path}`: {self.question.format(**self.given)}"


LOG_IN = 'Follow "Login", and give "Username" {user} and "Password" {password}.'
MEMBER = {"user": data.USERNAME, "password": data.PASSWORD}
BOOK = data.books_in("Travel")[6]
CHEAPEST = min(data.books_in("Music") + data.books_in("Humour"), key=lambda book: book.pence)

TASKS = [
    Task(
        scripts.price,
        "/books/",
        'What is the price in £ of "{title}", in "{category}"?',
        {"category": BOOK.category, "title": BOOK.title},
        BOOK.price,
    ),
    Task(
        scripts.titles,
        "/books/",
        'List the titles in "{category}", which has one page.',
        {"category": "Poetry"},
        [book.title for book in data.books_in("Poetry")],
    ),
    Task(
        scripts.count,
        "/books/",
        'How many "results" does "{category}" have?',
        {"category": "Mystery"},
        len(data.books_in("Mystery")),
    ),
    Task(scripts.login, "/quotes/", f'{LOG_IN} What is the "Member number"?', MEMBER, data.MEMBER_NUMBER),
    Task(
        scripts.next_page,
        "/quotes/",
        'Follow "Next". Who is the first quotation "by"?',
        {},
        data.QUOTATIONS[data.QUOTATIONS_A_PAGE].author,
    ),
    Task(
        scripts.crawl,
        "/books/",
        'List the title and the price in £ of every book in "{category}", following "Next".',
        {"category": "Fantasy"},
        [f"{book.title} {book.price}" for book in data.books_in("Fantasy")],
    ),
    Task(
        scripts.ratings,
        "/books/",
        'How many books in "{category}" have the icon "{rating}", following "Next"?',
        {"category": "Thriller", "rating": "5 out of 5 stars"},
        sum(book.stars == 5 for book in data.books_in("Thriller")),
    ),
    Task(
        scripts.scripted,
        "/quotes/scripted",
        'Who is "{opening}" "by"?',
        {"opening": data.SCRIPTED[4].opening},
        data.SCRIPTED[4].author,
    ),
    Task(
        scripts.delayed,
        "/quotes/delayed",
        'The quotations come late. Who is "{opening}" "by"?',
        {"opening": data.DELAYED[4].opening},
        data.DELAYED[4].author,
    ),
    Task(
        scripts.search,
        "/quotes/",
        f'{LOG_IN} Search for the "Keyword" {{keyword}}. Who is each result "by"?',
        {**MEMBER, "keyword": "kettle"},
        [quotation.author for quotation in data.search("kettle")],
    ),
    Task(
        scripts.compare,
        "/books/",
        'Does "{one}" or "{other}" have the cheapest book, and at what price in £? Each has one page.',
        {"one": "Music", "other": "Humour"},
        [CHEAPEST.category, CHEAPEST.price],
    ),
]
