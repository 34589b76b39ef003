"""The poster's ablation: every preset trained for as many steps, and compared with the baseline."""

from pathlib import Path

from curation.sound.progress import Progress, part_of, silent
from lapsdiff.config import SIZES, Choices, Judges, Preset, Size, chosen
from lapsdiff.evaluation.measuring import Results, measure
from lapsdiff.evaluation.report import write_report
from lapsdiff.evaluation.systems import reference_items
from lapsdiff.run import Run
from lapsdiff.training.trainer import Plan, train


def ablate(
    corpus: Path, out: Path, choices: Choices, steps: int | None, judges: Judges, progress: Progress = silent
) -> Results:
    """Run again, it goes on where it stopped. A second seed of the baseline shows how much is noise.

    As on the poster, F0 is read from the generated mel, unless the choices say otherwise.
    """
    reference_items(corpus)
    seed = chosen(SIZES[Size.SMALL], choices).seed
    variants: dict[str, Choices] = {str(preset): {"preset": preset} for preset in Preset}
    variants[f"{Preset.DIFFSINGER}-seed-{seed + 1}"] = {"preset": Preset.DIFFSINGER, "seed": seed + 1}
    for index, (name, own) in enumerate(variants.items()):
        plan = Plan({"f0": "mel", **choices, **own}, steps, features=out / "features")
        train(
            corpus,
            Run(out / name),
            plan,
            part_of(progress, 0.9 * index / len(variants), 0.9 * (index + 1) / len(variants), name),
        )
    results = measure(corpus, [out / name for name in variants], judges, part_of(progress, 0.9, 1))
    write_report(results, out)
    return results
