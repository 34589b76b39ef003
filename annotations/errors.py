"""The errors that a user can act on. Each message is one line that names the cause."""


class StudioError(Exception):
    """Base of every error that is shown without a traceback."""


class InputError(StudioError):
    """A file, folder or option cannot be used."""


class EditError(StudioError):
    """A change would break an invariant of the song model."""


class ConflictError(StudioError):
    """A change was based on a revision that is no longer the newest."""


class ModelError(StudioError):
    """A pretrained model cannot be loaded, or a training cannot go on."""


def cause_of(error: BaseException) -> str:
    """One line for the user; for an error of the system, with the file's name."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
