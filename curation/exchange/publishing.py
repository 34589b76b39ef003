"""Putting an export in place without harming any file that an earlier export did not write."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from annotations.errors import InputError
from curation.sound.files import digest_of, replacing

_MANIFEST, _STAGING, _LOCK = ".lapsdiff-export.json", ".lapsdiff-staging", ".lapsdiff-lock"

Manifest = dict[str, list[str]]
"""For each file that an export wrote, the digests that it may have: two while it is being replaced."""


@contextmanager
def publishing(out: Path, *, replace_all: bool = True) -> Iterator[Path]:
    """An empty folder to write in. If the block succeeds, its files take the place of the last export's in `out`.

    Without `replace_all`, the last export's other files stay.
    """
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / _LOCK, blocking=False), _staging(out) as staging:
            (staging / "new").mkdir()
            yield staging / "new"
            _swap(out, staging, replace_all)
    except Timeout:
        raise InputError(f"{out}: is being written by another export") from None
    finally:
        if is_new and not (out / _MANIFEST).exists():
            with suppress(OSError):
                (out / _LOCK).unlink(missing_ok=True)
                out.rmdir()


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """What a killed export left there is cleared first."""
    folder = out / _STAGING
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def _swap(out: Path, staging: Path, replace_all: bool) -> None:
    """Lists leave first and arrive last, so that even a kill never leaves old labels beside new sound."""
    old, fresh = _read_manifest(out), staging / "new"
    files = sorted(
        (file for file in fresh.rglob("*") if file.is_file()), key=lambda file: (file.suffix != ".wav", file)
    )
    with ThreadPoolExecutor() as pool:
        new = {
            f.relative_to(fresh).as_posix(): [digest]
            for f, digest in zip(files, pool.map(digest_of, files), strict=True)
        }
        known = {file: old.get(file, []) + new.get(file, []) for file in (old | new if replace_all else new)}
        present = [file for file in known if (out / file).is_file()]
        digests = pool.map(digest_of, (out / file for file in present))
        ours = {file for file, digest in zip(present, digests, strict=True) if digest in known[file]}
    for file in new:
        if file not in ours and (out / file).exists():
            raise InputError(f"{out / file}: was changed or put there by you; move it away, or export elsewhere")
    _write_manifest(out, old | known)
    moves = [(out / file, staging / "old" / file) for file in sorted(ours, key=lambda file: file.endswith(".wav"))]
    with ExitStack() as undo:
        for source, target in [*moves, *((fresh / file, out / file) for file in new)]:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()
    _write_manifest(out, new if replace_all else old | new)


def published(out: Path) -> list[str]:
    """The files that the last export wrote."""
    return list(_read_manifest(out))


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
