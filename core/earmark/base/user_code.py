"""Running a user's Python file. This runs their code, so only they may name the file.

Python keeps one module for each name, but two models may each have a `net.py` beside them. So the modules that a file
imports from its own folder are in `sys.modules` only while its code runs.
"""

import importlib
import pkgutil
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from earmark.base.errors import EarmarkError, listing
from earmark.base.places import described

# Hold this around a call that must not see another file's modules even for a moment.
switching = threading.RLock()


class UserFile:
    _running: ClassVar[list[UserFile]] = []  # the last one's modules are in place

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.module = ModuleType(f"earmark_user_{zlib.crc32(bytes(self.path))}")
        self.module.__file__ = str(self.path)
        self._folders = [str(self.path.parent)]  # and any that its code adds to sys.path
        self._modules = {self.module.__name__: self.module}
        importlib.invalidate_caches()
        self._neighbours = {found.name for found in pkgutil.iter_modules(self._folders)}
        self._run()

    def _run(self) -> None:
        try:
            with switching, self.active():
                # Compiled from source: cached bytecode misses an edit made within the same second.
                exec(compile(self.path.read_bytes(), self.path, "exec"), vars(self.module))
        except SystemExit as error:
            raise EarmarkError(
                f"{self.path} exits when imported. Put its script part under `if __name__ == '__main__':`."
            ) from error
        except Exception as error:
            raise EarmarkError(f"Running {self.path} raised {described(error)}") from error

    def find(self, name: str, kinds: str) -> Any:
        """What the file defines under `name`. `kinds` says what that should be, for the message."""
        found = getattr(self.module, name, None)
        if not callable(found):
            names = [key for key, value in vars(self.module).items() if callable(value) and not key.startswith("_")]
            raise EarmarkError(f"{self.path} has no {kinds} named {name!r}. It has {listing(names)}.")
        return found

    def files(self) -> list[Path]:
        """The file, and then the modules beside it that it has imported."""
        shared = [sys.modules[name] for name in self._neighbours if name in sys.modules and name != "earmark"]
        places = {_place(module) for module in [*self._modules.values(), *shared]}
        beside = {place for place in places if place and place.is_relative_to(self.path.parent) and place.is_file()}
        return [self.path, *sorted(beside - {self.path})]

    @contextmanager
    def active(self) -> Iterator[None]:
        running = UserFile._running
        with switching:
            if running:
                running[-1]._withdraw()
            running.append(self)
            self._install()
        try:
            yield
        finally:
            with switching:
                running[-1]._withdraw()
                del running[max(index for index, file in enumerate(running) if file is self)]
                if running:
                    running[-1]._install()

    def _install(self) -> None:
        clashing = {name for name in self._neighbours if name in sys.modules and self._is_namesake(name)}
        clashing |= {name for name in self._modules if name in sys.modules and "." not in name}
        hidden = [name for name in list(sys.modules) if name.partition(".")[0] in clashing] if clashing else []
        self._hidden = {name: sys.modules.pop(name) for name in hidden}
        self._others, self._other_folders = set(sys.modules), list(sys.path)
        sys.modules.update(self._modules)
        sys.path[:0] = self._folders

    def _withdraw(self) -> None:
        added = [folder for folder in sys.path if folder not in self._other_folders]
        self._folders = list(dict.fromkeys([*added, *self._folders]))
        sys.path[:] = self._other_folders
        new = sys.modules.keys() - self._others
        own = {name for name in new if "." not in name and (name in self._modules or self._is_own(name))}
        self._modules = {name: sys.modules.pop(name) for name in new if name.partition(".")[0] in own}
        sys.modules.update(self._hidden)

    def _is_own(self, name: str) -> bool:
        """Whether it was found in one of this file's folders. Compiled modules cannot be imported twice."""
        place = _place(sys.modules[name])
        if place is None or place.suffix not in ("", ".py") or "site-packages" in place.parts:
            return False
        folder = place.parent.parent if place.name == "__init__.py" else place.parent
        return any(folder == Path(own).resolve() for own in self._folders)

    def _is_namesake(self, name: str) -> bool:
        """Whether the program that runs Earmark has its own module by this name. Libraries are never hidden."""
        place = _place(sys.modules[name])
        if place is None or name in ("earmark", "__main__") or name in sys.stdlib_module_names:
            return False
        folder = place.parent.parent if place.name == "__init__.py" else place.parent
        return folder != self.path.parent and not {"site-packages", "dist-packages"} & set(place.parts)


def _place(module: object) -> Path | None:
    """A module's file, or the folder of a package that has none."""
    attributes = getattr(module, "__dict__", {})  # some libraries' lazy modules import on any other access
    place = attributes.get("__file__") or next(iter(attributes.get("__path__") or []), None)
    return Path(place).resolve() if isinstance(place, str) else None


def python_target(spec: str) -> tuple[Path, str] | None:
    """The file and the name in "FILE.py:NAME"; None for any other kind of spec."""
    file, _, name = spec.rpartition(":")
    return (Path(file), name) if file.lower().endswith(".py") else None
