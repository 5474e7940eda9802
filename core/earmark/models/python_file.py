"""A function or Model in the user's own Python file."""

from pathlib import Path
from typing import Any

from earmark.base.arrays import Waveform
from earmark.base.user_code import UserFile, switching
from earmark.models.model import LikeOriginal, Model
from earmark.models.opened import OpenedModel

STATED = ("sample_rate", "outputs", "classes", "pool", "output_name", "pad", "batch_size")


def open_python(path: Path, name: str) -> OpenedModel:
    file = UserFile(path)
    fn, stated = file.find(name, "function or Model"), {}
    if isinstance(fn, Model):
        stated = {key: getattr(fn, key) for key in STATED} | {"max_samples": fn.window_samples}
        fn = fn.fn

    def with_its_modules(batch: Waveform) -> Any:
        with switching, file.active():
            return fn(batch)

    return OpenedModel(LikeOriginal(with_its_modules, fn), stated, file.files())
