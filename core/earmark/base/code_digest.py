"""A digest of a user's function, which changes when its code does.

It covers the function and all that it refers to outside of installed libraries: helpers, constants, the values that it
closes over, and modules beside it. It does not cover comments, or files that the code reads when it runs.
"""

import functools
import hashlib
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from earmark.base.arrays import as_array

DEEPEST = 40
LIBRARIES = [Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1]]


def code_digest(*things: object) -> str:
    digest = hashlib.sha256()
    for piece in _pieces(things, {}, 0):
        digest.update(piece if isinstance(piece, bytes) else repr(piece).encode(errors="replace"))
    return digest.hexdigest()[:16]


def is_library_file(file: str | None) -> bool:
    """Whether it is part of Python, of Earmark or of an installed package."""
    if file is None:
        return True
    path = Path(file)
    return bool({"site-packages", "dist-packages"} & set(path.parts)) or any(map(path.is_relative_to, LIBRARIES))


def _pieces(thing: Any, seen: dict[int, object], depth: int) -> Iterator[object]:
    if thing is None or isinstance(thing, str | bytes | int | float | complex | np.generic | Path | slice | range):
        yield thing
    elif id(thing) not in seen and depth < DEEPEST:
        seen[id(thing)] = thing  # held, so that no later object gets its id
        yield type(thing).__name__
        for part in _parts(thing):
            yield from _pieces(part, seen, depth + 1)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, np.ndarray) or any(kind.__name__ == "Tensor" for kind in type(thing).__mro__):
        array = as_array(thing)
        return [array.tolist() if array.dtype == object else array.tobytes()]
    if isinstance(thing, Mapping):
        return list(thing.items())
    if isinstance(thing, list | tuple):
        return list(thing)
    if isinstance(thing, set | frozenset):
        return sorted(map(repr, thing))
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names]
    if isinstance(thing, FunctionType):
        return _function_parts(thing)
    if isinstance(thing, MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, ModuleType):
        file = vars(thing).get("__file__")
        return [thing.__name__ if is_library_file(file) else _source(Path(str(file)))]
    if isinstance(thing, type):
        module = sys.modules.get(thing.__module__)
        in_library = module is not None and module.__name__ != "__main__" and _is_library(module)
        members = [member for name, member in vars(thing).items() if name not in ("__module__", "__firstlineno__")]
        return [thing.__qualname__] if in_library else [*members, *thing.__bases__]
    return [type(thing), getattr(thing, "__name__", None), getattr(thing, "__func__", None), _attributes(thing)]


def _attributes(thing: object) -> object:
    """Loggers and the like lead to the whole program's state."""
    return (
        None
        if type(thing).__module__.partition(".")[0] in ("logging", "threading")
        else getattr(thing, "__dict__", None)
    )


def _is_library(module: ModuleType) -> bool:
    return is_library_file(vars(module).get("__file__"))


def _function_parts(function: FunctionType) -> list[Any]:
    code = function.__code__
    closed_over = [cell.cell_contents for cell in function.__closure__ or ()]  # a decorator holds the user's code there
    if is_library_file(code.co_filename):
        return [function.__qualname__, closed_over]
    names = sorted(_names_in(code))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    folder = Path(code.co_filename).parent
    imported_late = [folder / f"{name.replace('.', '/')}.py" for name in names if name not in function.__globals__]
    sources = [_source(path) for path in imported_late if str(path) != code.co_filename and path.is_file()]
    return [code, function.__defaults__, function.__kwdefaults__, closed_over, used, sources]


def _names_in(code: CodeType) -> set[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*map(_names_in, inner))


def _source(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
