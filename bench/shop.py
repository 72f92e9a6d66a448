#!/usr/bin/env python3
"""The task benchmark's site: a bookshop under /books/, quotations under /quotes/. Run it to look at them."""

from __future__ import annotations

import json
import threading
from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import harness
import shop_data as data
from shop_data import Book, Quotation

DELAY_MS = 2000
COOKIE = "member=5f1c0a77"
COVER = '<svg xmlns="http://www.w3.org/2000/svg" width="100" height="150"><path d="M0 0h100v150H0z" fill="#8aa"/></svg>'
STYLE = """
body { font: 15px/1.4 sans-serif; max-width: 1140px; margin: auto }
.columns { display: grid; grid-template-columns: 1fr 3fr; gap: 24px }
.columns.wide { grid-template-columns: 3fr 1fr }
.grid { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 20px }
.grid, .breadcrumb, .pager { list-style: none; padding: 0 }
.breadcrumb, .pager { display: flex; gap: 16px }
.product h3 { font-size: 1em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.rating i { display: inline-block; width: 12px; height: 12px; border-radius: 6px; background: #ccc }
.rating .lit { background: #e90 }
.quote { border: 1px solid #999; padding: 10px; margin-bottom: 20px }
.quote .text, label { display: block }
"""
# Draws the same markup as `quotation_card`.
RENDER = """
function render(quotations) {
  document.querySelector("#quotes").innerHTML = quotations.map(({ text, author, tags }) => `
    <div class="quote"><span class="text">“${text}”</span>
    <span>by <small class="author">${author}</small>
    <a href="/quotes/author/${author.toLowerCase().replace(" ", "-")}">(about)</a></span>
    <div class="tags">Tags: ${tags.map((tag) => `<a href="/quotes/tag/${tag}">${tag}</a>`).join(" ")}</div></div>`
  ).join("");
}
"""


def slug(name: str) -> str:
    return name.lower().replace(" ", "-").replace(":", "")


def document(title: str, body: str) -> str:
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f'<link rel="icon" href="/cover.svg"><link rel="stylesheet" href="/style.css"></head><body>{body}'
        "<footer><p>A demonstration site. Everything on it is invented.</p></footer></body></html>"
    )


def pager(page: int, items: int, size: int) -> str:
    pages = -(-items // size)
    previous = f'<li><a href="?page={page - 1}">Previous</a></li>' if page > 1 else ""
    following = f'<li><a href="?page={page + 1}">Next</a></li>' if page < pages else ""
    return f'<ul class="pager">{previous}<li>Page {page} of {pages}</li>{following}</ul>' if pages > 1 else ""


def rating(book: Book) -> str:
    stars = '<i class="lit"></i>' * book.stars + "<i></i>" * (5 - book.stars)
    return f'<p class="rating" role="img" aria-label="{book.stars} out of 5 stars">{stars}</p>'


def book_address(book: Book) -> str:
    return f"/books/{slug(book.title)}_{book.number}"


def book_card(book: Book) -> str:
    return (
        f'<li><article class="product"><div class="cover"><a href="{book_address(book)}">'
        f'<img src="/cover.svg" width="100" height="150" alt="{book.title}"></a></div>{rating(book)}'
        f'<h3><a href="{book_address(book)}">{book.title}</a></h3>'
        f'<div class="offer"><p class="price">{book.price}</p><p class="availability">In stock</p>'
        '<form><button type="button">Add to basket</button></form></div></article></li>'
    )


def shop_page(title: str, main: str) -> str:
    links = "".join(f'<li><a href="/books/category/{slug(name)}">{name}</a></li>' for name in data.CATEGORIES)
    return document(
        f"{title} | The Paper Shelf",
        '<header><a href="/books/">The Paper Shelf</a> <small>Books for every weather</small></header>'
        f'<ul class="breadcrumb"><li><a href="/books/">Home</a></li><li>{title}</li></ul><div class="columns">'
        f'<aside><nav aria-label="Categories"><ul>{links}</ul></nav></aside><main><h1>{title}</h1>{main}</main></div>',
    )


def listing(title: str, books: Sequence[Book], page: int) -> str:
    first = (page - 1) * data.BOOKS_A_PAGE
    shown = books[first : first + data.BOOKS_A_PAGE]
    return shop_page(
        title,
        f"<p><strong>{len(books)}</strong> results, showing {first + 1} to {first + len(shown)}.</p>"
        f'<section><ol class="grid">{"".join(map(book_card, shown))}</ol>'
        f"{pager(page, len(books), data.BOOKS_A_PAGE)}</section>",
    )


def book_page(book: Book) -> str:
    facts = {"Stock number": book.number, "Category": book.category, "Price": book.price, "Copies": book.stock}
    rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in facts.items())
    blurb = " ".join(quotation.text for quotation in data.QUOTATIONS[book.number % 90 :][:6])
    return shop_page(
        book.title,
        f'<img src="/cover.svg" alt="{book.title}"><p class="price">{book.price}</p>{rating(book)}'
        f"<h2>Description</h2><p>{blurb}</p><h2>Product information</h2><table>{rows}</table>",
    )


