"""Whole commands on PJS, beside MFA: ``python -m benchmarks.speed DATA [--mfa PROGRAM]``. Unix only."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from annotations.units import samples_to_seconds
from benchmarks.alignment import folder_misses, gather, held_out, shares
from curation.sound.audio import decode

LAPSDIFF = Path(sys.executable).with_name("lapsdiff")
MFA_OPTIONS = ["--single_speaker", "--beam", "100", "--retry_beam", "400", "--clean", "--quiet"]


def timed(name: str, *command: object) -> float:
    began = time.perf_counter()
    path = f"{Path(str(command[0])).parent}{os.pathsep}{os.environ['PATH']}"
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, env=os.environ | {"PATH": path})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{name} failed")
    seconds = time.perf_counter() - began
    print(f"{name}: {seconds:.1f} s, {usage.ru_maxrss / 2**20:.2f} GB", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mfa", type=Path, help="the mfa program; its training takes a quarter of an hour")
    options = parser.parse_args()
    corpus, words = options.data / "pjs" / "corpus", options.data / "pjs" / "dictionary.txt"
    length = samples_to_seconds(sum(len(decode(path)) for path in corpus.glob("*.flac")))
    with tempfile.TemporaryDirectory() as name:
        work, clips = Path(name), held_out(options.data, "pjs")
        few, cache = gather(clips, work / "few"), ("--cache", work / "cache")
        total = timed("add", LAPSDIFF, "add", work / "P", corpus, "--language", words, "--vocals")
        total += timed("annotate", LAPSDIFF, "annotate", work / "P")
        total += timed("export", LAPSDIFF, "export", work / "P", work / "C", "--drafts")
        print(f"together {total / length:.3f} of the audio's {length:.0f} s")
        timed("align, all songs from nothing", LAPSDIFF, "align", corpus, words, work / "ours", *cache)
        timed("align, all songs, cached", LAPSDIFF, "align", corpus, words, work / "ours", *cache)
        timed("align, held-out songs, cached", LAPSDIFF, "align", few, words, work / "ours", *cache)
        print("ours:", shares(folder_misses(clips, work / "ours")))
        if options.mfa:
            common = *MFA_OPTIONS, "--temporary_directory", work / "mfa"
            model, theirs = work / "model.zip", work / "theirs"
            timed(
                "mfa train, all songs",
                options.mfa,
                "train",
                corpus,
                words,
                model,
                "--output_directory",
                theirs,
                *common,
            )
            timed("mfa align, all songs", options.mfa, "align", corpus, words, model, work / "all", *common)
            timed("mfa align, held-out songs", options.mfa, "align", few, words, model, work / "some", *common)
            print("MFA:", shares(folder_misses(clips, theirs)))
            through = "--backend", "mfa", "--mfa-model", model
            os.environ["LAPSDIFF_MFA"] = str(options.mfa)
            timed(
                "align --backend mfa, held-out songs", LAPSDIFF, "align", few, words, work / "through", *cache, *through
            )
            print("MFA through align:", shares(folder_misses(clips, work / "through")))


if __name__ == "__main__":
    main()
