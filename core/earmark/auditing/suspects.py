"""The model's side: whether its answers follow a cue that sets a class apart."""

from dataclasses import dataclass

import numpy as np

from earmark.auditing.stored import Answer, AuditFile, Trial
from earmark.base.names import short_name

LEAST_LOST, LEAST_GAINED, FEWEST_FLIPS = 0.3, 0.15, 2
# Natural sounds differ in these too, and a hum or a cut-off also moves them. So they rank below the other cues.
BROAD_CUES, BROAD_WEIGHT = ("level", "noise floor", "leading silence", "trailing silence"), 0.7


def hears(answer: Answer, target: int, picks_one_class: bool) -> bool:
    return answer.leading == target if picks_one_class else answer.log_odds[target] > 0


@dataclass(frozen=True)
class Judgement:
    trial: Trial
    class_name: str
    tried: int  # of the class's clips that have the cue
    before: int  # of those, how many the model recognises
    after: int
    lost: list[str]  # the clips that it recognises only with the cue
    others: int  # other clips, which it does not take for the class
    gained: list[str]  # those that it does once they have the cue
    is_consistent: bool  # whether the class's score falls without the cue, and rises with it

    @property
    def lost_share(self) -> float:
        return max(self.before - self.after, 0) / max(self.before, 1)

    @property
    def gained_share(self) -> float:
        return len(self.gained) / max(self.others, 1)

    @property
    def is_suspect(self) -> bool:
        loses = self.lost_share >= LEAST_LOST and len(self.lost) >= FEWEST_FLIPS
        gains = self.gained_share >= LEAST_GAINED and len(self.gained) >= FEWEST_FLIPS
        return self.is_consistent and (loses or gains)

    @property
    def shares(self) -> tuple[float, float]:
        """Of the class's clips and of the others: those that have the cue."""
        return self.trial.inside[0] / self.trial.inside[1], self.trial.outside[0] / self.trial.outside[1]

    @property
    def strength(self) -> float:
        weight = BROAD_WEIGHT if self.trial.cue in BROAD_CUES else 1
        return weight * (self.shares[0] - self.shares[1]) * (self.lost_share + self.gained_share) / 2

    @property
    def sentence(self) -> str:
        name, (inside, outside) = f"“{short_name(self.class_name)}”", self.shares
        if self.is_suspect:
            claim = f"{name} depends on {self.trial.phrase}. It is in {inside:.0%} of {name} clips"
        else:
            claim = f"The model hardly follows {self.trial.phrase}, though it is in {inside:.0%} of {name} clips"
        without = f"{self.before} of {self.tried} recognised becomes {self.after} of {self.tried}"
        added = f"adding it turns {self.gained_share:.0%} of {self.others} other clips into {name}"
        sides = [f"Without it, {without}" if self.tried else "It could not be taken out", added if self.others else ""]
        return f"{claim} and {outside:.0%} of the others. {'; '.join(filter(None, sides))}."


def judgements(file: AuditFile) -> list[Judgement]:
    """Of every cue that was tried, the strongest first."""
    return sorted((_judged(file, trial) for trial in file.trials), key=lambda judgement: -judgement.strength)


def _judged(file: AuditFile, trial: Trial) -> Judgement:
    original = {clip.name: clip.answer for clip in file.clips}

    def heard(answers: dict[str, Answer], names: dict[str, Answer]) -> list[str]:
        return [name for name in names if hears(answers[name], trial.target, file.picks_one_class)]

    def rise(answers: dict[str, Answer]) -> float:
        moves = [
            answer.log_odds[trial.target] - original[name].log_odds[trial.target] for name, answer in answers.items()
        ]
        return float(np.mean(moves)) if moves else 0.0

    before, after, mistaken = (
        heard(original, trial.without),
        heard(trial.without, trial.without),
        heard(original, trial.added),
    )
    return Judgement(
        trial,
        file.classes[trial.target],
        len(trial.without),
        len(before),
        len(after),
        lost=[name for name in before if name not in after],
        others=len(trial.added) - len(mistaken),
        gained=[name for name in heard(trial.added, trial.added) if name not in mistaken],
        is_consistent=rise(trial.without) <= 0 <= rise(trial.added),
    )
