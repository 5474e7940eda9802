"""A clip before and after a change, with the model's stored answers for both."""

from dataclasses import dataclass, replace

import numpy as np

from earmark.auditing.changes import Change
from earmark.auditing.report import Audit
from earmark.auditing.sample import audio_digest
from earmark.auditing.stored import Answer
from earmark.auditing.suspects import Judgement
from earmark.base.errors import EarmarkError
from earmark.reading.clip import Clip
from earmark.reading.tiling import TIME
from earmark.tasks.task import Task


@dataclass(frozen=True)
class Example:
    clip: str
    target: int
    change: Change
    title: str  # of the changed version
    after: Answer


def suspect_examples(judgement: Judgement) -> list[Example]:
    """A clip of the class without the cue, and another clip with it. Those whose answer turns come first."""
    trial, examples = judgement.trial, []
    sides = (
        (trial.take_out, "With the cue taken out", trial.without, judgement.lost),
        (trial.put_in, "With the cue put in", trial.added, judgement.gained),
    )
    for change, title, answers, turned in sides:
        examples += [Example(name, trial.target, change, title, answers[name]) for name in [*turned, *answers][:1]]
    return examples


def effect_examples(audit: Audit, target: int, column: int) -> list[Example]:
    """The class's clips with one of the usual changes, the most typical first."""
    moves, change = audit.moves(target).iloc[:, column].dropna(), audit.file.changes[column]
    names = (moves - moves.median()).abs().sort_values(kind="stable").index
    answers = {name: audit.clips[name].changed[column] for name in names}
    title = change.title[0].upper() + change.title[1:]
    return [Example(name, target, change, title, answer) for name, answer in answers.items() if answer]


def before_and_after(audit: Audit, task: Task, example: Example) -> tuple[Clip, Clip]:
    file, stored = audit.file, audit.clips[example.clip]
    recording = task.recording(example.clip, TIME)
    if stored.window:
        recording = replace(recording, start=stored.window[0], end=stored.window[1])
    if audio_digest(recording) != file.digests[example.clip] and not task.file.source:
        raise EarmarkError(f"{example.clip} has changed since it was audited, so it is not played.")
    audio = np.asarray(recording.audio(file.sample_rate))[: file.max_samples]
    changed = example.change(audio, file.sample_rate)[: file.max_samples]
    return Clip(audio, file.sample_rate, len(audio)), Clip(changed, file.sample_rate, len(changed))
