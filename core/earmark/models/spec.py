"""A model's spec: its name, and what the model itself does not say."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import data_folder
from earmark.models.model import Model
from earmark.models.source import Source


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted((data_folder() / "models").glob("*.onnx"), key=lambda path: path.stem)}


@dataclass(frozen=True)
class ModelSpec:
    name: str
    outputs: str | None = None
    sample_rate: int | None = None
    classes: tuple[str, ...] | None = None
    word: str | None = None

    def anchored(self, folder: Path) -> "ModelSpec":
        """With any path in the name taken from `folder`."""
        if self.name.startswith("hf:"):
            local = folder / Path(self.name[3:]).expanduser()
            return replace(self, name=f"hf:{local.resolve()}") if local.is_dir() else self
        if self.name in bundled_models():
            return self
        return replace(self, name=str((folder / Path(self.name).expanduser()).resolve()))

    def load(self) -> Model:
        source = self._open()
        given = {key: value for key, value in asdict(self).items() if key not in ("name", "word") and value is not None}
        stated_rate = source.about.get("sample_rate")
        if stated_rate and given.get("sample_rate", stated_rate) != stated_rate:
            raise EarmarkError(f"{self.name} says that it takes {stated_rate} Hz, not {self.sample_rate} Hz.")
        model = Model(source.fn, **(source.about | given))
        digest = hashlib.sha256(repr((model.sample_rate, model.outputs, model.classes, model.max_samples)).encode())
        digest.update(b"" if source.files else self.name.encode())
        for path in source.files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        model.digest = digest.hexdigest()
        return model

    def _open(self) -> Source:
        if self.name.startswith("hf:"):
            from earmark.models.hugging_face import open_hugging_face

            return open_hugging_face(self.name[3:], self.word)
        if self.word:
            raise EarmarkError("`word` is for speech recognisers, named as hf:ID.")
        file, _, function = self.name.rpartition(":")
        if file.lower().endswith(".py"):
            from earmark.models.python_file import open_python

            return open_python(_existing(Path(file)), function)
        path = bundled_models().get(self.name, Path(self.name))
        if path.suffix.lower() != ".onnx":
            raise EarmarkError(
                f"Unknown model {self.name!r}. Give a bundled name ({listing(bundled_models())}), "
                "FILE.onnx, FILE.py:NAME or hf:ID."
            )
        from earmark.models.onnx_file import open_onnx

        return open_onnx(_existing(path))


def load_model(
    spec: str | Path,
    *,
    outputs: str | None = None,
    sample_rate: int | None = None,
    classes: Sequence[str] | None = None,
    word: str | None = None,
) -> Model:
    """Load a bundled name, "m.onnx", "m.py:name" or "hf:ID". The keywords supply what the model does not say.

    `word` turns a CTC speech recogniser into a detector of that word.
    """
    return ModelSpec(str(spec), outputs, sample_rate, None if classes is None else tuple(classes), word).load()


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise EarmarkError(f"The model file {path} does not exist.")
    return path
