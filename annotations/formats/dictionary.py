"""Pronunciation dictionaries: ``word<TAB>IPA phones``, one line a pronunciation."""

import re
from pathlib import Path

from annotations.errors import InputError
from annotations.ipa import articulation_of
from annotations.text import items_of, numbered_lines

Reading = tuple[str, ...]
"""The phone names of one way to say a word."""

# MFA's dictionaries put probabilities between the word and its phones.
_NUMBER = re.compile(r"\d+(\.\d+)?")


def read_dictionary(path: Path) -> dict[str, list[Reading]]:
    """Each word as it is written there, with its readings in the file's order."""
    entries: dict[str, list[Reading]] = {}
    for number, line in numbered_lines(path, limit_mb=50):
        if line.startswith("#") or not items_of(line):
            continue
        word, *items = items_of(line)
        reading = tuple(item for item in items if not _NUMBER.fullmatch(item))
        try:
            if not reading:
                raise InputError(f"“{word}” has no phones; a line is a word, a tab, and IPA phones between spaces")
            for phone in reading:
                articulation_of(phone)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        if reading not in entries.setdefault(word, []):
            entries[word].append(reading)
    if not entries:
        raise InputError(f"{path}: the dictionary is empty")
    return entries
