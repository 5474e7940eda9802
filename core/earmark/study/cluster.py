"""Running a study's jobs on a Dask cluster. Each takes its excerpt along, so workers need no recordings."""

import contextlib
import logging
import time
from asyncio import CancelledError
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from earmark.base.errors import EarmarkError, missing_extra
from earmark.study.jobs import ClipJob, Outcome, RunSettings, run_job

CONNECT_SECONDS, POLL_SECONDS, COUNT_SECONDS = 10, 0.02, 1.0
WORKERLESS_SECONDS = 60
log = logging.getLogger("earmark")


def on_cluster(settings: RunSettings, jobs: Sequence[ClipJob], scheduler: str, sample_rate: int) -> Generator[Outcome]:
    try:
        import distributed
    except ImportError as error:
        raise missing_extra("A cluster", "cluster") from error
    with _without_dasks_tracebacks():
        try:
            client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EarmarkError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
        with client:
            yield from _Cluster(client, scheduler, settings, sample_rate).outcomes(iter(jobs))


class _Cluster:
    def __init__(self, client: Any, address: str, settings: RunSettings, sample_rate: int) -> None:
        self.client, self.address, self.settings, self.sample_rate = client, address, settings, sample_rate
        self.running: dict[Any, ClipJob] = {}
        self.threads, self.counted_at = 0, -COUNT_SECONDS
        self.workerless_since: float | None = None

    def outcomes(self, waiting: Iterator[ClipJob]) -> Iterator[Outcome]:
        while True:
            self._count_threads()
            taken = list(islice(waiting, max(2 * max(self.threads, 1) - len(self.running), 0)))
            for job in taken:
                yield from self._submit(job)
            if not taken and not self.running:
                return
            finished = [future for future in self.running if future.done()]
            for future in finished:
                yield self._outcome(future, self.running.pop(future))
            if not finished:
                time.sleep(POLL_SECONDS)

    def _submit(self, job: ClipJob) -> Iterator[Outcome]:
        """Yields an outcome only if the job's audio cannot be read."""
        try:
            portable = replace(job.recording, decoded=job.recording.audio(self.sample_rate))
        except EarmarkError as error:
            yield Outcome(job.recording.name, reason=str(error))
            return
        with self._connection():
            self.running[self.client.submit(run_job, self.settings, replace(job, recording=portable), pure=False)] = job

    def _outcome(self, future: Any, job: ClipJob) -> Outcome:
        with self._connection():
            error = future.exception()
            if error is None:
                return future.result()
        return job.failed(f"The cluster could not finish this clip: {' '.join(str(error).split()) or repr(error)}")

    def _count_threads(self) -> None:
        now = time.monotonic()
        if now - self.counted_at < COUNT_SECONDS:
            return
        with self._connection():
            self.threads, self.counted_at = sum(self.client.nthreads().values()), now
        if self.threads:
            self.workerless_since = None
        elif self.workerless_since is None:
            self.workerless_since = now
            log.warning("The scheduler at %s has no workers. Waiting up to %d s.", self.address, WORKERLESS_SECONDS)
        elif now - self.workerless_since > WORKERLESS_SECONDS:
            raise EarmarkError(
                f"The Dask scheduler at {self.address} has no workers. Start some, and run again to resume."
            )

    @contextlib.contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            if self.client.status != "running":
                raise ConnectionError(self.client.status)
            yield
        except (Exception, CancelledError) as error:  # Dask's errors share no base class
            raise EarmarkError(
                f"Lost the Dask scheduler at {self.address}. Finished clips are kept: run again to resume."
            ) from error


@contextlib.contextmanager
def _without_dasks_tracebacks() -> Iterator[None]:
    """It logs them when a connection breaks, which the run then reports in one line."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado.application")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
