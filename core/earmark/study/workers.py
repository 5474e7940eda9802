"""Spreading clips over this machine's cores, or over a Dask cluster."""

import io
import os
import signal
import threading
import time
import warnings
from collections.abc import Generator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky.process_executor import TerminatedWorkerError

from earmark.base.errors import EarmarkError
from earmark.study.worker import Order, Row, study_clip
from earmark.tasks.recording import Recording

Outcomes = Generator[tuple[str, list[Row] | str]]


def on_this_machine(order: Order, recordings: list[Recording], jobs: int | None) -> Outcomes:
    workers = min(jobs or cpu_count(), max(len(recordings), 1))
    pool = Parallel(
        workers,
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,
        idle_worker_timeout=10,
        initializer=_serve_parent,
    )
    warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")  # that it dropped some, when a run ends early
    try:
        yield from pool(delayed(study_clip)(order, recording) for recording in recordings)
    except TerminatedWorkerError as error:
        raise EarmarkError(
            "A worker died, perhaps for lack of memory. Finished clips are kept: run again, with fewer --jobs."
        ) from error


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it: a worker would wait for ever to hand in its clip."""

    def exit_when_orphaned() -> None:
        while os.getppid() == started_by:
            time.sleep(1)
        os._exit(1)

    started_by = os.getppid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_when_orphaned, daemon=True).start()


def on_cluster(order: Order, recordings: list[Recording], scheduler: str) -> Outcomes:
    """Audio travels with each clip, so workers need only Earmark and the model."""
    try:
        import distributed
    except ImportError as error:
        raise EarmarkError("A cluster needs the `cluster` extra: in the checkout, pip install '.[cluster]'") from error
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EarmarkError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        waiting, names, running = iter(recordings), dict[object, str](), distributed.as_completed(loop=client.loop)
        while True:
            room = 2 * max(sum(client.nthreads().values()), 1) - len(names)
            for recording in islice(waiting, max(room, 0)):
                future = client.submit(study_clip, order, _portable(recording), pure=False)
                names[future.key] = recording.name
                running.add(future)
            if (future := next(running, None)) is None:
                return
            name = names.pop(future.key)
            try:
                yield future.result()
            except Exception as error:  # the cluster's own: a lost scheduler, or a clip that kills each worker
                yield name, f"The cluster could not finish this clip: {error!r}"


def _portable(recording: Recording) -> Recording:
    return replace(recording, source=io.BytesIO(Path(str(recording.source)).read_bytes()))
