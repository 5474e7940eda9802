"""What a scan has found."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from earmark.base.arrays import Floats, sigmoid
from earmark.base.errors import EarmarkError
from earmark.models.model import Model, class_index
from earmark.reading.events import Event
from earmark.reading.track import AudioFile
from earmark.reading.waveform import LoadedAudio
from earmark.scanning.scores import Table, WindowScores

THRESHOLD = 0.5
Source = AudioFile | LoadedAudio


@dataclass(eq=False)
class Scan:
    """A model's scores for each window of one or more recordings, as `scan` returns them.

    Attributes
    ----------
    model : Model
        The model that was slid.
    sources : dict
        The recordings, by their names.
    window, hop : float
        The windows' length, and the step from one to the next, in seconds.
    channel : int, str or None
        The channel that was taken.
    complete : bool
        False if the scan was interrupted.
    failed : dict
        For each recording of a folder that could not be read to its end, the reason.
    notes : list of str
        What a reader must know, such as where sound was damaged.

    Examples
    --------
    >>> found = earmark.scan(model, "data/clips/drums/drums-001.flac", window=1)
    >>> found.starts[:3], found.probabilities("1 kick").shape
    (array([0. , 0.5, 1. ]), (9,))
    """

    model: Model = field(repr=False)
    sources: dict[str, Source] = field(repr=False)
    window: float
    hop: float
    channel: int | str | None = None
    complete: bool = False
    failed: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    scores: WindowScores = field(default_factory=WindowScores, init=False, repr=False)

    @property
    def classes(self) -> tuple[str, ...]:
        """The model's class names."""
        return self.model.classes or tuple(map(str, range(len(self.scores.best))))

    @property
    def starts(self) -> Floats:
        """Each window's start in its recording, in seconds."""
        return self.scores.table().starts

    def probabilities(self, target: int | str) -> Floats:
        """Give one class's probability in each window.

        Parameters
        ----------
        target : int or str
            The class, by index or name.

        Returns
        -------
        ndarray, shape (windows,)
            NaN where it was too low to be kept, as most are in a long scan with many classes.
        """
        table = self.scores.table()
        own, values = table.classes == class_index(self.classes, target), np.full(len(table.starts), np.nan)
        values[table.windows[own]] = sigmoid(table.log_odds[own].astype(float))
        return values

    def best(self, target: int | str | None = None) -> Event:
        """Find the window in which a class scores highest.

        Parameters
        ----------
        target : int or str, optional
            By default, the class with the highest score anywhere.

        Returns
        -------
        Event
        """
        if not len(self.scores):
            raise EarmarkError(" ".join(["No window has a score.", *self.notes]))
        index = int(self.scores.best.argmax()) if target is None else class_index(self.classes, target)
        window, log_odds = self.scores.best_windows[index], self.scores.best[index]
        return self._events(self.scores.table(), [(window, index, log_odds)])[0]

    def detections(self, threshold: float = THRESHOLD, *, targets: Sequence[int | str] | None = None) -> list[Event]:
        """List the windows in which the model hears a class. Of overlapping ones for one class, the surest stands.

        Parameters
        ----------
        threshold : float
            The least probability.
        targets : sequence of int or str, optional
            Only these classes.

        Returns
        -------
        list of Event
            The surest first. Each has the class as its ``label``, a ``confidence``, and its ``recording``'s name.
        """
        check_threshold(threshold)
        dropped = float(sigmoid(np.array(self.scores.highest_dropped)))
        if threshold <= dropped:
            raise EarmarkError(f"So long a scan keeps only probabilities above {dropped:.2g}. Raise the threshold.")
        table = self.scores.table()
        wanted = sigmoid(table.log_odds.astype(float)) >= threshold
        if targets is not None:
            wanted &= np.isin(table.classes, [class_index(self.classes, target) for target in targets])
        places = np.flatnonzero(wanted)
        places = places[np.argsort(-table.log_odds[places], kind="stable")]
        scored = zip(*(column[places].tolist() for column in table[3:]), strict=True)
        return self._events(table, _apart(table, list(scored)))

    def _events(self, table: Table, scored: list[tuple[int, int, float]]) -> list[Event]:
        names, classes = list(self.sources), self.classes
        return [
            Event(
                float(table.starts[window]),
                float(table.ends[window]),
                classes[index],
                confidence=float(sigmoid(np.array(log_odds))),
                recording=names[table.recordings[window]],
            )
            for window, index, log_odds in scored
        ]


def check_threshold(threshold: float) -> None:
    if not 0 < threshold <= 1:
        raise EarmarkError(f"The threshold is a probability above 0 and up to 1, such as 0.5, not {threshold:g}.")


def _apart(table: Table, scored: list[tuple[int, int, float]]) -> list[tuple[int, int, float]]:
    """Without the (window, class, score) entries that overlap an earlier one of their class."""
    shift = table.recordings * (table.ends.max(initial=0) + 1)  # puts the recordings on one clock
    starts, ends = table.starts + shift, table.ends + shift
    firsts, lasts = np.searchsorted(ends, starts + 1e-5).tolist(), np.searchsorted(starts, ends - 1e-5).tolist()
    kept, taken = [], set()
    for window, index, log_odds in scored:
        if not any((other, index) in taken for other in range(firsts[window], lasts[window])):
            taken.add((window, index))
            kept.append((window, index, log_odds))
    return kept
