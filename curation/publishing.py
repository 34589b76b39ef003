"""Putting an export in place without harming any file that an earlier export did not write."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from annotations.errors import InputError
from curation.sound.files import digest_of, replacing

_MANIFEST = ".lapsdiff-export.json"

Manifest = dict[str, list[str]]
"""For each file that an export wrote, the digests that it may have: two while it is being replaced."""


@contextmanager
def publishing(out: Path, *, replace_all: bool = True) -> Iterator[Path]:
    """An empty folder to write in. If the block succeeds, its files take the place of the last export's in `out`.

    Without `replace_all`, the last export's other files stay.
    """
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=out) as name:
        staging = Path(name)
        yield staging
        old = _read_manifest(out)
        new = {f.relative_to(staging).as_posix(): [digest_of(f)] for f in sorted(staging.rglob("*")) if f.is_file()}
        known = {file: old.get(file, []) + new.get(file, []) for file in old | new}
        ours = {file for file, digests in known.items() if (out / file).is_file() and digest_of(out / file) in digests}
        for file in new:
            if file not in ours and (out / file).exists():
                raise InputError(f"{out / file}: was changed or put there by you; move it away, or export elsewhere")
        _write_manifest(out, known)
        for file in new:
            (out / file).parent.mkdir(parents=True, exist_ok=True)
            (staging / file).replace(out / file)
        for file in ours - new.keys() if replace_all else ():
            (out / file).unlink()
        _write_manifest(out, new if replace_all else old | new)


def _read_manifest(out: Path) -> Manifest:
    path = out / _MANIFEST
    try:
        manifest = msgspec.json.decode(path.read_bytes(), type=Manifest) if path.exists() else {}
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}") from None
    return {file: digests for file, digests in manifest.items() if (out / file).resolve().is_relative_to(out.resolve())}


def _write_manifest(out: Path, manifest: Manifest) -> None:
    with replacing(out / _MANIFEST) as temporary:
        temporary.write_bytes(msgspec.json.encode(manifest))
