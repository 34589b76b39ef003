"""How much correcting the drafts need, and when the aligner has enough new approvals to learn from."""

from dataclasses import dataclass

from annotations.segment import Segment, Status
from annotations.tiers import note_tier
from annotations.units import seconds_to_samples
from curation.project.folder import Project
from curation.project.history import MACHINE
from curation.project.overview import Filter

FEWEST_TO_LEARN = 3

_RECENT = 10
_SAME_PLACE = seconds_to_samples(0.01)
_LEARNED_FROM = "learned_from"


@dataclass(frozen=True)
class Effort:
    """Of the phones and notes of the last few approved segments, the share that differs from the machine's draft."""

    segments: int
    phones: float
    notes: float


def recent_effort(project: Project) -> Effort | None:
    phones: list[bool] = []
    notes: list[bool] = []
    segments = 0
    for listed in project.overview.listing(Filter(status=Status.APPROVED, order="recent"), limit=_RECENT):
        revisions = project.history.revisions(listed.id)
        drafts = [revision.segment for revision in revisions if revision.author == MACHINE]
        if drafts:
            segments += 1
            phones += _changed_phones(drafts[-1], revisions[-1].segment)
            notes += _changed_notes(drafts[-1], revisions[-1].segment)
    return Effort(segments, sum(phones) / len(phones), sum(notes) / len(notes)) if notes else None


def learning_is_due(project: Project) -> bool:
    """After every few approvals at first, and then whenever they have grown by a quarter."""
    approved, _ = project.overview.totals()[Status.APPROVED]
    learned = int(project.setting(_LEARNED_FROM) or 0)
    return approved >= learned + max(FEWEST_TO_LEARN, learned // 4)


def note_learned(project: Project, approved: int) -> None:
    project.set_setting(_LEARNED_FROM, approved)


def _changed_phones(draft: Segment, approved: Segment) -> list[bool]:
    drafted = draft.phones
    return [
        not any(p.name == d.name and abs(p.start - d.start) <= _SAME_PLACE for d in drafted) for p in approved.phones
    ]


def _changed_notes(draft: Segment, approved: Segment) -> list[bool]:
    drafted = note_tier(draft)
    return [
        not any(a <= (start + end) // 2 < b and old.midi == note.midi for a, b, old in drafted)
        for start, end, note in note_tier(approved)
    ]
