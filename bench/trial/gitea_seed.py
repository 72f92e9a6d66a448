"""The people, repositories and issues of the trial's Gitea."""

from __future__ import annotations

import base64
from typing import NamedTuple

from bench.trial.gitea_api import LOGIN, PASSWORD, Api

SHOP, PAYMENTS, HANDBOOK = "repos/harbor/storefront", "repos/harbor/payments", "repos/harbor/handbook"
USERS = {
    LOGIN: "Dana Whitfield",
    "mokafor": "Miriam Okafor",
    "tlind": "Tobias Lindqvist",
    "praman": "Priya Raman",
    "jcastro": "Julio Castro",
    "ytanaka": "Yuki Tanaka",
    "ebrandt": "Elke Brandt",
    "sreed": "Sam Reed",
}
DEVELOPERS = ["mokafor", "tlind", "praman", "jcastro"]
LABELS = {
    "bug": "ee0701",
    "feature": "84b6eb",
    "docs": "0e8a16",
    "performance": "fbca04",
    "security": "b60205",
    "accessibility": "5319e7",
    "urgent": "e11d21",
    "stale": "cccccc",
    "duplicate": "999999",
    "needs info": "d876e3",
}
MILESTONES = ["v1.4", "v1.5", "v2.0"]


class Issue(NamedTuple):
    title: str
    author: str
    labels: list[str]
    milestone: str = ""
    assignee: str = ""
    state: str = "open"


ISSUES = dict(
    enumerate(
        [
            Issue("Cart total ignores the coupon", "mokafor", ["bug"], "v1.4", "tlind", "closed"),
            Issue("Add a wish list", "ytanaka", ["feature"], "v2.0"),
            Issue("Support Internet Explorer 11", "sreed", ["feature", "stale"]),
            Issue("Search is slow with many filters", "praman", ["performance"], "v1.5", "jcastro"),
            Issue("Document the shipping zones", LOGIN, ["docs"], "v1.4", "mokafor", "closed"),
            Issue("Checkout hangs after a declined card", "ebrandt", ["bug"], "v1.5"),
            Issue("Product photos have no alt text", "ytanaka", ["accessibility"], "v1.4", "praman"),
            Issue("Order emails go out twice", "tlind", ["bug"], "v1.4", "jcastro", "closed"),
            Issue("Export orders as XML", "sreed", ["feature", "stale"]),
            Issue("Session cookie lacks SameSite", "jcastro", ["security"], "v1.4", "tlind"),
            Issue("Show stock levels on the product page", "mokafor", ["feature"], "v1.5", "praman"),
            Issue("VAT is rounded per line, not per order", "ebrandt", ["bug"], "v1.5", "tlind"),
            Issue("Dark theme", "ytanaka", ["feature"], "v2.0"),
            Issue("Broken link in the returns policy", "sreed", ["docs"], state="closed"),
            Issue("Old logo on printed receipts", "praman", ["bug", "stale"], "", "mokafor"),
            Issue("Home page loads 4 MB of fonts", "jcastro", ["performance"], "v1.4", "mokafor", "closed"),
            Issue("Gift cards", LOGIN, ["feature"], "v2.0", "tlind"),
            Issue("Address form rejects Irish postcodes", "sreed", ["bug"]),
            Issue("Focus is lost when the cart drawer closes", "ytanaka", ["accessibility", "bug"], "v1.5"),
            Issue("Rate-limit the login form", "jcastro", ["security"], "v1.5", "jcastro"),
            Issue("Explain the local setup on Windows", "ebrandt", ["docs", "stale"]),
            Issue("Sorting by price puts sale items last", "mokafor", ["bug"], "v1.4", "praman"),
            Issue("Sitemap is built on every request", "tlind", ["performance"], "", "tlind", "closed"),
            Issue("Let customers edit an order for an hour", "praman", ["feature"]),
            Issue("Invoice PDF cuts off long names", "ebrandt", ["bug", "needs info"]),
            Issue("Contrast of the sale badge is too low", "ytanaka", ["accessibility"], "v1.5", "mokafor"),
            Issue("Newsletter box covers the footer", "sreed", ["bug", "stale"], state="closed"),
            Issue("Nightly stock import fails", "praman", ["bug", "urgent"], "v1.5"),
            Issue("Compare products side by side", "mokafor", ["feature", "stale"]),
            Issue("Describe the webhook payloads", "tlind", ["docs"], "v1.5"),
            Issue("Thumbnails are not cached", "jcastro", ["performance"], "v1.4"),
            Issue("Password reset link never expires", "ebrandt", ["security", "urgent"], "v1.5", "tlind"),
            Issue("Pay with bank transfer", LOGIN, ["feature"], "v2.0", "jcastro"),
            Issue("Spinner never stops when a payment is refused", "sreed", ["bug"]),
            Issue("Size chart is unreadable on phones", "ytanaka", ["bug"]),
            Issue("Remove the unused carousel", "praman", [], "", "praman", "closed"),
            Issue("Currency switch empties the cart", "mokafor", ["bug"], "v1.5", "praman"),
            Issue("Track parcels from the order page", "ebrandt", ["feature"]),
            Issue("Reviews show the wrong date", "tlind", ["bug", "needs info"]),
            Issue("Translate the checkout into German", "ebrandt", ["feature"], "v2.0", "mokafor"),
        ],
        start=1,
    )
)
COMMENTS = [
    (6, "tlind", "I can reproduce this with the test card that ends in 0002."),
    (12, "ebrandt", "Our accountant confirms that the total must be rounded once."),
    (28, "tlind", "The job stops at the supplier's second file. I could look at it next month."),
    (28, "jcastro", "It began with the new parser. I'll take this one."),
    (28, "mokafor", "Julio is away until March, so I am taking it over. The fix should be out by 15 March 2031."),
    (28, "praman", "Thanks. I will import by hand until then."),
    (25, "mokafor", "Which name was it? We need an example."),
]
# Title, author, branch and the file that it adds. They are numbered after the issues.
PULLS = [
    ("Cache thumbnails for a day", "jcastro", "cache-thumbnails", "config/cache.toml"),
    ("Accept Irish postcodes", "praman", "irish-postcodes", "config/postcodes.toml"),
    ("Try a new checkout layout", "tlind", "checkout-layout", "config/layout.toml"),
]
HANDBOOK_FILES = {
    "on-call.md": "# On call\n\n| Area | First | Backup |\n|---|---|---|\n"
    "| Search | Julio Castro | Priya Raman |\n| Invoices | Priya Raman | Tobias Lindqvist |\n"
    "| Shipping | Miriam Okafor | Julio Castro |\n",
    "releases.md": "# Releases\n\nWe release on Tuesdays, from `main`.\n",
}


