"""Giving an annotated song other lyrics or hints. Only what they bear on is aligned again, as one change to undo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, pairwise

from msgspec.structs import replace

from annotations.checks import checked
from annotations.phones import SILENCE
from annotations.recutting import UNUSED, fixes_within, with_unused
from annotations.repeats import lines_sung
from annotations.segment import Part, Phone, Segment, Status, Syllable, phones_of, start_of
from annotations.song import Sheet
from annotations.text import counted
from annotations.tiers import Span, part_tier, word_tier
from annotations.units import SAMPLE_RATE
from curation.alignment.aligner import Alignment, align_stretch
from curation.alignment.head import Evidence
from curation.breaths import mark_breaths
from curation.drafting import Drafter
from curation.lyrics.language import fold
from curation.notes import find_notes
from curation.project.history import Rewrite
from curation.project.songs import Record
from curation.segments import cut_segments, parts_within, segment_of
from curation.sheets import lines_of, sung_order


@dataclass(frozen=True)
class Revised:
    """How many segments changed, and the numbers of the lines that are not heard anywhere."""

    segments: int
    unsung: list[int]

    def __str__(self) -> str:
        unsung = f"; lines not heard: {', '.join(map(str, self.unsung))}" if self.unsung else ""
        return f"the lyrics and hints are stored, and {counted(self.segments, 'segment')} changed{unsung}"


def revise(drafter: Drafter, record: Record, sheet: Sheet, author: str, *, intent: str | None = None) -> Revised:
    project, number = drafter.project, record.song.number
    rewrite, stored = Rewrite(number, record.song.sheet, sheet), project.history.of_song(number)
    old = {each.segment.id: each.segment for each in stored}
    new = _Revision(drafter, record, sheet, list(old.values())).segments()
    change: dict[str, Segment | None] = {segment.id: segment for segment in new if segment != old.get(segment.id)}
    count = len(change)
    change |= dict.fromkeys(old.keys() - {segment.id for segment in new})
    if change:
        based_on = {each.segment.id: each.revision for each in stored}
        project.history.revise(change, based_on=based_on, author=author, intent=intent, rewrite=rewrite)
    else:
        project.songs.rewrite(rewrite)
    order = sung_order(replace(record.song, sheet=sheet, segments=tuple(new)), project.language(record)) if new else []
    return Revised(count, [turn.number for turn in order if turn.start is None and turn.number])


def _overlaps(span: Span | Segment, other: Span | Segment) -> bool:
    return span.start < other.end and other.start < span.end


class _Revision:
    def __init__(self, drafter: Drafter, record: Record, sheet: Sheet, old: list[Segment]) -> None:
        self.drafter, self.project, self.record, self.sheet, self.old = drafter, drafter.project, record, sheet, old
        self.language = self.project.languages.get(record.language)
        self.table = self.language.phones
        self.lines = lines_of(sheet, self.language)
        self.ids = self.project.history.unused_ids(record.song.number)
        self.pins = [pin for pin in sheet.pins if pin not in record.song.sheet.pins]
        self.sung = [Span(words[0].start, words[-1].end, words) for words in lines_sung(old)]

    def segments(self) -> list[Segment]:
        opened = self._opened()
        loose = self._loose(opened)
        affected = [
            segment in opened or any(_overlaps(line, segment) for line in loose)
            if not (segment.judged and segment.status is Status.EXCLUDED) else False
            for segment in self.old
        ]  # fmt: skip
        segments: list[Segment] = []
        for redo, group in groupby(zip(self.old, affected, strict=True), key=lambda pair: pair[1]):
            run = [segment for segment, _ in group]
            segments += self._recut(run, self._realigned(run, loose)) if redo else run
        added = [stretch for stretch in self.sheet.unused if stretch not in self.record.song.sheet.unused]
        pieces = chain.from_iterable(with_unused(self._released(segment), added, self.ids) for segment in segments)
        return [checked(piece, self.table) for piece in pieces]

    @cached_property
    def _reworded(self) -> set[int | None]:
        """The keys of the lines, old and new, that the other lyrics lack. Breaking lines elsewhere changes none."""
        old, new = lines_of(self.record.song.sheet, self.language), self.lines
        texts = {fold(line.text) for line in old} & {fold(line.text) for line in new}
        gone, come = ([line for line in lines if fold(line.text) not in texts] for lines in (old, new))
        same_words = fold(" ".join(line.text for line in gone)) == fold(" ".join(line.text for line in come))
        return set() if same_words else {line.key for line in gone + come}

    def _opened(self) -> list[Segment]:
        """The machine's segments that it may redo whole: those that it doubted, and those around a new pin."""
        opened = []
        for is_own, group in groupby(self.old, key=lambda segment: not segment.judged and not segment.corrected):
            run = list(group)
            if is_own and any(run[0].start <= pin.at < run[-1].end for pin in self.pins):
                opened += run
            elif is_own and self._reworded:
                opened += [segment for segment in run if segment.status is Status.FLAGGED]
        return opened

    def _loose(self, opened: Sequence[Segment]) -> list[Span]:
        """The sung lines to be aligned again."""
        written, loose = {fold(line.text) for line in self.lines}, []
        for line in self.sung:
            key, text = line.label[0].label.line, fold(" ".join(word.text for _, _, word in line.label))
            holders = [segment for segment in self.old if _overlaps(line, segment)]
            is_own = not any(segment.judged or segment.corrected for segment in holders)
            if (
                (key in self._reworded and text not in written)
                or (is_own and any(segment in opened for segment in holders))
                or any(line.start <= pin.at + SAMPLE_RATE // 2 < line.end and pin.line != key for pin in self.pins)
            ):
                loose.append(line)
        return loose

    def _realigned(self, run: Sequence[Segment], loose: Sequence[Span]) -> Alignment:
        spans = [
            span for each in run for span in part_tier(each) or [Span(each.start, each.end, Phone(SILENCE, each.start))]
        ]

        def is_free(span: Span[Part]) -> bool:
            if any(_overlaps(span, line) for line in loose):
                return True
            return not phones_of(span.label)[0].by_person and not any(_overlaps(span, line) for line in self.sung)

        whole = Alignment([], [], [])
        for free, group in groupby(spans, key=is_free):
            own = list(group)
            start, end, parts = own[0].start, own[-1].end, [part for _, _, part in own]
            if free and (end - start > SAMPLE_RATE or any(isinstance(part, Syllable) for part in parts)):
                found = self._aligned(start, end)
                parts = found.parts
                whole.unwritten.extend(found.unwritten)
                whole.doubts.extend(found.doubts)
            whole.parts.extend(parts)
        return whole

    def _aligned(self, start: int, end: int) -> Alignment:
        index_of = {line.key: index for index, line in enumerate(self.lines)}
        kept = [Span(a, b, index_of[key]) for a, b, words in self.sung if (key := words[0].label.line) in index_of]
        before = next((line for _, stop, line in reversed(kept) if stop <= start), -1)
        after = next((line for first, _, line in kept if first >= end), len(self.lines))
        found = align_stretch(
            self._evidence, self.lines, self.table, Span(start, end, range(before + 1, after)), self.sheet.pins
        )
        pitch, song = self.project.vocal(self.record).pitch, self.record.song
        parts = mark_breaths(found.parts, self.project.read_vocal(self.record, start, end), pitch)
        melody = find_notes(parts, end, pitch, self.table, shortest=self.project.shortest_note, tuning=song.tuning)
        return Alignment(melody.parts, found.unwritten, found.doubts)

    @cached_property
    def _evidence(self) -> Evidence:
        return self.drafter.head.listen(self.project.vocal(self.record).features(self.drafter.encoder), self.table)

    def _recut(self, run: Sequence[Segment], found: Alignment) -> Iterator[Segment]:
        """The old edges and ids stay wherever they can."""
        words = word_tier(Segment("", start_of(found.parts[0]), run[-1].end, tuple(found.parts)))
        edges = [each.start for each in run if not any(a < each.start < b for a, b, _ in [*words, *found.unwritten])]
        for start, end in pairwise([*edges, run[-1].end]):
            old = [segment for segment in run if start <= segment.start < end]
            parts = parts_within(found.parts, start, end)
            unwritten = [span for span in found.unwritten if start <= span.start < end]
            ids = chain([segment.id for segment in old], self.ids)
            if len(old) == 1 and old[0].syllables and not unwritten:
                new = [segment_of(next(ids), parts, end, found.doubts)]
            else:
                new = list(cut_segments(parts, end, ids, unwritten, found.doubts))
            for segment in new:
                fixes = fixes_within((fix for each in old for fix in each.pitch_fixes), segment.start, segment.end)
                for flagged in (each for each in old if each.judged and each.status is Status.FLAGGED):
                    segment = replace(segment, status=Status.FLAGGED, comment=flagged.comment, judged=True)
                yield replace(segment, pitch_fixes=fixes)

    def _released(self, segment: Segment) -> Segment:
        """A segment that was left out for a hint which is gone is a draft again."""
        if segment.comment != UNUSED or any(_overlaps(Span(*each, None), segment) for each in self.sheet.unused):
            return segment
        status = Status.DRAFT if segment.syllables or not segment.parts else Status.EXCLUDED
        return replace(segment, status=status, comment="", judged=False)
