"""Telling what is sung from what else a page of lyrics holds: titles, credits, labels, repeat marks and times."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from annotations.units import seconds_to_samples

_SECTION = (
    r"(?:(?:pre|post)[- ]?)?chorus|verse|bridge|intro|outro|hook|refrain|interlude|instrumental|music|repeat|rap|stanza"
    r"|male|female|both|duet|all|mukh[a]?[dr]a|antara|antra|sthayi|sthai|aa?laa?p"
    r"|मुखड़ा|अंतरा|अन्तरा|स्थायी|स्थाई|कोरस|आलाप|संगीत|पुरुष|स्त्री|महिला|दोनों"
)
_CREDIT = (
    r"song|title|track|movie|film|album|singers?|sung|vocals?|artists?|music|composer|composed|lyrics?|lyricists?|written"
    r"|writer|starring|cast|director|label|year|language|genre|source"
    r"|गाना|गीत|शीर्षक|फ़?िल्म|चित्रपट|एल्बम|गायक|गायिका|स्वर|संगीत|संगीतकार|गीतकार|बोल|लिरिक्स|कलाकार|निर्देशक|वर्ष|रचना|कवि"
)
_NUMBERED = rf"(?:{_SECTION})(?:[ -]*\d+)?"
_TIME = r"\[(\d{1,3}):(\d{1,2})(?:[.:,](\d{1,3}))?\]"
_TIMES = r"(?:[x×*]\s?\d{1,2}|\d{1,2}\s?(?:[x×]|times|baar|बार))"

# Lines of which nothing is sung.
_WHOLE = {
    "credit": rf"(?:{_CREDIT})(?:[ /&]+(?:{_CREDIT}|name|and|by)|\(s\))*\s*(?:[:：]|\s[-–—]|[-–—]\s).*"
    r"|(?:sung|music|lyrics|written|composed) by\s.*",
    "title": r"#+\s.*|.*(?:\blyrics\b|लिरिक्स).*",
    "address": r"(?:https?://|www\.)\S+",
    "section label": rf"\W*{_NUMBERED}\s*[:：)}}]\W*|[^\s:]+(?: [^\s:]+)?\s*[:：]-?",
}
# Pieces of a line that are not sung, taken out in this order.
_PIECES = {
    "LRC tag": rf"{_TIME}|<[\d:.]+>|\[[a-z#]+:[^\[\]]*\]",
    "section label": rf"\[[^\[\]]*\]|[({{]\s*{_NUMBERED}\s*{_TIMES}?\s*[)}}]|^\s*{_NUMBERED}\s*[:：]",
    "verse number": r"(?<![।॥|])[।॥|]+\s?\d+\s?[।॥|]+|^\s*\(?\d+(?:\s?[.):।-]|\s(?!\d)|$)",
    "repeat mark": rf"(?<![a-z\d]){_TIMES}(?![^\W\d])|\(\s?\d{{1,2}}\s?\)|(?<=[-–—)])\s?\d{{1,2}}(?!\S)"
    r"|(?<=\s)(?<!\d )(?<!\d, )\d{1,2}(?=[\s.।)]*$)",
}


@dataclass(frozen=True)
class Row:
    """A line as written: what is `sung` of it, and each piece that was set `aside` with the reason.

    A `doubtful` row looks like a title or a label, but is used if it is heard. `times` are its LRC times, in samples.
    """

    sung: str
    aside: tuple[tuple[str, str], ...] = ()
    times: tuple[int, ...] = ()
    doubtful: bool = False


def read_sheet(lyrics: str) -> list[Row]:
    """A row for each line, the empty ones too."""
    texts = [" ".join(line.split()) for line in unicodedata.normalize("NFC", lyrics).splitlines()]
    offset = re.search(r"\[offset: ?([+-]?\d{1,7})\]", lyrics, re.IGNORECASE)
    openers = Counter(text.partition(": ")[0] for text in texts if re.match(r"[^\s:\[]+: ", text))
    singers = {name for name, count in openers.items() if count > 1}
    rows = [_row(text, singers, int(offset[1]) / 1000 if offset else 0) for text in texts]
    if all(row.doubtful for row in rows if row.sung):
        return [Row(row.sung, row.aside[: -1 if row.doubtful else None], row.times) for row in rows]
    if (index := _heading(rows)) is not None:
        rows[index] = replace(rows[index], aside=((rows[index].sung, "title"),), doubtful=True)
    return rows


def _row(text: str, singers: set[str], offset: float) -> Row:
    seconds = (
        60 * int(minute) + float(f"{second}.{part}") - offset for minute, second, part in re.findall(_TIME, text)
    )
    times = tuple(seconds_to_samples(max(0, each)) for each in seconds)
    aside = []
    for why, pattern in _PIECES.items():
        aside += [(match[0].strip(), why) for match in re.finditer(pattern, text, re.IGNORECASE)]
        text = re.sub(pattern, " ", text, flags=re.IGNORECASE).strip()
        # An LRC file gives its credits times too.
        for kind, whole in _WHOLE.items() if why == "LRC tag" else ():
            if re.fullmatch(whole, text, re.IGNORECASE):
                return Row("", (*aside, (text, kind)))
    singer, _, rest = text.partition(": ")
    if singer in singers:
        aside, text = [*aside, (f"{singer}:", "singer")], rest
    if re.fullmatch(rf"\W*{_NUMBERED}\W*", text, re.IGNORECASE):
        return Row(text, (*aside, (text, "section label")), times, doubtful=True)
    return Row(text, tuple(aside), times)


def _heading(rows: list[Row]) -> int | None:
    """The first line, if it stands apart from the others as a title does."""
    sung = [index for index, row in enumerate(rows) if _letters(row.sung) and not row.doubtful]
    if len(sung) < 2 or rows[sung[0]].times:
        return None
    first, *rest = sung
    if any(why == "title" for row in rows[:first] for _, why in row.aside):
        return None
    between = rows[first + 1 : rest[0]]
    in_verses = any(later == index + 1 for index, later in pairwise(rest)) or len(rest) == 1
    credited = any(why == "credit" for row in between for _, why in row.aside)
    underlined = any(re.fullmatch(r"[-=_*~]{3,}", row.sung) for row in between)
    only_latin = [index for index in sung if _letters(rows[index].sung).isascii()] == [first]
    return first if credited or underlined or only_latin or rows[rest[0]].times or (between and in_verses) else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))
