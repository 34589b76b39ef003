"""A song's TextGrid on its way to Praat and back, where it becomes one change that can be undone."""

from pathlib import Path

from msgspec.structs import replace

from annotations.assembling import NO_NOTE_YET, assemble
from annotations.checks import song_faults
from annotations.errors import ConflictError, InputError
from annotations.formats.textgrid import TIERS, read_textgrid, write_textgrid
from annotations.recutting import fixes_within
from annotations.segment import Segment, Status, Syllable
from annotations.tiers import Span, word_tier
from curation.exchange.gathering import given_segments
from curation.exchange.naming import require_known
from curation.project.folder import Project
from curation.project.history import Stored
from curation.project.songs import Record
from curation.segments import parts_within


def write_for_praat(project: Project, record: Record, path: Path) -> None:
    """Each segment is labelled with its revision too, so that a change made here meanwhile is not overwritten."""
    segments = [
        replace(each.segment, id=f"{each.segment.id} r{each.revision}")
        for each in project.history.of_song(record.song.number)
    ]
    write_textgrid(path, segments, record.song.length, others=record.song.other_tiers)


def bring_back(project: Project, record: Record, path: Path, author: str) -> tuple[int, list[str]]:
    """How many segments changed, and a line for each label that had to move. The others stay just as they are."""
    labels, song, table = read_textgrid(path), project.song(record), project.phone_table(record)
    require_known(labels, "this song's language", table)
    stored = {each.segment.id: each for each in project.history.of_song(song.number)}
    parts, moved = assemble(labels, song.length, table)
    given = given_segments(labels, parts, song.length)
    if not labels.has_phones or not any(name.partition(" ")[0] in stored for _, _, name in given):
        raise InputError(f"{path.name}: is not a TextGrid of “{song.name}” with its tiers of phones and segments")
    ids, change = project.history.unused_ids(song.number), dict[str, Segment | None]()
    kept: set[str] = set()
    for start, end, label in given:
        name, _, revision = label.partition(" r")
        now = stored.get(name) if name not in kept | change.keys() else None
        new = Segment(now.segment.id if now else next(ids), start, end, tuple(parts_within(parts, start, end)))
        then = _as_it_left(project, name, revision) or now
        if then and _tiers(then.segment, labels.notes is not None) == _tiers(new, labels.notes is not None):
            kept.add(name)
        elif then and then != now:
            raise ConflictError(
                f"{path.name}: segment {name} was changed here too since the download; download it again"
            )
        else:
            change[new.id] = _in_place_of(now.segment, new) if now else new
    spans = [Span(new.start, new.end, None) for new in change.values() if new]
    covered = (
        name
        for name, each in stored.items()
        if any(a < each.segment.end and b > each.segment.start for a, b, _ in spans)
    )
    change |= dict.fromkeys(name for name in covered if name not in kept and name not in change)
    result = sorted(
        filter(None, ({s.id: s for s in song.segments} | change).values()), key=lambda segment: segment.start
    )
    for fault in song_faults(replace(song, segments=tuple(result)), table):
        raise InputError(f"{path.name}: {fault}")
    if change:
        project.history.revise(change, based_on={name: each.revision for name, each in stored.items()}, author=author)
    project.songs.describe(song.number, other_tiers=tuple(labels.other_tiers))
    return len(change), moved


def _as_it_left(project: Project, name: str, revision: str) -> Stored | None:
    old = (each for each in project.history.revisions(name) if str(each.revision) == revision)
    return next((Stored(each.segment, each.revision) for each in old), None)


def _tiers(segment: Segment, with_notes: bool) -> list[object]:
    """A segment with no labels comes back as silence."""
    names = ["words", "syllables", "phones", *["notes"] * with_notes] if segment.syllables else []
    return [segment.start, segment.end, *(TIERS[name](segment) for name in names)]


def _in_place_of(old: Segment, new: Segment) -> Segment:
    """With what a TextGrid does not hold: each word's line, and the notes if their tier was left out."""
    words, notes = word_tier(old), {syllable.phones[0].start: syllable.notes[0] for syllable in old.syllables}

    def restored(syllable: Syllable) -> Syllable:
        start = syllable.phones[0].start
        if syllable.word and words:
            line = min(words, key=lambda word: abs(word.start - start)).label.line
            syllable = replace(syllable, word=replace(syllable.word, line=line))
        if syllable.notes == (NO_NOTE_YET,) and notes:
            syllable = replace(syllable, notes=(notes[min(notes, key=lambda time: abs(time - start))],))
        return syllable

    parts = tuple(restored(part) if isinstance(part, Syllable) else part for part in new.parts)
    stays = old.judged and old.status in (Status.FLAGGED, Status.EXCLUDED)
    status, comment = (old.status, old.comment) if stays else (Status.DRAFT, "")
    fixes = fixes_within(old.pitch_fixes, new.start, new.end)
    return replace(new, parts=parts, status=status, comment=comment, pitch_fixes=fixes, judged=stays)
