"""From the measures of each segment to means with intervals, and to tables of them in each form."""

import csv
import io
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotations.formats.markdown import markdown_table, plain
from lapsdiff.evaluation.estimates import Estimate, estimate
from lapsdiff.evaluation.measuring import MEASURES, Measure, Results

_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",
    "±": r"$\pm$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "–": "--",
    "*": "{*}",
}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def means(results: Results) -> dict[str, dict[str, float | None]]:
    def mean(values: list[float]) -> float | None:
        return None if math.isnan(found := estimate(values).mean) else found

    return {name: {key: mean(values) for key, values in own.items()} for name, own in results.values.items()}


def difference(results: Results, name: str, key: str) -> Estimate:
    """A system less the first one, segment by segment."""
    return estimate(np.subtract(results.values[name][key], results.values[results.systems[2].name][key]))


def tables_of(results: Results) -> list[Table]:
    header = ["System", *(f"{each.title} {'↑' if each.higher_is_better else '↓'}" for each in MEASURES)]
    count, (first, *others) = len(results.items), (system.name for system in results.systems[2:])

    def cell(found: Estimate, measure: Measure, *, paired: bool = False) -> str:
        if measure.key in results.absent or not found.size:
            return "not installed" if measure.key in results.absent else "–"
        text = f"{found.mean:+.3f}" if paired else f"{found.mean:.3f}"
        text += f" ± {found.margin:.3f}" * (found.size > 1) + f" (of {found.size})" * (found.size < count)
        return text + (" better" if (found.mean > 0) == measure.higher_is_better else " worse") * (
            paired and found.excludes_zero
        )

    rows = [[name, *(cell(estimate(own[each.key]), each) for each in MEASURES)] for name, own in results.values.items()]
    paired = [
        [name, *(cell(difference(results, name, each.key), each, paired=True) for each in MEASURES)] for name in others
    ]
    tables = [Table(f"Means over {count} segments, with 95% intervals", header, rows)]
    return tables + [Table(f"Paired differences from {first}; unmarked ones may be noise", header, paired)] * bool(
        others
    )


def remarks(results: Results) -> list[str]:
    lines = [f"{system.name}: {system.about}." for system in results.systems]
    lines += [f"Speaker model: {results.speaker_model}."] * bool(results.speaker_model)
    lines += [f"Not measured: {why}." for why in dict.fromkeys(results.absent.values())]
    return [*lines, "Every file is mixed to mono, resampled, and cut or padded at its end to its recording's length."]


def as_markdown(results: Results) -> str:
    tables = (f"{plain(table.title)}\n\n{markdown_table(table.header, table.rows)}\n" for table in tables_of(results))
    return "".join(tables) + "".join(f"- {plain(line)}\n" for line in remarks(results))


def as_latex(results: Results) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join("".join(_LATEX.get(char, char) for char in cell) for cell in cells)

    return "\n".join(
        f"\\begin{{table*}}\n\\caption{{{line([title])}}}\n\\begin{{tabular}}{{l{'c' * (len(header) - 1)}}}\n\\hline\n"
        + f"{line(header)} \\\\\n\\hline\n"
        + "".join(f"{line(row)} \\\\\n" for row in rows)
        + "\\hline\n\\end{tabular}\n\\end{table*}\n"
        for title, header, rows in tables_of(results)
    )


def as_csv(results: Results) -> str:
    """A row for each system and measure."""
    rows: list[Sequence[object]] = [
        ("system", "measure", "mean", "margin", "segments", "difference", "difference_margin")
    ]
    for index, (name, own) in enumerate(results.values.items()):
        for key, values in own.items():
            paired = difference(results, name, key)[:2] if index > 2 else ("", "")
            rows.append(
                (name, key, *(("not installed", "", 0) if key in results.absent else estimate(values)), *paired)
            )
    return _csv(rows)


def segments_as_csv(results: Results) -> str:
    rows: list[Sequence[object]] = [("system", "segment", *(each.key for each in MEASURES))]
    for name, own in results.values.items():
        rows += [
            (name, item.name, *(own[each.key][index] for each in MEASURES)) for index, item in enumerate(results.items)
        ]
    return _csv(rows)


def _csv(rows: Sequence[Sequence[object]]) -> str:
    def cell(value: object) -> object:
        """A spreadsheet would run text that begins like a formula."""
        if isinstance(value, str):
            return f"'{value}" if value.startswith((*"=+-@\t\r",)) else value
        return "" if isinstance(value, float) and math.isnan(value) else value

    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return file.getvalue()
