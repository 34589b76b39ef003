"""Phone tables: what each phone name sounds like."""

import unicodedata
from collections.abc import Mapping

from annotations.errors import EditError
from annotations.ipa import Articulation, articulation_of

SILENCE = "SP"
BREATH = "AP"
PAUSES = (SILENCE, BREATH)

PhoneTable = Mapping[str, str]
"""From the name of each phone of a language to its IPA. Pauses are in no table."""


def articulation(name: str, table: PhoneTable) -> Articulation:
    if name not in table:
        raise EditError(f"“{name}” is not in this song's phone table")
    return articulation_of(table[name])


def pairs_of(text: str) -> dict[str, str]:
    """A table written as ``name=value`` between spaces."""
    return dict(pair.split("=") for pair in text.split())


HINDI_VOWELS = pairs_of("a=ə aa=ɑː i=ɪ ii=iː u=ʊ uu=uː e=eː ai=ɛː o=oː au=ɔː")
HINDI: PhoneTable = {
    **HINDI_VOWELS,
    **{f"{name}~": unicodedata.normalize("NFC", f"{ipa[0]}\u0303{ipa[1:]}") for name, ipa in HINDI_VOWELS.items()},
    **pairs_of("k=k kh=kʰ g=ɡ gh=ɡʱ ch=t͡ʃ chh=t͡ʃʰ j=d͡ʒ jh=d͡ʒʱ T=ʈ Th=ʈʰ D=ɖ Dh=ɖʱ"),
    **pairs_of("t=t̪ th=t̪ʰ d=d̪ dh=d̪ʱ p=p ph=pʰ b=b bh=bʱ q=q"),
    **pairs_of("m=m n=n N=ɳ ng=ŋ y=j r=ɾ R=ɽ Rh=ɽʱ l=l v=ʋ s=s sh=ʃ h=ɦ z=z f=f x=x G=ɣ"),
}
