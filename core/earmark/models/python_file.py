"""A function or Model in the user's own Python file. This runs their code, so only they may name the file."""

import importlib.util
import sys
import zlib
from pathlib import Path

from earmark.base.errors import EarmarkError, listing
from earmark.models.model import Model
from earmark.models.source import Source


def open_python(path: Path, name: str) -> Source:
    path = path.resolve()
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))  # so that it can import its neighbours
    spec = importlib.util.spec_from_file_location(f"earmark_user_{zlib.crc32(bytes(path))}", path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        # Compiled from source: cached bytecode misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except SystemExit as error:
        raise EarmarkError(
            f"{path} exits when imported. Put its script part under `if __name__ == '__main__':`."
        ) from error
    except Exception as error:
        raise EarmarkError(f"Running {path} raised {type(error).__name__}: {error}") from error
    found = getattr(module, name, None)
    if not callable(found):
        names = listing(key for key, value in vars(module).items() if callable(value) and not key.startswith("_"))
        raise EarmarkError(f"{path} has no function or Model named {name!r}. It has {names}.")
    files = [path, *_neighbours_in_use(path)]
    if not isinstance(found, Model):
        return Source(found, {}, files)
    keys = ("sample_rate", "outputs", "classes", "max_samples", "pad", "batch_size")
    return Source(found.fn, {key: getattr(found, key) for key in keys}, files)


def _neighbours_in_use(path: Path) -> list[Path]:
    """The modules beside the file that it has imported."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return sorted(Path(file) for name, file in files.items() if file == str(path.parent / f"{name}.py") != str(path))
