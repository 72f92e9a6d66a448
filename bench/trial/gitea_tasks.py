"""Jobs to do through Gitea's pages, each with a checker that reads its API."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bench.trial.gitea_api import Api, Missing
from bench.trial.gitea_seed import HANDBOOK, ISSUES, LABELS, PAYMENTS, SHOP


class Wrong(Exception):
    """The state is not what the task asks for."""


@dataclass(frozen=True)
class Job:
    difficulty: str
    text: str
    check: Callable[[Api], None]

    def judge(self, api: Api) -> tuple[bool, str]:
        try:
            self.check(api)
        except (Wrong, Missing) as error:
            return False, str(error)
        return True, ""


JOBS: dict[str, Job] = {}


def job(difficulty: str, text: str) -> Callable[[Callable[[Api], None]], None]:
    def add(check: Callable[[Api], None]) -> None:
        JOBS[check.__name__] = Job(difficulty, text, check)

    return add


def same(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Wrong(f"{what} is {found!r}, not {wanted!r}")


def has(thing: Any, **wanted: object) -> None:
    for field, value in wanted.items():
        same(field, thing[field].strip() if isinstance(thing[field], str) else thing[field], value)


def only(things: list[Any], field: str, value: str) -> Any:
    found = [thing for thing in things if thing[field] == value]
    same(f"the count of those with {field} {value!r}", len(found), 1)
    return found[0]


def plan_of(issue: Any) -> dict[str, object]:
    return {
        "state": issue["state"],
        "labels": {label["name"] for label in issue["labels"]},
        "milestone": issue["milestone"]["title"] if issue["milestone"] else "",
        "assignees": {user["login"] for user in issue["assignees"] or []},
    }


def issues_changed(api: Api, changes: dict[int, dict[str, Any]]) -> None:
    """The seeded issues have these changes and no others."""
    issues = api.issues(SHOP)
    for number, seed in ISSUES.items():
        same(f"whether #{number} exists", number in issues, True)
        people = set(seed.assignee.split())
        before = {"state": seed.state, "labels": set(seed.labels), "milestone": seed.milestone, "assignees": people}
        same(f"#{number}", plan_of(issues[number]), {**before, **changes.get(number, {})})


def open_issues(label: str = "", milestone: str = "") -> list[int]:
    return [
        number
        for number, issue in ISSUES.items()
        if issue.state == "open" and label in ("", *issue.labels) and milestone in ("", issue.milestone)
    ]


def commented(api: Api, number: int, text: str) -> None:
    bodies = [comment["body"] for comment in api.get(f"{SHOP}/issues/{number}/comments")]
    same(f"the count of comments on #{number} with {text!r}", sum(text in body for body in bodies), 1)


def branches(api: Api) -> set[str]:
    return {branch["name"] for branch in api.get(f"{SHOP}/branches")}


def due_day(thing: Any, field: str) -> str:
    return str(thing[field] or "")[:10]


@job("easy", "Star the repository harbor/handbook.")
def star(api: Api) -> None:
    api.get("user/starred/harbor/handbook")


@job(
    "medium",
    "In harbor/storefront, give the issue about the size chart the label accessibility as well, assign it to "
    "Priya Raman and put it in milestone v1.5.",
)
def triage(api: Api) -> None:
    issues_changed(api, {35: {"labels": {"bug", "accessibility"}, "assignees": {"praman"}, "milestone": "v1.5"}})


@job("medium", "Close every open issue of harbor/storefront that has the label stale.")
def close_stale(api: Api) -> None:
    issues_changed(api, {number: {"state": "closed"} for number in open_issues(label="stale")})


@job(
    "medium",
    "In harbor/payments, make Yuki Tanaka a collaborator who can only read, and remove Sam Reed as a collaborator.",
)
def collaborators(api: Api) -> None:
    people = {user["login"] for user in api.get(f"{PAYMENTS}/collaborators")}
    same("the collaborators", people, {"ytanaka", "ebrandt"})
    has(api.get(f"{PAYMENTS}/collaborators/ytanaka/permission"), permission="read")
    has(api.get(f"{PAYMENTS}/collaborators/ebrandt/permission"), permission="write")


@job(
    "medium",
    'Change the description of harbor/handbook to "Policies and guides", and turn off its wiki and its projects.',
)
def settings(api: Api) -> None:
    wanted = {"has_wiki": False, "has_projects": False, "has_issues": True, "has_pull_requests": True}
    has(api.get(HANDBOOK), description="Policies and guides", **wanted)


@job(
    "medium",
    'Publish a pre-release of harbor/storefront from main, with the new tag v1.4.0-rc1, the title "Winter preview" '
    'and the notes "For testing only."',
)
def release(api: Api) -> None:
    found = api.get(f"{SHOP}/releases/tags/v1.4.0-rc1")
    has(found, name="Winter preview", body="For testing only.", prerelease=True, draft=False, target_commitish="main")


@job(
    "medium",
    'Open an issue in harbor/storefront with the title "Basket badge shows the wrong count" and the text "Seen after '
    'removing an item.", with the labels bug and urgent, assigned to Tobias Lindqvist, in milestone v1.4.',
)
def new_issue(api: Api) -> None:
    issue = only(list(api.issues(SHOP).values()), "title", "Basket badge shows the wrong count")
    has(issue, body="Seen after removing an item.")
    has(plan_of(issue), state="open", labels={"bug", "urgent"}, milestone="v1.4", assignees={"tlind"})


@job(
    "medium",
    'In harbor/storefront, rename the label "needs info" to "waiting" and give it the colour #1d76db, and delete the '
    'label "duplicate".',
)
def labels(api: Api) -> None:
    found = api.get(f"{SHOP}/labels")
    same("the labels", {label["name"] for label in found}, set(LABELS) - {"needs info", "duplicate"} | {"waiting"})
    has(only(found, "name", "waiting"), color="1d76db")
    issues_changed(api, {number: {"labels": {"bug", "waiting"}} for number in open_issues(label="needs info")})


@job(
    "hard",
    "In harbor/storefront, create the milestone v1.4.1, due on 30 June 2031. Move the open issues of v1.4 to it, and "
    "then close v1.4.",
)
def move_milestone(api: Api) -> None:
    milestones = api.get(f"{SHOP}/milestones?state=all")
    same("the due day", due_day(only(milestones, "title", "v1.4.1"), "due_on"), "2031-06-30")
    has(only(milestones, "title", "v1.4"), state="closed")
    issues_changed(api, {number: {"milestone": "v1.4.1"} for number in open_issues(milestone="v1.4")})


@job(
    "hard",
    "In harbor/storefront, read the discussion of the failing stock import. Assign that issue to the person who has "
    "it in the end, and set its due date to the day that this person names.",
)
def follow_discussion(api: Api) -> None:
    issues_changed(api, {28: {"assignees": {"mokafor"}}})
    same("the due day", due_day(api.get(f"{SHOP}/issues/28"), "due_date"), "2031-03-15")


@job(
    "hard",
    "In harbor/storefront, squash and merge the pull request that adds config/postcodes.toml, and delete its branch. "
    'Then close the issue that it mends with the comment "Fixed in #N", where N is the number of the pull request.',
)
def merge(api: Api) -> None:
    pull = api.get(f"{SHOP}/pulls/42")
    has(pull, merged=True)
    commit = api.get(f"{SHOP}/git/commits/{pull['merge_commit_sha']}")
    squashed = len(commit["parents"]) == 1 and commit["commit"]["message"].startswith(pull["title"])
    same("whether it was squashed", squashed, True)
    same("the branches", branches(api), {"main", "cache-thumbnails", "checkout-layout"})
    commented(api, 18, "Fixed in #42")
    issues_changed(api, {18: {"state": "closed"}})


@job(
    "hard",
    "The repository harbor/handbook says who is on call. In harbor/storefront, assign the open issue about the "
    "invoice PDF to the backup for invoices, and replace its label needs info with urgent.",
)
def on_call(api: Api) -> None:
    issues_changed(api, {25: {"assignees": {"tlind"}, "labels": {"bug", "urgent"}}})


@job(
    "hard",
    "In the organisation harbor, create the team Support, with write access to issues and no more than read access "
    "to anything else. Give it the repository storefront alone, and the members Elke Brandt and Sam Reed.",
)
def team(api: Api) -> None:
    found = only(api.get("orgs/harbor/teams"), "name", "Support")
    beyond_reading = {unit: access for unit, access in found["units_map"].items() if access not in ("none", "read")}
    same("the access beyond reading", beyond_reading, {"repo.issues": "write"})
    same("the members", {user["login"] for user in api.get(f"teams/{found['id']}/members")}, {"ebrandt", "sreed"})
    same("the repositories", [each["name"] for each in api.get(f"teams/{found['id']}/repos")], ["storefront"])


@job(
    "hard",
    "Protect the branch main of harbor/storefront: nobody may push to it, a merge needs two approvals, stale "
    "approvals are dismissed, and a rejected review blocks the merge. Then close the pull request of Tobias Lindqvist "
    "without merging it.",
)
def protect(api: Api) -> None:
    rule = api.get(f"{SHOP}/branch_protections/main")
    has(rule, enable_push=False, required_approvals=2, dismiss_stale_approvals=True, block_on_rejected_reviews=True)
    pulls = {pull["number"]: (pull["state"], pull["merged"]) for pull in api.get(f"{SHOP}/pulls?state=all")}
    same("the pull requests", pulls, {41: ("open", False), 42: ("open", False), 43: ("closed", False)})


@job(
    "hard",
    "Two open bugs of harbor/storefront tell of the same fault with rejected payments. Add the label duplicate to the "
    'newer one, comment "Duplicate of #N" on it, where N is the number of the older one, and close it. Add the label '
    "urgent to the older one.",
)
def duplicate(api: Api) -> None:
    issues_changed(api, {34: {"labels": {"bug", "duplicate"}, "state": "closed"}, 6: {"labels": {"bug", "urgent"}}})
    commented(api, 34, "Duplicate of #6")
