"""MIDI: one track, with a lyric on each syllable's first note."""

from collections.abc import Sequence
from pathlib import Path

import mido

from annotations.segment import Segment
from annotations.tiers import spans_of_notes, syllable_tier
from annotations.units import samples_to_seconds

_TEMPO = mido.bpm2tempo(120)
_TICKS_PER_BEAT = 960


def write_midi(path: Path, segments: Sequence[Segment]) -> None:
    events = [(0, mido.MetaMessage("set_tempo", tempo=_TEMPO))]
    for _, end, syllable in (span for segment in segments for span in syllable_tier(segment)):
        pitched = [span for span in spans_of_notes(syllable, end) if span.label.midi is not None]
        if pitched:
            lyric = "".join(phone.name for phone in syllable.phones)
            events.append((pitched[0].start, mido.MetaMessage("lyrics", text=lyric)))
        for start, stop, note in pitched:
            events.append((start, mido.Message("note_on", note=note.midi, velocity=96)))
            events.append((stop, mido.Message("note_off", note=note.midi)))
    track, now = mido.MidiTrack(), 0
    for sample, message in events:
        tick = mido.second2tick(samples_to_seconds(sample), _TICKS_PER_BEAT, _TEMPO)
        track.append(message.copy(time=tick - now))
        now = tick
    mido.MidiFile(type=0, ticks_per_beat=_TICKS_PER_BEAT, charset="utf-8", tracks=[track]).save(path)
