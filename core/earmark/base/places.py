"""Where in a user's code something went wrong, for messages. Studies store these, so files go by bare names."""

import inspect
import traceback
from pathlib import Path

from earmark.base.code_digest import is_library_file


def described(error: BaseException) -> str:
    """Such as "KeyError (mine.py, line 7): 'x'"."""
    return f"{type(error).__name__}{where_raised(error)}: {error}"


def where_raised(error: BaseException) -> str:
    """The user's last line before the error, which a library may have raised; empty if there is none."""
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [(file, line) for file, line in lines if not is_library_file(file)]
    return _place(*own[-1]) if own else ""


def where_defined(function: object) -> str:
    """Empty for a callable that is no plain function."""
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)  # type: ignore[arg-type]
    return _place(code.co_filename, code.co_firstlineno) if code else ""


def _place(file: str, line: int) -> str:
    return f" ({Path(file).name}, line {line})"
