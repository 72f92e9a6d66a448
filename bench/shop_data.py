"""The task benchmark's books and quotations. All are invented, and made from a fixed seed."""

from __future__ import annotations

import itertools
import random
from dataclasses import dataclass

CATEGORIES = (
    "Travel,Mystery,Historical Fiction,Comics,Classics,Philosophy,Romance,Gardening,Drama,Picture Books,Religion,"
    "Essays,Music,Reference,Science Fiction,Sports and Games,Nature,Fantasy,Young Adult,Astronomy,Poetry,Ghost Stories,"
    "Architecture,Psychology,Memoir,Parenting,Humour,Horror,Archaeology,Food and Drink,Crafts,Business,Biography,"
    "Thriller,Languages,Mathematics,Medicine,Economics,Photography,Sailing,Politics,Folklore,Short Stories,Crime"
).split(",")
# The categories that tasks name, on one page or several. The others get a random size.
SIZES = {"Travel": 11, "Poetry": 19, "Mystery": 32, "Fantasy": 48, "Thriller": 53, "Music": 13, "Humour": 10}
ADJECTIVES = (
    "Amber Borrowed Brittle Copper Crooked Distant Drowned Eleventh Folded Hollow Idle Lacquered Mended Northern "
    "Patient Quiet Rusted Salted Sleepless Slow Tangled Unlit Velvet Wintering"
).split()
NOUNS = (
    "Almanac Anvil Bellows Causeway Cistern Compass Ferry Garret Heron Kiln Ledger Meridian Orchard Parapet Quarry "
    "Sextant Spindle Thicket Trellis Viaduct Weir Windlass"
).split()
PLACES = "Ashwick Brindlemere Corvane Dunmarrow Eskerly Fennhollow Glaivenor Harrowmede Isling Kestrelby".split()
TITLE_FORMS = ["The {0} {1}", "The {0} {1} of {2}", "One {1} in {2}", "{0} {1}: Letters from {2}"]
AUTHORS = [
    f"{given} {family}"
    for given, family in zip(
        "Odrin Maelis Tovan Ysolt Brannic Quilla Hesper Corvath Nimue Tarquil Velna Osric Ilvane Pell".split(),
        "Vashmere Thornquill Eldrecht Marrowgate Sulvane Drevnik Oakhollow Yarrowby Fenwhistle Ombrelle Kastrow "
        "Windlemoor Quarrendale Ashgrevel".split(),
    )
]
VIRTUES = "Patience Doubt Memory Kindness Ambition Silence Habit Courage Grief Curiosity".split()
THINGS = "lantern ladder kettle bridge mirror harbour needle garden drum window".split()
MORALS = [
    "it serves best those who have stopped asking what it is for",
    "nobody thinks of it until the evening it is gone",
    "you may lend it to a friend, but it never comes back the same",
    "it looks smaller from the outside, and heavier in the morning",
    "the young want a new one, and the old know how to mend it",
    "it asks for a little care each day and forgives a great deal",
]
TAGS = "life time work friendship learning change home wisdom hope age".split()
USERNAME, PASSWORD, MEMBER_NUMBER = "reader", "paper-moth-41", "70418"


@dataclass(frozen=True)
class Book:
    number: int
    title: str
    category: str
    pence: int
    stars: int
    stock: int

    @property
    def price(self) -> str:
        return f"£{self.pence / 100:.2f}"


@dataclass(frozen=True)
class Quotation:
    text: str
    author: str
    tags: list[str]

    @property
    def opening(self) -> str:
        return self.text.split(":")[0]


def make_books(chance: random.Random) -> list[Book]:
    books: dict[str, Book] = {}
    for category in CATEGORIES:
        end = len(books) + SIZES.get(category, chance.randint(6, 36))
        while len(books) < end:
            title = chance.choice(TITLE_FORMS).format(*map(chance.choice, (ADJECTIVES, NOUNS, PLACES)))
            figures = chance.randint(1000, 5999), chance.randint(1, 5), chance.randint(1, 22)
            books.setdefault(title, Book(len(books), title, category, *figures))
    return list(books.values())


def make_quotations(chance: random.Random) -> list[Quotation]:
    return [
        Quotation(f"{virtue} is a {thing}: {chance.choice(MORALS)}.", chance.choice(AUTHORS), chance.sample(TAGS, 3))
        for virtue, thing in chance.sample(list(itertools.product(VIRTUES, THINGS)), 100)
    ]


BOOKS = make_books(random.Random(1))
QUOTATIONS = make_quotations(random.Random(2))
BOOKS_A_PAGE, QUOTATIONS_A_PAGE = 20, 10
SCRIPTED, DELAYED = QUOTATIONS[30:40], QUOTATIONS[60:70]


def books_in(category: str) -> list[Book]:
    return [book for book in BOOKS if book.category == category]


def search(words: str) -> list[Quotation]:
    return [quotation for quotation in QUOTATIONS if words.lower() in quotation.text.lower()]
