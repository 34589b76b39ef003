"""A recording of 5 minutes against one of 50: ``python -m benchmarks.length DATA``. Unix only."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.speed import LAPSDIFF, timed
from benchmarks.whole_songs import put_together
from curation.sound.mel import MEL_RATE
from training.corpora import clips_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, random = parser.parse_args().data, np.random.default_rng(0)
    clips = clips_of(data, "pjs")
    for songs in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            audio, project, lyrics = Path(name) / "song.flac", Path(name) / "project", []
            with soundfile.SoundFile(audio, "w", MEL_RATE, 1) as file:
                for _ in range(songs):
                    sound, _, text, _ = put_together(clips, random)
                    file.write(sound.clip(-1, 1))
                    lyrics.append(text)
            audio.with_suffix(".txt").write_text("\n".join(lyrics), encoding="utf-8")
            print(f"{soundfile.info(audio).duration / 60:.1f} minutes")
            timed("add", LAPSDIFF, "add", project, audio, "--language", data / "pjs" / "dictionary.txt", "--vocals")
            timed("annotate", LAPSDIFF, "annotate", project)


if __name__ == "__main__":
    main()
