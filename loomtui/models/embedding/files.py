"""Finds a local embedding model's files, and fetches them once from Hugging Face."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loomtui.domain.progress import Progress, Report
from loomtui.models.errors import EmbedderUnavailable
from loomtui.settings.sections.models import EmbeddingConfig

_TOKENIZER = "tokenizer.json"
_USUAL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PATIENCE_SECONDS = 5


@dataclass(frozen=True, slots=True)
class ModelFiles:
    network: Path
    tokenizer: Path


def is_folder(name: str) -> bool:
    return name.startswith(("/", "~", "."))


def find(config: EmbeddingConfig) -> ModelFiles | None:
    """The files, if they are on this machine. Makes no network contact."""
    for folder in [Path(config.name).expanduser()] if is_folder(config.name) else _snapshots(config.name):
        for name in _candidates(config):
            if (folder / name).is_file() and (folder / _TOKENIZER).is_file():
                return ModelFiles(folder / name, folder / _TOKENIZER)
    return None


def absent(config: EmbeddingConfig) -> EmbedderUnavailable:
    if is_folder(config.name):
        return EmbedderUnavailable(f"The folder {config.name} lacks {_TOKENIZER} or {_candidates(config)[-1]}.")
    return EmbedderUnavailable(f"The embedding model {config.name} is not downloaded yet.")


def download(config: EmbeddingConfig, report: Report) -> None:
    if is_folder(config.name):
        raise absent(config)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)  # It would write over the screen.
    label = f"Downloading the embedding model {config.name} from Hugging Face, once"
    report(Progress(label))
    try:
        network = _first_on_hub(config)
        hub.hf_hub_download(config.name, _TOKENIZER, tqdm_class=_bar(label, lambda _: None))
        hub.hf_hub_download(config.name, network, tqdm_class=_bar(f"{label} (MB)", report))
    except EmbedderUnavailable:
        raise
    except Exception as error:  # The errors of its HTTP client change from one release to the next.
        if isinstance(error, OSError) and error.filename:
            reason = f"{error.strerror} at {error.filename}"
        elif status := getattr(getattr(error, "response", None), "status_code", None):
            reason = f"Hugging Face answered {status}"
        else:
            reason = "Hugging Face cannot be reached"
        raise EmbedderUnavailable(f"The embedding model {config.name} could not be downloaded: {reason}.") from None


def _candidates(config: EmbeddingConfig) -> tuple[str, ...]:
    return (config.file,) if config.file else _USUAL_FILES


def _first_on_hub(config: EmbeddingConfig) -> str:
    """Also the test for being offline: this gives up in seconds, where a download retries for a minute."""
    import huggingface_hub as hub
    from huggingface_hub.errors import EntryNotFoundError

    for name in _candidates(config):
        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(config.name, name), timeout=_PATIENCE_SECONDS)
        except EntryNotFoundError:
            continue
        return name
    raise EmbedderUnavailable(f"{config.name} has no ONNX file in the usual places. Set `file` under [embedding].")


def _snapshots(name: str) -> list[Path]:
    """Reads huggingface_hub's documented cache layout, since importing it would double the time of a search."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    hub = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    folder = Path(os.path.expandvars(hub or Path(os.environ.get("HF_HOME") or cache) / "hub")).expanduser()
    # The oldest comes first: the stored vectors were made with it.
    return sorted((folder / f"models--{name.replace('/', '--')}").glob("snapshots/*"), key=os.path.getmtime)


def _bar(label: str, report: Report) -> Any:
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float = 1) -> None:
            self.n += n
            report(Progress(label, round(self.n / 1e6), round((self.total or 0) / 1e6) or None))

    return Bar
