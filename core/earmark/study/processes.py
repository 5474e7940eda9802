"""Running a study's jobs on this machine's cores."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

import psutil
from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from earmark.study.jobs import ClipJob, Outcome, RunSettings, run_job

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
KILLED = "Its worker process died, perhaps for lack of memory. If so, run again with fewer jobs."


def on_this_machine(settings: RunSettings, jobs: Sequence[ClipJob], processes: int | None) -> Generator[Outcome]:
    """Each worker has a pool of its own, so that a death names its clip and leaves the other workers be."""
    if multiprocessing.current_process().daemon:  # such as a worker of the caller's pool, which may have no children
        yield from (run_job(settings, job) for job in jobs)
        return
    count = min(processes or cpu_count(), len(jobs))
    waiting, running = iter(jobs), dict[Future, tuple[ProcessPoolExecutor, ClipJob]]()
    workers: list[ProcessPoolExecutor] = []

    def start_next(worker: ProcessPoolExecutor | None) -> None:
        job = next(waiting, None)
        if job is None:
            return
        if worker is None:
            worker = _new_worker(threads=max(cpu_count() // count, 1))
            workers.append(worker)
        running[worker.submit(run_job, settings, job)] = worker, job

    try:
        for _ in range(count):
            start_next(None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, job = running.pop(future)
                died = isinstance(future.exception(), BrokenProcessPool)
                start_next(None if died else worker)
                yield job.failed(KILLED) if died else future.result()
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=True)


def _new_worker(threads: int) -> ProcessPoolExecutor:
    environment = {name: os.environ.get(name, str(threads)) for name in THREAD_VARIABLES}
    return ProcessPoolExecutor(1, initializer=_serve_parent, initargs=(os.getpid(),), env=environment)


def _serve_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it: a worker would wait for ever to hand in its clip."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """Watches the process itself, since on Windows an orphan's `os.getppid()` never changes."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)
