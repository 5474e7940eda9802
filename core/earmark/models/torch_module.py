"""Running a PyTorch module as it is: on its own device, at its own precision, in batches that fit the memory."""

import contextlib
import inspect
import itertools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


def module_behind(fn: Callable[..., Any]) -> Any:
    """The PyTorch module that `fn` is, or stands for; otherwise None. This never imports PyTorch."""
    torch = sys.modules.get("torch")
    if torch is None:
        return None
    found = inspect.unwrap(fn, stop=lambda wrapper: inspect.isfunction(wrapper) or isinstance(wrapper, torch.nn.Module))
    return found if isinstance(found, torch.nn.Module) else None


def placement(module: Any) -> dict[str, Any]:
    """The `device` and `dtype` of its first floating-point weights."""
    import torch

    weights = (each for each in itertools.chain(module.parameters(), module.buffers()) if each.is_floating_point())
    first = next(weights, torch.empty(0))
    return {"device": first.device, "dtype": first.dtype}


def run_module(fn: Callable[..., Any], module: Any, batch: Any) -> Any:
    import torch

    with torch.no_grad(), _evaluating(module):
        return fn(torch.as_tensor(batch, **placement(module)))


def padded(batch: Any, samples: int) -> Any:
    """An array or tensor of clips, with that much silence after each."""
    if isinstance(batch, np.ndarray):
        return np.pad(batch, ((0, 0), (0, samples)))
    return sys.modules["torch"].nn.functional.pad(batch, (0, samples))


def is_out_of_memory(error: BaseException) -> bool:
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(error, RuntimeError):
        return False
    return isinstance(error, torch.OutOfMemoryError) or "MPS backend out of memory" in str(error)


@contextlib.contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    """In training mode, our masked copies would be dropped out, and would change the module's batch statistics."""
    training = [part for part in module.modules() if getattr(part, "training", False)]
    for part in training:
        part.training = False
    try:
        yield
    finally:
        for part in training:
            part.training = True
