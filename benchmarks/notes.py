"""Notes against PJS's scores and vocadito's annotators: ``python -m benchmarks.notes DATA``."""

import argparse
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import mido
import numpy as np
from mir_eval.transcription import precision_recall_f1_overlap
from numpy.typing import NDArray

from annotations.phones import PhoneTable
from annotations.song import Song
from annotations.syllables import sustained_span
from annotations.tiers import note_tier, spans_of_notes, syllable_tier
from annotations.units import SAMPLE_RATE
from curation.adding import Details, add_songs
from curation.annotating import annotate
from curation.lyrics.language import Language
from curation.project.folder import Project
from curation.recordings import Recording, find_recordings
from curation.settings import Models
from curation.sound.pitch import midi_to_hz
from training.corpora import clips_of


def drafted(recordings: Sequence[Recording], language: Language) -> list[Song]:
    with tempfile.TemporaryDirectory() as folder:
        add_songs(Path(folder), recordings, language, Details(vocals=True))
        project = Project(Path(folder))
        annotate(project, models=Models())
        return [project.song(record) for record in project.songs.all()]


def score_notes(path: Path) -> list[tuple[float, int]]:
    """The middle, in samples, and the pitch of each note of a MIDI file."""
    now, began, notes = 0.0, {}, []
    for message in mido.MidiFile(path):
        now += message.time
        if message.type in ("note_on", "note_off") and message.note in began:
            notes.append(((began.pop(message.note) + now) / 2 * SAMPLE_RATE, message.note))
        if message.type == "note_on" and message.velocity:
            began[message.note] = now
    return notes


def against_scores(songs: Sequence[Song], data: Path) -> tuple[float, float]:
    """The share of score notes whose pitch class is sounding at their middle, and our count over the scores'."""
    hits, count = [], 0
    for song in songs:
        ours = [span for segment in song.segments for span in note_tier(segment) if span.label.midi is not None]
        count += len(ours)
        for middle, midi in score_notes(next((data / "pjs" / "midi").glob(f"{song.name}.*"))):
            hits.append(any(start <= middle < end and (note.midi - midi) % 12 == 0 for start, end, note in ours))
    return float(np.mean(hits)), count / len(hits)


def tagalog(lyrics: str) -> Language:
    """Tagalog is spelled as it sounds."""
    sounds = {"ng": "ŋ", "y": "j", "g": "ɡ", "r": "ɾ"}
    words = {word: [tuple(sounds.get(s, s) for s in re.findall("ng|.", word))] for word in lyrics.split()}
    return Language("tagalog", {phone: phone for (reading,) in words.values() for phone in reading}, words)


def as_rows(song: Song, table: PhoneTable, *, from_vowel: bool) -> NDArray:
    """Start, Hz and length. With `from_vowel`, a note covers only what holds it: no onset and no closing stop."""
    rows = []
    for _, stop, syllable in (span for segment in song.segments for span in syllable_tier(segment)):
        first, last = sustained_span(syllable.phones, stop, table) if from_vowel else (0, stop)
        for start, end, note in spans_of_notes(syllable, stop):
            if note.midi is not None:
                start, end = max(start, first) / SAMPLE_RATE, min(end, last) / SAMPLE_RATE
                rows.append((start, midi_to_hz(np.array(note.midi + song.tuning / 100)), end - start))
    return np.array(rows)


def f_measure(reference: NDArray, found: NDArray) -> float:
    spans = [np.stack([rows[:, 0], rows[:, 0] + rows[:, 2]], axis=1) for rows in (reference, found)]
    return precision_recall_f1_overlap(spans[0], reference[:, 1], spans[1], found[:, 1])[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    clips = [clip for clip in clips_of(data, "pjs") if clip.role == "report"]
    songs = drafted(find_recordings([clip.audio for clip in clips]), clips[0].language)
    print("PJS: pitch class right {:.1%}, notes for each of the score's {:.2f}".format(*against_scores(songs, data)))
    lyrics = data / "vocadito" / "vocadito_1_lyrics.txt"
    language = tagalog(lyrics.read_text(encoding="utf-8"))
    (song,) = drafted([Recording(data / "vocadito" / "vocadito_1.flac", lyrics)], language)
    people = [np.loadtxt(data / "vocadito" / f"vocadito_1_notesA{n}.csv", delimiter=",") for n in (1, 2)]
    print(f"vocadito: the annotators with each other {f_measure(*people):.2f}")
    for from_vowel, how in ((False, "from the first consonant"), (True, "from the vowel")):
        ours = as_rows(song, language.phones, from_vowel=from_vowel)
        print(f"vocadito: notes {how}", *(f"{f_measure(person, ours):.2f}" for person in people))


if __name__ == "__main__":
    main()
