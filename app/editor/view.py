"""What the editor is told about a segment. It derives nothing itself: every time and range comes from here."""

from typing import Any

import numpy as np

from annotations.edits import movable_range
from annotations.phones import PAUSES
from annotations.recutting import edge_range
from annotations.repeats import reading_of, syllables_by_word
from annotations.segment import Segment, Status
from annotations.tiers import note_tier, phone_tier, syllable_tier, word_tier
from annotations.units import SAMPLE_RATE, seconds_to_samples
from app.studio import Studio
from curation.project.effort import recent_effort
from curation.project.folder import Project
from curation.project.history import Stored
from curation.project.overview import Filter
from curation.project.songs import Record
from curation.settings import DOUBTFUL_BOUNDARY, DOUBTFUL_NOTE
from curation.sound.pitch import PITCH_PERIOD, corrected

_QUEUE_ROWS = 300
_CONTEXT = seconds_to_samples(0.6)
LONGEST_VIEW = seconds_to_samples(180)


def segment_view(studio: Studio, stored: Stored) -> dict[str, Any]:
    segment, project = stored.segment, studio.project
    record = studio.record_of(segment)
    song, language = record.song, project.language(record)
    first = max(0, segment.start - _CONTEXT)
    last = min(song.length, segment.end + _CONTEXT, first + LONGEST_VIEW)
    before, after = project.history.neighbours(segment)
    return {
        "id": segment.id,
        "revision": stored.revision,
        "status": segment.status,
        "comment": segment.comment,
        "approvers": segment.approvers if segment.status is Status.APPROVED else [],
        "defects": project.overview.defects(song.number, segment.start, segment.end),
        "start": segment.start,
        "end": segment.end,
        "edges": [before and edge_range(before.segment, segment), after and edge_range(segment, after.segment)],
        "from": first,
        "to": last,
        "song": {
            "number": song.number, "name": song.name, "singer": song.singer, "length": song.length,
            "vocal": record.audio.vocal[-16:], "tuning": song.tuning, "tonic": song.tonic,
            "segments": project.overview.strip(song.number),
        },
        "table": {**language.phones, **dict(zip(PAUSES, ("silence", "breath"), strict=True))},
        "phones": [
            {
                "start": start, "end": end, "text": phone.name, "pause": phone.name in PAUSES, "pinned": phone.pinned,
                "range": movable_range(segment, start),
                "doubtful": not phone.by_person and phone.confidence < DOUBTFUL_BOUNDARY,
            }
            for start, end, phone in phone_tier(segment)
        ],
        "syllables": [
            {"start": start, "end": end, "text": "".join(phone.name for phone in syllable.phones)}
            for start, end, syllable in syllable_tier(segment)
        ],
        "words": [
            {
                "start": start, "end": end, "text": word.text, "sung": " ".join(reading_of(syllables)),
                "readings": [" ".join(reading) for reading in language.all_readings(word.text)],
            }
            for (start, end, word), syllables in zip(word_tier(segment), syllables_by_word(segment), strict=True)
        ],
        "notes": [
            {
                "start": start, "end": end, "midi": note.midi, "range": note.slur and movable_range(segment, start),
                "doubtful": not note.by_person and note.confidence < DOUBTFUL_NOTE,
            }
            for start, end, note in note_tier(segment)
        ],
        "pitch": _pitch(studio, record, segment, first, last),
        "fixes": segment.pitch_fixes,
        "repeats": len(project.untouched_repeats(segment)) if segment.status is Status.APPROVED else 0,
    }  # fmt: skip


def _pitch(studio: Studio, record: Record, segment: Segment, first: int, last: int) -> dict[str, Any]:
    """MIDI relative to the song's tuning, None where unvoiced."""
    step = PITCH_PERIOD * SAMPLE_RATE
    curve = studio.project.vocal(record).pitch
    frames = np.arange(int(first / step), min(len(curve), int(last / step) + 1))
    values = corrected(curve[frames], frames * PITCH_PERIOD, segment.pitch_fixes) - record.song.tuning / 100
    return {"start": int(first / step) * step, "step": step, "midi": values.astype(float).round(2).tolist()}


def queue_view(project: Project, wanted: Filter, around: str) -> dict[str, Any]:
    """The part of the queue that is `around` a segment, and how many lie `before` and `after` that part."""
    ids = project.overview.ids(wanted)
    first = max(0, (ids.index(around) if around in ids else 0) // 50 * 50 - _QUEUE_ROWS // 3)
    listed = project.overview.listing(wanted, limit=_QUEUE_ROWS, offset=first)
    return {
        "segments": [(s.id, s.song_name, s.text, s.status, s.confidence, s.reviewer, s.defects) for s in listed],
        "before": first,
        "after": max(0, len(ids) - first - len(listed)),
        "songs": project.songs.names(),
        "authors": project.overview.authors(),
    }


def standing(studio: Studio) -> dict[str, Any]:
    """How far the work is, and how the aligner is doing."""
    totals, learning = studio.project.overview.totals(), studio.jobs.current("learn")
    return {
        "approved": totals[Status.APPROVED][1],
        "left": totals[Status.DRAFT][1] + totals[Status.FLAGGED][1],
        "effort": recent_effort(studio.project),
        "learning": learning and ("is learning from your corrections" if learning.active else learning.message),
    }
