"""Damaged files give a clear error or a result, never a traceback or a hang."""

import re
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.assembling import assemble
from annotations.checks import segment_faults
from annotations.errors import StudioError
from annotations.formats import htk, midi, opencpop, openvpi, side_file, textgrid
from annotations.formats.dictionary import read_dictionary
from annotations.melody import Pace, midi_tune, typed_tune
from annotations.phone_sets import read_phone_table
from annotations.phones import HINDI
from annotations.score import segment_to_score
from annotations.segment import Segment
from annotations.text import read_text
from curation.composing import compose
from curation.lyrics.language import HINDI_LANGUAGE
from curation.lyrics.lines import parse_lyrics
from lapsdiff.config import SIZES, Size, chosen, read_choices

SONG = compose("दिल से प्यार", typed_tune("C4~D4 _ E4 Sa*2", Pace()), HINDI_LANGUAGE)
ODD = [
    b"",
    b"0",
    b"-1",
    b"1e999",
    b"nan",
    b"9" * 30,
    b'"',
    b"|",
    b",",
    b"\n",
    b"\x00",
    b"\xff",
    b"[",
    b"SP",
    b"rest",
    b"0.5",
    b"\xc2\xb2",
    b"a",
]


def text(content):
    return lambda path: path.write_text(content, encoding="utf-8")


def sound(labels):
    """Whatever is read must become a segment that keeps every invariant."""
    for each in labels:
        if 0 < each.end < 10**9:
            segment = Segment("", 0, each.end, tuple(assemble(each, each.end, HINDI)[0]))
            assert not list(segment_faults(segment, HINDI))


READERS = {
    "textgrid": (lambda p: textgrid.write_textgrid(p, [SONG], SONG.end), lambda p: sound([textgrid.read_textgrid(p)])),
    "seven tiers": (
        lambda p: textgrid.write_opencpop_textgrid(p, [SONG], SONG.end),
        lambda p: sound([textgrid.read_textgrid(p)]),
    ),
    "htk": (lambda p: htk.write_htk(p, SONG), lambda p: sound([htk.read_htk(p)])),
    "csv": (
        lambda p: openvpi.write_csv(p, [openvpi.segment_to_row(SONG, HINDI)]),
        lambda p: sound(openvpi.read_csv(p)),
    ),
    "ds": (lambda p: openvpi.write_ds(p, [SONG], HINDI), lambda p: sound([openvpi.read_ds(p)])),
    "list": (
        text(opencpop.score_to_line(segment_to_score(SONG, 0))),
        lambda p: sound(opencpop.score_to_labels(score, "") for score in opencpop.read_scores(p)),
    ),
    "side file": (
        lambda p: side_file.write_side_file(
            p.parent, side_file.SideFile(dict(HINDI), {}, {"a": side_file.facts_of(SONG)})
        ),
        lambda p: side_file.read_side_file(p.parent),
    ),
    "midi": (lambda p: midi.write_midi(p, [SONG]), lambda p: compose("दिल से प्यार", midi_tune(p), HINDI_LANGUAGE)),
    "notes": (
        text("C4~D4*2 _ - .Ni Sa'*0.5"),
        lambda p: compose("दिल से प्यार", typed_tune(read_text(p, limit_mb=1), Pace()), HINDI_LANGUAGE),
    ),
    "lyrics": (
        text("Song: x\n[offset:1][00:01.5]दिल se 2 (x2)\n1. mai.n ॥१॥"),
        lambda p: parse_lyrics(read_text(p, limit_mb=1), HINDI_LANGUAGE, source=""),
    ),
    "dictionary": (text("ka\t0.5\tk aː\nto\tt o"), read_dictionary),
    "phone table": (text("k\tk\naa\taː\npau\tSP"), read_phone_table),
    "settings": (
        text('batch = 2\nencoders = "open"\n[shape]\ndecoder_layers = 2'),
        lambda p: chosen(SIZES[Size.SMALL], read_choices(p)),
    ),
}


@pytest.mark.parametrize("kind", READERS)
@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 9999), st.sampled_from(ODD) | st.integers(0, 9999)), min_size=1, max_size=4))
def test_a_damaged_file(kind, damage):
    write, read = READERS[kind]
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder) / side_file.SIDE_FILE if kind == "side file" else Path(folder) / "file")
        pieces = re.findall(rb"[\d.]+|[a-zA-Z]+|[^ ]| +", path.read_bytes())
        for place, piece in damage:
            pieces[place % len(pieces)] = piece if isinstance(piece, bytes) else pieces[piece % len(pieces)]
        path.write_bytes(b"".join(pieces))
        with suppress(StudioError):
            read(path)


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("piece", ["[", "1", "- ", '"', "a", "(", "|", "अ", "(2) ", "।"])
def test_a_long_run_of_one_sign_is_refused_without_a_hang(tmp_path, kind, piece):
    """A pattern that backtracks would take hours over it. No reader takes the letter at its end."""
    path = tmp_path / (side_file.SIDE_FILE if kind == "side file" else "file")
    path.write_text(piece * 100_000 + "字", encoding="utf-8")
    with pytest.raises(StudioError):
        READERS[kind][1](path)
