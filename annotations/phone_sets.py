"""Working out what a corpus's phone names sound like."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from annotations.errors import InputError
from annotations.ipa import articulation_of, is_ipa
from annotations.phones import HINDI, PAUSES, PhoneTable, pairs_of
from annotations.text import items_of, numbered_lines

TABLE_ADVICE = (
    "give a phone table with --phones: on each line a phone's name, a tab, and its IPA (or SP or AP for a pause)"
)

_ARPABET = pairs_of(
    "aa=ɑ ae=æ ah=ʌ ao=ɔ aw=aʊ ax=ə ay=aɪ eh=ɛ er=ɝ ey=eɪ ih=ɪ iy=i ow=oʊ oy=ɔɪ uh=ʊ uw=u b=b ch=t͡ʃ d=d dh=ð"
    " dx=ɾ f=f g=ɡ hh=h jh=d͡ʒ k=k l=l m=m n=n ng=ŋ p=p q=ʔ r=ɹ s=s sh=ʃ t=t th=θ v=v w=w y=j z=z zh=ʒ"
)
_NAMED: dict[str, PhoneTable] = {
    "romaji": pairs_of(
        "a=a i=i u=ɯ e=e o=o A=ḁ I=i̥ U=ɯ̥ E=e̥ O=o̥ N=ɴ cl=ʔ k=k g=ɡ s=s z=z t=t d=d n=n h=h b=b p=p m=m y=j r=ɾ "
        "w=w f=ɸ v=v j=d͡ʑ sh=ɕ ch=t͡ɕ ts=t͡s ky=kʲ gy=ɡʲ ty=tʲ dy=dʲ ny=ɲ hy=ç by=bʲ py=pʲ my=mʲ ry=ɾʲ"
    ),
    "pinyin": pairs_of(
        "b=p p=pʰ m=m f=f d=t t=tʰ n=n l=l g=k k=kʰ h=x j=t͡ɕ q=t͡ɕʰ x=ɕ zh=ʈ͡ʂ ch=ʈ͡ʂʰ sh=ʂ r=ʐ z=t͡s c=t͡sʰ s=s y=j w=w "
        "a=a o=o e=ɤ i=i u=u v=y E=ɛ i0=ɨ ir=ɨ˞ ai=ai ei=ei ao=au ou=ou an=an en=ən En=ɛn ang=aŋ eng=əŋ ong=ʊŋ "
        "er=ɚ ia=ia ie=iɛ iao=iau iu=iou ian=iɛn in=in iang=iaŋ ing=iŋ iong=iʊŋ ua=ua uo=uo uai=uai ui=uei "
        "uan=uan un=uən uang=uaŋ ueng=uəŋ ve=yɛ van=yɛn vn=yn"
    ),
    "ARPAbet": {
        case(name) + stress: ipa
        for name, ipa in _ARPABET.items()
        for case in (str.lower, str.upper)
        for stress in (["", "0", "1", "2"] if name[0] in "aeiou" else [""])
    },
    "Hindi": HINDI,
}
_MOSTLY = 0.9


def guess_table(phones: Sequence[str], text: str = "") -> tuple[str, PhoneTable]:
    """The name and the table of the set that fits a corpus's `phones`, in their order. It may lack some of them."""
    counts = Counter(name for name in phones if name not in PAUSES)
    as_ipa = {name: name for name in sorted(counts) if is_ipa(name)}
    sets = {"Hindi": HINDI} if re.search("[\u0904-\u0939]", text) else _NAMED

    def fit(table: PhoneTable) -> tuple[int, int]:
        """Between sets that know as many, the right one makes vowels and consonants take turns."""
        kinds = [articulation_of(table[name]).is_vowel for name in phones[:5000] if name in table]
        return sum(count for name, count in counts.items() if name in table), sum(a != b for a, b in pairwise(kinds))

    name = max(sets, key=lambda name: fit(sets[name]))
    # Nearly any few letters can be read as IPA, so it is taken only for its own letters or where no other set fits.
    own_letters = any(not each.isascii() for each in as_ipa)
    if own_letters or fit(sets[name])[0] < _MOSTLY * counts.total():
        return "IPA", {each: ipa for each, ipa in as_ipa.items() if _is_one_sound(each)}
    return name, {each: ipa for each, ipa in sets[name].items() if name == "Hindi" or each in counts}


def unknown_phones(phones: Iterable[str], table: PhoneTable) -> list[str]:
    return sorted({name for name in phones if name not in table and name not in PAUSES})


def read_phone_table(path: Path) -> dict[str, str]:
    """A name's IPA may also be ``SP`` or ``AP``."""
    table: dict[str, str] = {}
    for number, line in numbered_lines(path, limit_mb=1):
        name, *rest = items_of(line) or ["#"]
        if len(rest) == 1 and (rest[0] in PAUSES or is_ipa(rest[0])) and (table or rest[0].lower() != "ipa"):
            table[name] = rest[0]
        elif table and not name.startswith("#"):
            raise InputError(f"{path}, line {number}: is not a phone's name, a tab, and its IPA (or SP or AP)")
    if not table:
        raise InputError(f"{path}: has no line with a phone's name, a tab, and its IPA")
    return table


def _is_one_sound(name: str) -> bool:
    """Two plain consonant letters, such as ``zz`` or ``kh``, are some other spelling."""
    return not name.isascii() or len(name) == 1 or name in ("ts", "dz", "pf") or all(c in "aeiouy:" for c in name)