def books_route(path: str, page: int) -> str | None:
    if path == "/books/":
        return listing("All books", sorted(data.BOOKS, key=lambda book: book.number % 97), page)
    for name in data.CATEGORIES:
        if path == f"/books/category/{slug(name)}":
            return listing(name, data.books_in(name), page)
    return next((book_page(book) for book in data.BOOKS if book_address(book) == path), None)


def quotation_card(quotation: Quotation) -> str:
    tags = " ".join(f'<a href="/quotes/tag/{tag}">{tag}</a>' for tag in quotation.tags)
    return (
        f'<div class="quote"><span class="text">“{quotation.text}”</span> <span>by '
        f'<small class="author">{quotation.author}</small> '
        f'<a href="/quotes/author/{slug(quotation.author)}">(about)</a>'
        f'</span><div class="tags">Tags: {tags}</div></div>'
    )


def quotation_list(quotations: Sequence[Quotation], page: int) -> str:
    size = data.QUOTATIONS_A_PAGE
    cards = "".join(map(quotation_card, quotations[(page - 1) * size : page * size]))
    return f'<div id="quotes">{cards}</div><nav>{pager(page, len(quotations), size)}</nav>'


def quotes_page(main: str, member: bool) -> str:
    account = '<a href="/quotes/login">Login</a>'
    if member:
        account = (
            f'<p>Member number {data.MEMBER_NUMBER}</p><a href="/quotes/logout">Logout</a>'
            '<form role="search" action="/quotes/search"><label>Keyword <input name="q"></label>'
            "<button>Search</button></form>"
        )
    tags = "".join(f'<li><a href="/quotes/tag/{tag}">{tag}</a></li>' for tag in data.TAGS)
    return document(
        "The Commonplace Book",
        f'<header><h1><a href="/quotes/">The Commonplace Book</a></h1>{account}</header>'
        f'<div class="columns wide"><main>{main}</main><aside><h2>Top ten tags</h2><ul>{tags}</ul></aside></div>',
    )


def login_form(message: str = "") -> str:
    return (
        f'<form method="post" action="/quotes/login">{message}<label for="username">Username</label>'
        '<input id="username" name="username"><label for="password">Password</label>'
        '<input id="password" name="password" type="password"> <button>Sign in</button></form>'
    )


def quotes_route(path: str, page: int, words: str, member: bool) -> str | None:
    section, _, name = path.removeprefix("/quotes/").partition("/")
    if section in ("", "tag", "author"):
        chosen = [each for each in data.QUOTATIONS if name in ("", slug(each.author), *each.tags)]
        return quotation_list(chosen, page)
    if section == "login" or (section == "search" and not member):
        return login_form()
    if section == "search":
        return f"<h2>Results for “{escape(words)}”</h2>{quotation_list(data.search(words), 1)}"
    if section == "scripted":
        quotations = json.dumps([asdict(each) for each in data.SCRIPTED])
        return f'<div id="quotes"></div><script>{RENDER} render({quotations});</script>'
    if section == "delayed":
        load = 'fetch("/quotes/delayed.json").then((reply) => reply.json()).then(render)'
        return f'<div id="quotes">Loading…</div><script>{RENDER} setTimeout(() => {load}, {DELAY_MS});</script>'
    return None


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        address = urlsplit(self.path)
        path, query = address.path, dict(parse_qsl(address.query))
        page = max(int(query["page"]), 1) if query.get("page", "").isdecimal() else 1
        member = COOKIE in self.headers.get("Cookie", "")
        if path == "/style.css":
            self.reply(200, STYLE, "text/css")
        elif path == "/cover.svg":
            self.reply(200, COVER, "image/svg+xml")
        elif path == "/quotes/delayed.json":
            self.reply(200, json.dumps([asdict(each) for each in data.DELAYED]), "application/json")
        elif path == "/quotes/logout":
            self.go_home("member=; Max-Age=0")
        elif path.startswith("/quotes/") and (main := quotes_route(path, page, query.get("q", ""), member)):
            self.reply(200, quotes_page(main, member))
        elif found := books_route(path, page):
            self.reply(200, found)
        else:
            self.reply(404, document("Not found", "<h1>Not found</h1>"))

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        if form == {"username": data.USERNAME, "password": data.PASSWORD}:
            self.go_home(COOKIE)
        else:
            self.reply(401, quotes_page(login_form('<p role="alert">Wrong name or password.</p>'), False))

    def go_home(self, cookie: str) -> None:
        self.reply(303, "", headers=[("Location", "/quotes/"), ("Set-Cookie", f"{cookie}; Path=/; HttpOnly")])

    def reply(self, status: int, body: str, kind: str = "text/html", headers: Sequence[tuple[str, str]] = ()) -> None:
        self.send_response(status)
        length = str(len(body.encode()))
        for name, value in [("Content-Type", f"{kind}; charset=utf-8"), ("Content-Length", length), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    with harness.serve(Shop) as site:
        print(f"{site}/books/\n{site}/quotes/", flush=True)
        threading.Event().wait()
