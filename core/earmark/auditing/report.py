"""A stored audit, as tables and sentences. It needs neither the model nor the audio."""

from collections import Counter
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.auditing.stored import FILE_NAME, Answer, ClipResult, read_audit
from earmark.auditing.suspects import Judgement, hears, judgements
from earmark.base.arrays import sigmoid
from earmark.base.errors import listing
from earmark.base.folders import audits_folder, data_folder
from earmark.base.names import short_name
from earmark.study.bootstrap import FEWEST_CLIPS, compare
from earmark.study.sentences import counted
from earmark.tasks.task import Task

FEWEST_IN_A_CLASS = 8  # with fewer on either side, even a perfect cue could be chance
MISSED, FOUND, FALSE_ALARM = "missed", "found", "false alarms"
CUES_TESTED = (
    "steady tones, a cut-off, the noise floor, the level, silence at either end, the length, an offset, and a short "
    "tonal sound that recurs"
)
SUSPECT_COLUMNS = ["class_name", "sentence", "cue", "in_class", "in_others", "lost", "gained", "strength"]


def explained_classes(clip: ClipResult) -> list[int]:
    """Its true classes; or, where those are unknown, the model's leading one."""
    return [clip.answer.leading] if clip.true is None else clip.true


def testable_classes(clips: list[ClipResult]) -> list[int]:
    """Those with enough clips of their own, and enough others, to search for suspects."""
    known = [clip.true for clip in clips if clip.true is not None]
    counts = Counter(index for true in known for index in true)
    return sorted(index for index, count in counts.items() if min(count, len(known) - count) >= FEWEST_IN_A_CLASS)


def bundled_audits() -> dict[str, Path]:
    return {
        path.parent.name: path.parent
        for path in sorted((data_folder() / "audits").glob(f"*/{FILE_NAME}"), key=lambda path: path.parent.name)
    }


def load_audit(audit: str | Path) -> Audit:
    """Open a stored audit.

    Parameters
    ----------
    audit : str or Path
        Its folder or, where no such folder holds one, the name of a bundled audit or of one started in the app.

    Returns
    -------
    Audit

    Examples
    --------
    >>> earmark.load_audit("hans").suspects["cue"].tolist(), earmark.load_audit("hans-twin").suspects.empty
    (['recurring sound'], True)
    """
    places = [Path(audit), audits_folder() / Path(audit).name, bundled_audits().get(str(audit), Path(audit))]
    named = places if isinstance(audit, str) and Path(audit).name == audit else places[:1]
    return Audit(next((place for place in named if (place / FILE_NAME).is_file()), places[0]))


