"""Finding pretrained models, and the device to run them on."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils import disable_progress_bars

from annotations.errors import ModelError, cause_of


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def half_precision(device: torch.device, precision: str = "auto") -> torch.autocast:
    """A context that computes in bfloat16: always, never, or with ``auto`` where the device has it in hardware."""
    if device.type == "cuda":
        quicker = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        quicker = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bf16" or (precision == "auto" and quicker))


def model_folder(source: str, *, files: Sequence[str], option: str, also: Sequence[str] = ()) -> Path:
    """The folder of `source`, which is a folder or a name on Hugging Face, holding a match for each of `files`.

    ``a|b`` among `files` is the first that the model has, and `also` are fetched if it has them. A model that is on
    this machine already is used with no request to the hub.
    """

    def missing(folder: Path) -> list[str]:
        return [pattern for pattern in files if not any(any(folder.glob(each)) for each in pattern.split("|"))]

    folder, first = Path(source), [*(pattern.split("|")[0] for pattern in files), *also]
    if not folder.is_dir():
        try:
            with suppress(LocalEntryNotFoundError):
                folder = Path(snapshot_download(source, allow_patterns=first, local_files_only=True))
            for patterns in (first, [pattern.split("|")[-1] for pattern in files]):
                if folder == Path(source) or missing(folder):
                    with disable_progress_bars():
                        folder = Path(snapshot_download(source, allow_patterns=patterns))
        except Exception as error:  # The hub's errors and its HTTP client's have no common base.
            raise ModelError(
                f"the model {source} cannot be downloaded ({cause_of(error)}); give its folder with {option}"
            ) from error
    if missing(folder):
        raise ModelError(f"{source} has no {' or '.join(missing(folder))}; give the model's own folder with {option}")
    return folder
