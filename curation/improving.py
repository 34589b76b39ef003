"""The project's aligner learns from approved segments or from its own drafts, and redoes the untouched ones."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from annotations.errors import EditError, InputError
from annotations.segment import Status
from annotations.units import seconds_to_samples
from curation.alignment.adaptation import HELD_ASIDE_EVERY, MOST_MINUTES, Verdict, from_parts, learn, self_taught
from curation.alignment.examples import Example
from curation.alignment.head import load_head
from curation.drafting import Drafter
from curation.lyrics.language import fold
from curation.project.effort import FEWEST_TO_LEARN, note_learned
from curation.project.folder import Project
from curation.project.overview import Filter, Listed
from curation.settings import Models
from curation.sound.progress import Progress, part_of, silent


@dataclass(frozen=True)
class Improvement:
    approved: int
    verdict: Verdict
    redrafted: int

    def __str__(self) -> str:
        if not self.verdict.kept:
            return f"learning from {self.approved} approved segments did worse ({self.verdict}), so it was not kept"
        return f"learned from {self.approved} approved segments ({self.verdict}) and improved {self.redrafted} drafts"


def improve(project: Project, *, models: Models, progress: Progress = silent) -> Improvement:
    approved = project.overview.listing(Filter(status=Status.APPROVED, order="recent"))
    if len(approved) < FEWEST_TO_LEARN:
        raise InputError(f"{project.path}: the aligner learns once {FEWEST_TO_LEARN} segments are approved")
    note_learned(project, len(approved))
    drafter = Drafter(project, models)
    examples = list(_examples(drafter, approved))[::-1]
    # Counted from the first approval, a segment stays on its side, and the last head has not learned from it either.
    skipped = len(approved) - len(examples)
    aside = [(skipped + index) % HELD_ASIDE_EVERY == 1 for index in range(len(examples))]
    lessons, held_aside = ([e for e, own in zip(examples, aside, strict=True) if own is side] for side in (False, True))
    head, verdict = learn(load_head(), drafter.head, lessons, held_aside, part_of(progress, 0, 0.6))
    if not verdict.kept:
        return Improvement(len(approved), verdict, 0)
    head.save(project.head_path)
    return Improvement(len(approved), verdict, redraft(drafter, part_of(progress, 0.6, 1)))


def adapt(drafter: Drafter, progress: Progress = silent) -> int:
    """Until the project has a head of its own, fit one to its drafts without labels. Counts the drafts that changed."""
    project = drafter.project
    if project.head_path.exists():
        return 0
    drafts = [listed for listed in project.overview.listing(Filter(status=Status.DRAFT)) if listed.text]
    head = self_taught(drafter.head, list(_examples(drafter, drafts)), part_of(progress, 0, 0.6))
    if head is None:
        return 0
    head.save(project.head_path)
    return redraft(drafter, part_of(progress, 0.6, 1))


def redraft(
    drafter: Drafter, progress: Progress = silent, *, notes_only: bool = False, words: Collection[str] = ()
) -> int:
    """Label every untouched draft afresh, or those with one of the `words`, and count those that changed."""
    project, changed = drafter.project, 0
    untouched = project.overview.listing(Filter(untouched=True))
    drafts = list(enumerate(each for each in untouched if not words or set(words) & set(fold(each.text).split())))
    for number, group in groupby(drafts, key=lambda draft: draft[1].song):
        record = project.songs.get(number)
        language = project.language(record)
        for index, listed in group:
            progress(index / len(drafts), "improving the drafts")
            stored = project.history.find(listed.id)
            if stored is None or not stored.segment.untouched or not stored.segment.syllables:
                continue
            try:
                if notes_only:
                    segment = drafter.renoted(record, stored.segment, language.phones)
                else:
                    segment = drafter.redrafted(record, stored.segment, language)
            except EditError:
                continue  # Its words no longer fit, as after a new pronunciation; the old draft stands.
            changed += segment != stored.segment and project.history.redraft(segment, based_on=stored.revision)
    return changed


def _examples(drafter: Drafter, segments: list[Listed]) -> Iterator[Example]:
    room = seconds_to_samples(60 * MOST_MINUTES)
    for count, listed in enumerate(segments):
        room -= listed.length
        if room < 0 and count > HELD_ASIDE_EVERY:
            return
        record = drafter.project.songs.get(listed.song)
        segment = drafter.project.history.at(listed.revision)
        features, first = drafter.features(record, segment)
        table = drafter.project.phone_table(record)
        yield from_parts(features, segment.parts, segment.end, table, first=first)
