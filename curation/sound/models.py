"""Finding pretrained models, and the device to run them on."""

from contextlib import suppress
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils import disable_progress_bars

from annotations.errors import ModelError, cause_of


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def model_folder(source: str, *, files: list[str], option: str) -> Path:
    """The folder of `source`, which is a folder or a name on Hugging Face, holding a match for each of `files`.

    A model that is on this machine already is used with no request to the hub.
    """

    def missing(folder: Path) -> list[str]:
        return [pattern for pattern in files if not any(folder.glob(pattern))]

    folder = Path(source)
    if not folder.is_dir():
        try:
            with suppress(LocalEntryNotFoundError):
                folder = Path(snapshot_download(source, allow_patterns=files, local_files_only=True))
            if missing(folder):
                with disable_progress_bars():
                    folder = Path(snapshot_download(source, allow_patterns=files))
        except Exception as error:  # The hub's errors and its HTTP client's have no common base.
            raise ModelError(
                f"the model {source} cannot be downloaded ({cause_of(error)}); give its folder with {option}"
            ) from error
    if missing(folder):
        raise ModelError(f"{source} has no {' or '.join(missing(folder))}; give the model's own folder with {option}")
    return folder
