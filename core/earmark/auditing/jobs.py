"""What a worker does with one clip of an audit."""

import contextlib
from dataclasses import asdict, dataclass

import numpy as np

from earmark.auditing.changes import Change
from earmark.auditing.measures import measure
from earmark.auditing.stored import Answer
from earmark.base.arrays import Floats, Waveform
from earmark.base.errors import EarmarkError
from earmark.explaining.queries import Queries, usual_batch_size
from earmark.models.model import Model
from earmark.study.jobs import ClipJob, Outcome, RunSettings

DECIMALS = 3


@dataclass(frozen=True)
class AnswerJob(ClipJob):
    """The model's answer for the clip as it is, and the clip's measures."""

    asked: tuple[int, ...]  # classes

    def run(self, model: Model, settings: RunSettings) -> Outcome:
        clip = self.recording.clip(model)
        row = {
            "answer": _answer(Queries(model, clip).unmasked, self.asked).model_dump(),
            "picks_one_class": model.picks_one_class,
            "measures": asdict(measure(clip.audio, clip.sample_rate)),
        }
        return Outcome(self.recording.name, [row])


@dataclass(frozen=True)
class ChangesJob(ClipJob):
    asked: tuple[int, ...]
    changes: tuple[Change, ...]

    def run(self, model: Model, settings: RunSettings) -> Outcome:
        clip = self.recording.clip(model)
        size, answers = model.batch_size or usual_batch_size(clip), []
        for first in range(0, len(self.changes), size):
            versions = [change(clip.audio, clip.sample_rate) for change in self.changes[first : first + size]]
            answers += _scores(model, [version[: model.max_samples] for version in versions])
        rows = [{} if scores is None else _answer(scores, self.asked).model_dump() for scores in answers]
        return Outcome(self.recording.name, rows)


def _scores(model: Model, versions: list[Waveform]) -> list[Floats | None]:
    """None for a version that the model refuses, as one that takes a single length does."""
    scores: list[Floats | None] = [None] * len(versions)
    for length in set(map(len, versions)):
        places = [place for place, version in enumerate(versions) if len(version) == length]
        for group in (places, *([place] for place in places)):
            with contextlib.suppress(EarmarkError):
                if scores[group[0]] is None:
                    for place, row in zip(group, model(np.stack([versions[place] for place in group])), strict=True):
                        scores[place] = row
    return scores


def _answer(log_odds: Floats, asked: tuple[int, ...]) -> Answer:
    leading = int(log_odds.argmax())
    return Answer(leading=leading, log_odds={index: round(log_odds[index], DECIMALS) for index in (leading, *asked)})
