"""A scan of one recording that can be stopped, shared and kept on disk, as the app needs it."""

import threading
import time
from pathlib import Path

from earmark.base import disk_cache
from earmark.base.names import printable
from earmark.models.fingerprint import identity
from earmark.models.model import Model
from earmark.reading.track import AudioFile, file_name
from earmark.scanning.found import Scan
from earmark.scanning.sliding import Progress, empty_scan, slide

WORTH_KEEPING_SECONDS, WAIT_SECONDS = 5.0, 0.2


class ResumableScan:
    def __init__(
        self, model: Model, source: AudioFile, channel: int | str | None, start: float, end: float | None
    ) -> None:
        self.found = empty_scan(model, {printable(Path(file_name(source)).name): source}, channel=channel)
        self.start, self.end = start, end
        self._running, self._reached = threading.Lock(), (0, 1)
        self._key: tuple[object, ...] | None = None  # only for a file: an upload leaves nothing on disk
        if isinstance(source, Path):
            status = source.stat()
            self._key = (identity(model), str(source), status.st_size, status.st_mtime_ns, channel, start, end)
            self.found.scores.take(disk_cache.recall(*self._key) or {})

    def finish(self, progress: Progress) -> Scan:
        """Go on from the last window. While another thread is at it, follow its progress."""
        while not self._running.acquire(timeout=WAIT_SECONDS):
            progress(*self._reached)
        began = time.monotonic()
        try:
            if not self.found.complete:
                self._go_on(progress)
        finally:
            if self._key and time.monotonic() - began > WORTH_KEEPING_SECONDS:
                disk_cache.store(self.found.scores.arrays(), *self._key)
            self._running.release()
        return self.found

    def _go_on(self, progress: Progress) -> None:
        resumed = float(self.found.starts[-1]) if len(self.found.scores) else self.start

        def watch(done: int, total: int) -> None:
            before = round(resumed - self.start)
            self._reached = (before + done, before + total)
            progress(*self._reached)
            while self.found.model.is_being_explained:  # or each of its small calls would wait for a whole batch
                time.sleep(WAIT_SECONDS)
                progress(*self._reached)

        slide(self.found, watch, resumed, self.end)
