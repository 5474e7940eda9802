"""A model's spec: its name, and what the model itself does not say."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from earmark.base.errors import EarmarkError, listing, missing_extra
from earmark.base.folders import data_folder
from earmark.base.user_code import python_target
from earmark.models.model import Model
from earmark.models.opened import OpenedModel
from earmark.reading.class_names import read_class_names


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted((data_folder() / "models").glob("*.onnx"), key=lambda path: path.stem)}


@dataclass(frozen=True)
class ModelSpec:
    name: str
    outputs: str | None = None
    sample_rate: int | None = None
    classes: tuple[str, ...] | str | None = None  # or the path of a file of them
    word: str | None = None
    pool: str | None = None
    output_name: str | None = None

    def anchored(self, folder: Path) -> ModelSpec:
        """With any paths taken from `folder`."""
        if isinstance(self.classes, str):
            return replace(
                self._with_name_in(folder), classes=str((folder / Path(self.classes).expanduser()).resolve())
            )
        return self._with_name_in(folder)

    def _with_name_in(self, folder: Path) -> ModelSpec:
        if self.name.startswith("hf:"):
            local = folder / Path(self.name[3:]).expanduser()
            return replace(self, name=f"hf:{local.resolve()}") if local.is_dir() else self
        if self.name in bundled_models():
            return self
        return replace(self, name=str((folder / Path(self.name).expanduser()).resolve()))

    def version(self) -> tuple[object, ...]:
        """Changes when the file that it names does."""
        target = python_target(self.name)
        path = target[0] if target else Path(self.name)
        return self, path.is_file() and (path.stat().st_mtime_ns, path.stat().st_size)

    def load(self) -> Model:
        if isinstance(self.classes, str):
            return replace(self, classes=read_class_names(Path(self.classes))).load()
        opened, keywords = self._open(self.classes), ["outputs", "sample_rate", "classes", "pool"]
        if python_target(self.name):
            keywords.append("output_name")  # a graph computes only the output that it is asked for
        given = {key: getattr(self, key) for key in keywords if getattr(self, key) is not None}
        stated_rate = opened.stated.get("sample_rate")
        if stated_rate and given.get("sample_rate", stated_rate) != stated_rate:
            raise EarmarkError(f"{self.name} says that it takes {stated_rate} Hz, not {self.sample_rate} Hz.")
        model = Model(opened.fn, **(opened.stated | given))
        model.digest = self._digest(model, opened.files)
        return model

    def _digest(self, model: Model, files: list[Path]) -> str:
        digest = hashlib.sha256(repr((model.sample_rate, model.outputs, model.classes, model.window_samples)).encode())
        for choice in (model.pool, self.output_name, None if files else self.name):
            digest.update((choice or "").encode())
        for path in files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def _open(self, classes: tuple[str, ...] | None) -> OpenedModel:
        """Each kind's libraries load only when it is asked for."""
        if self.name.startswith("hf:"):
            try:
                from earmark.models.hub.loading import open_hugging_face
            except ImportError as error:
                raise missing_extra("A Hugging Face model", "hf") from error
            return open_hugging_face(self.name[3:], self.word, classes)
        if self.word:
            raise EarmarkError("`word` is for speech recognisers, named as hf:ID.")
        target = python_target(self.name)
        if target:
            from earmark.models.python_file import open_python

            return open_python(_existing(target[0]), target[1])
        path = bundled_models().get(self.name, Path(self.name))
        if path.suffix.lower() == ".tflite":
            from earmark.models.tflite_file import open_tflite

            return open_tflite(_existing(path), self.output_name, len(classes) if classes else None)
        if path.suffix.lower() != ".onnx":
            raise EarmarkError(
                f"Unknown model {self.name!r}. Give a bundled name ({listing(bundled_models())}), "
                "FILE.onnx, FILE.tflite, FILE.py:NAME or hf:ID."
            )
        from earmark.models.onnx_file import open_onnx

        return open_onnx(_existing(path), self.output_name)


def load_model(
    spec: str | Path | Callable[..., Any],
    *,
    outputs: str | None = None,
    sample_rate: int | None = None,
    classes: Sequence[str] | str | Path | None = None,
    word: str | None = None,
    pool: str | None = None,
    output_name: str | None = None,
) -> Model:
    """Load a classifier. The keywords supply what the model does not say itself.

    Parameters
    ----------
    spec : str, Path or torch.nn.Module
        A bundled name such as "drums"; an ONNX or TFLite file that takes waveforms; "FILE.py:NAME" for a function,
        PyTorch module or `Model` in a Python file, which is run; "hf:ID" or "hf:FOLDER" for a Hugging Face model; or a
        PyTorch module itself.
    outputs : {"logits", "log-odds", "probabilities"}, optional
        What the model returns; see `Model`.
    sample_rate : int, optional
        The rate that it expects, in Hz.
    classes : sequence of str, or str or Path, optional
        The names of its columns, or a text or CSV file of them. For CLAP, the texts to choose among.
    word : str, optional
        Turns Whisper or a CTC speech recogniser into a detector of this word. The latter also takes several, with
        commas between, as its classes.
    pool : {"mean", "max"}, optional
        How to make one score for the clip, from those of its frames; or from those of its windows, for a model that
        hears a fixed length. Such a model then takes a clip of any length.
    output_name : str, optional
        For a model with several outputs: the one that holds the scores.

    Returns
    -------
    Model

    Examples
    --------
    >>> model = earmark.load_model("drums")
    >>> model.sample_rate, model.classes[:2]
    (16000, ('0 kicks', '1 kick'))
    """
    if isinstance(classes, str | Path):
        classes = read_class_names(Path(classes))
    if callable(spec):
        return Model(spec, sample_rate, outputs, classes=classes, pool=pool, output_name=output_name)
    names = None if classes is None else tuple(classes)
    return ModelSpec(str(spec), outputs, sample_rate, names, word, pool, output_name).load()


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise EarmarkError(f"The model file {path} does not exist.")
    return path