class Audit:
    """What an audit found, as `audit` and `load_audit` return it.

    Parameters
    ----------
    folder : Path
        Where it is stored.
    task : Task, optional
        Its task, which an exported report takes its sound from.

    Attributes
    ----------
    verdict : str
        The findings in a few sentences; `notes` has what limits them.
    suspects : DataFrame
        The strongest first: ``class_name``, ``sentence``, ``cue``; the cue's shares ``in_class`` and ``in_others``; the
        share of recognised clips ``lost`` without it, and of other clips ``gained`` with it; and their ``strength``.
    accuracy : DataFrame
        For each class: its ``clips``, and how many are ``found`` and ``missed``; its ``false alarms`` and ``accuracy``.
    confusion : DataFrame
        True classes × the model's answers. Empty unless the model picks one class.
    effects : DataFrame
        For each class and change: the ``mean`` change of its log-odds, with the 95 % interval ``low`` to ``high``.
    failed : dict
        The reason, for each clip that failed.

    Examples
    --------
    >>> earmark.load_audit("hans").accuracy["clips"].to_dict()
    {'mostly snares': 30, 'mostly toms': 30}
    """

    def __init__(self, folder: Path, task: Task | None = None) -> None:
        self.folder, self.task, self.file = folder, task, read_audit(folder)
        self.failed, self.names = self.file.failed, self.file.classes
        self.clips = {clip.name: clip for clip in self.file.clips}
        self.known = [clip for clip in self.file.clips if clip.true is not None]

    def hears(self, answer: Answer, target: int) -> bool:
        """Whether the model gives that class."""
        return hears(answer, target, self.file.picks_one_class)

    @cached_property
    def judgements(self) -> list[Judgement]:
        """Of every cue that sets a class apart, whether or not the model follows it."""
        return judgements(self.file)

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """See the class's attributes."""
        rows = [
            (
                each.class_name,
                each.sentence,
                each.trial.cue,
                *each.shares,
                each.lost_share,
                each.gained_share,
                each.strength,
            )
            for each in self.judgements
            if each.is_suspect
        ]
        return pd.DataFrame(rows, columns=SUSPECT_COLUMNS)

    def cell(self, target: int, column: int | str) -> list[ClipResult]:
        """The clips of a class that got an answer (a class, FOUND or MISSED), or its FALSE_ALARM; the surest first."""
        own = [clip for clip in self.known if (target in (clip.true or [])) != (column == FALSE_ALARM)]
        if isinstance(column, int):
            return sorted(
                (c for c in own if c.answer.leading == column), key=lambda clip: -clip.answer.log_odds[column]
            )
        chosen = [clip for clip in own if self.hears(clip.answer, target) != (column == MISSED)]
        return sorted(chosen, key=lambda clip: clip.answer.log_odds[target], reverse=column != MISSED)

    @cached_property
    def true_classes(self) -> list[int]:
        """The indices of those that occur."""
        return sorted({index for clip in self.known for index in clip.true or []})

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """See the class's attributes."""
        columns = [FOUND, MISSED, FALSE_ALARM]
        counts = [[len(self.cell(target, column)) for column in columns] for target in self.true_classes]
        table = pd.DataFrame(counts, [self.names[target] for target in self.true_classes], columns, dtype=int)
        table.insert(0, "clips", table[FOUND] + table[MISSED])
        return table.assign(accuracy=table[FOUND] / table["clips"]).rename_axis("class")

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """See the class's attributes."""
        if not self.file.picks_one_class:
            return pd.DataFrame()
        pairs = Counter((target, clip.answer.leading) for clip in self.known for target in clip.true or [])
        said = list(dict.fromkeys([*self.true_classes, *sorted(leading for _, leading in pairs)]))
        counts = [[pairs[target, leading] for leading in said] for target in self.true_classes]
        rows, columns = ([self.names[index] for index in group] for group in (self.true_classes, said))
        return pd.DataFrame(counts, pd.Index(rows, name="class"), columns, dtype=int)

    def moves(self, target: int) -> pd.DataFrame:
        """The class's clips × the changes: how far its log-odds move. NaN where the model has no answer."""
        rows = {
            clip.name: [
                after.log_odds[target] - clip.answer.log_odds[target] if after else np.nan for after in clip.changed
            ]
            for clip in self.file.clips
            if clip.changed and target in explained_classes(clip)
        }
        return pd.DataFrame(
            list(rows.values()), list(rows), [change.title for change in self.file.changes], dtype=float
        )

    @cached_property
    def effects(self) -> pd.DataFrame:
        """See the class's attributes."""
        targets = sorted({index for clip in self.file.clips if clip.changed for index in explained_classes(clip)})
        tables = {self.names[target]: compare(self.moves(target)).summary for target in targets}
        if not tables:
            return pd.DataFrame(columns=["mean", "low", "high", "clips"])
        return pd.concat(tables, names=["class", "change"])[["mean", "low", "high", "clips"]]

    def index_of(self, name: str) -> int:
        """The index of the class with that name."""
        return next(index for index, known in self.names.items() if known == name)

    def answer_text(self, answer: Answer, target: int) -> str:
        """What the model says, and how likely it finds the target."""
        shown = dict.fromkeys([answer.leading, target] if self.file.picks_one_class else [target])
        return ", ".join(f"“{short_name(self.names[i])}” {sigmoid(np.array(answer.log_odds[i])):.0%}" for i in shown)

    @property
    def accuracy_sentence(self) -> str:
        """How the model does."""
        if not self.known:
            return "The clips have no true classes, so there is no accuracy. Each counts for the class that it gets."
        found, total, alarms = (int(self.accuracy[column].sum()) for column in (FOUND, "clips", FALSE_ALARM))
        if self.file.picks_one_class:
            return f"The model is right on {found} of {counted(total, 'clip')} ({found / total:.0%})."
        return (
            f"The model finds {found} of {counted(total, 'true label')}, and raises {counted(alarms, 'false alarm')}."
        )

    @property
    def suspects_sentence(self) -> str:
        """What the search for shortcuts came to. It never calls a model sound."""
        if not self.file.finished:
            return "The search for shortcuts has not finished."
        if not self.known:
            return "Without true classes, shortcuts cannot be sought."
        if len({tuple(clip.true or []) for clip in self.known}) == 1:
            return "All clips are of one class, so nothing can set it apart, and shortcuts cannot be sought."
        if not testable_classes(self.file.clips):
            return f"Shortcuts cannot be sought with fewer than {FEWEST_IN_A_CLASS} clips of a class and of others."
        found = [each for each in self.judgements if each.is_suspect]
        if not found:
            return f"No suspect was found among {CUES_TESTED}. Other shortcuts were not tested."
        more = f" There {'is' if len(found) == 2 else 'are'} {counted(len(found) - 1, 'more suspect')}." * (
            len(found) > 1
        )
        return f"But “{short_name(found[0].class_name)}” depends on {found[0].trial.phrase}.{more}"

    @property
    def verdict(self) -> str:
        """See the class's attributes."""
        return f"{self.accuracy_sentence} {self.suspects_sentence}"

    @property
    def notes(self) -> list[str]:
        """What a reader must know, in sentences."""
        file, testable = self.file, testable_classes(self.file.clips)
        taken, small = len(file.digests.keys() | file.failed.keys()), set(self.true_classes) - set(testable)
        windowed, unknown = sum(clip.window is not None for clip in file.clips), len(file.clips) - len(self.known)
        sentences = {
            f"Of the task's {file.task_clips} clips, {taken} were taken at random, by class.": taken < file.task_clips,
            f"{counted(len(file.failed), 'clip')} failed.": file.failed,
            f"Too few clips to seek shortcuts: {listing(self.names[index] for index in sorted(small))}.": small
            and testable,
            f"{counted(unknown, 'clip')} without a true class count only for the effects.": unknown and self.known,
            f"The model has no class for {listing(file.other_names)}, so those count as none.": file.other_names
            and self.known,
            f"Of {counted(windowed, 'long recording')}, only one window was taken.": windowed,
            f"Intervals need {FEWEST_CLIPS} clips of a class.": self.effects["low"].isna().any(),
        }
        return [sentence for sentence, applies in sentences.items() if applies]
