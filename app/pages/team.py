"""Team: who has done how much, and who is at work now."""

from app.pages.widgets import Live, heading, note, spot_link, table
from app.studio import Studio
from curation.project.accounts import LOCAL_USER, User
from curation.project.folder import Project

_COLUMNS = ("Name", "Role", "Approved", "Minutes", "Of those, reviewed", "Reviews given", "Has open")
_ALONE = (
    "This project has no accounts, so it is open to you alone, on this machine.\n"
    "To work with others, run: lapsdiff user add PROJECT NAME --role owner"
)
_REVIEW = "To review, choose “To review” in the queue under Correct, and approve what another has approved."


def team_page(studio: Studio, live: Live) -> None:
    live.html_for(lambda user: _team(studio.project, user))


def _team(project: Project, user: User) -> str:
    roles, done = dict(project.accounts.all()), {name: rest for name, *rest in project.overview.by_annotator()}
    has_open = {name: segment for segment, names in project.queue.others("").items() for name in names.split(", ")}
    rows = []
    for name in sorted({*roles, *done, user.name}):
        approved, minutes, reviewed, reviews = done.get(name, (0, 0.0, 0, 0))
        now = spot_link(has_open[name], has_open[name]) if name in has_open else ""
        rows.append((name, roles.get(name, ""), approved, f"{minutes:.1f}", reviewed, reviews, now))
    leave = '<form method="post" action="/logout"><button class="plain">Log out</button></form>'
    ending = (
        note(_ALONE, "hint")
        if user is LOCAL_USER
        else note(f"{_REVIEW}\nYou are logged in as {user.name}.", "hint") + leave
    )
    return heading("Progress by annotator") + table(_COLUMNS, rows) + ending