def add_file(api: Api, repository: str, path: str, text: str, new_branch: str = "") -> None:
    content = base64.b64encode(text.encode()).decode()
    api.post(f"{repository}/contents/{path}", content=content, message=f"Add {path}", new_branch=new_branch)


def add_people(api: Api) -> None:
    for name, full_name in USERS.items():
        if name != LOGIN:
            account = {"username": name, "full_name": full_name, "email": f"{name}@harbor.example"}
            api.post("admin/users", **account, password=PASSWORD, must_change_password=False)
    api.post("orgs", username="harbor", full_name="Harbor Goods")
    units = {f"repo.{unit}": "write" for unit in ("code", "issues", "pulls", "releases", "wiki", "projects")}
    team = api.post(
        "orgs/harbor/teams", name="Developers", permission="write", includes_all_repositories=True, units_map=units
    )
    for name in DEVELOPERS:
        api.send("PUT", f"teams/{team['id']}/members/{name}")


def add_issues(api: Api) -> None:
    labels = {name: api.post(f"{SHOP}/labels", name=name, color=f"#{color}")["id"] for name, color in LABELS.items()}
    milestones = {title: api.post(f"{SHOP}/milestones", title=title)["id"] for title in MILESTONES}
    for number, issue in ISSUES.items():
        api.by(issue.author).post(f"{SHOP}/issues", title=issue.title, body="Reported from the live shop.")
        # Not every author may set these.
        api.post(f"{SHOP}/issues/{number}/labels", labels=[labels[name] for name in issue.labels])
        plan = {"milestone": milestones.get(issue.milestone, 0), "assignees": issue.assignee.split()}
        api.send("PATCH", f"{SHOP}/issues/{number}", **plan, state=issue.state)
    for number, author, body in COMMENTS:
        api.by(author).post(f"{SHOP}/issues/{number}/comments", body=body)


def fill(api: Api) -> None:
    add_people(api)
    repositories = {SHOP: "The web shop", PAYMENTS: "Card and bank payments", HANDBOOK: "How we work"}
    for repository, description in repositories.items():
        name = repository.rpartition("/")[2]
        api.post("orgs/harbor/repos", name=name, description=description, auto_init=True, default_branch="main")
    for path, text in HANDBOOK_FILES.items():
        add_file(api, HANDBOOK, path, text)
    api.send("PUT", f"{PAYMENTS}/collaborators/sreed", permission="write")
    api.send("PUT", f"{PAYMENTS}/collaborators/ebrandt", permission="write")
    add_issues(api)
    api.post(f"{SHOP}/releases", tag_name="v1.3.0", name="Autumn release", target_commitish="main", body="Coupons.")
    for title, author, branch, path in PULLS:
        add_file(api.by(author), SHOP, path, "enabled = true\n", branch)
        api.by(author).post(f"{SHOP}/pulls", title=title, head=branch, base="main", body="Ready for review.")
