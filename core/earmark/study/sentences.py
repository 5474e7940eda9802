"""A study's rankings in words, for a visitor who has not read the paper."""

import pandas as pd

from earmark.scoring.formatting import format_metric, metric_name
from earmark.scoring.metrics import better_sign
from earmark.study.bootstrap import FEWEST_CLIPS
from earmark.study.destinations import HIGHER
from earmark.study.rankings import Rankings, rankings_of
from earmark.study.verdicts import Verdict, verdict

MOST_NAMED = 3
NOTABLE_SHARE = 0.25


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def joined(names: list[str]) -> str:
    if len(names) > MOST_NAMED:
        return f"{names[0]} and {len(names) - 1} other methods"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def rankings_headline(rankings: Rankings, ff: str) -> str:
    by_auc, by_ff = verdict(rankings, "auc"), verdict(rankings, ff)
    clips = len(rankings.study.clips)
    opening = f"Over {counted(clips, 'clip')}"
    if not (by_auc or by_ff):
        return f"{opening}, neither AUC nor {metric_name(ff)} is defined, so there is nothing to rank."
    no_auc = "" if by_auc else " With no usable ground truth, there is no AUC."
    if not any(found and found.enough_clips for found in (by_auc, by_ff)):
        return f"{opening}, no method can be called best: that takes at least {FEWEST_CLIPS} clips.{no_auc}"
    alone = len(rankings.by_system) == 1
    claims = [claim(found, metric, alone, clips) for metric, found in (("auc", by_auc), (ff, by_ff)) if found]
    return (
        " ".join([f"{opening}, {claims[0]}.", *map(as_sentence, claims[1:]), like_for_like(rankings)]).strip() + no_auc
    )


def like_for_like(rankings: Rankings) -> str:
    """Empty unless the method that leads on AUC smooths its result, which may have brought that about."""
    study, found = rankings.study, verdict(rankings, "auc")
    if study.whole_sounds or len(study.systems) == 1 or not (found and study.systems[found.best].smooths):
        return ""
    opening = f"But {found.best} smooths its own result, which raises AUC"
    alike = verdict(rankings_of(study, whole_sounds=True), "auc") if study.has_whole_sounds else None
    if not (alike and alike.enough_clips):
        return f"{opening}."
    if alike.winner == found.best:
        return f"{found.best} still leads on AUC with every method averaged over whole sounds."
    return f"{opening}: with every method averaged over whole sounds, {claim(alike, 'auc')}."


def difference_sentence(difference: pd.DataFrame, first: str, second: str) -> str:
    """On which metrics each of the two is ahead beyond noise."""
    if difference["low"].isna().all():
        return f"It takes {FEWEST_CLIPS} clips with both scores to tell {first} from {second}."
    higher, lower = difference["low"] > 1e-12, difference["high"] < -1e-12
    high_is_good = difference.index.map(better_sign) > 0
    ahead = {first: higher.where(high_is_good, lower), second: lower.where(high_is_good, higher)}
    sentences = [
        f"{name} is clearly better on {', '.join(map(metric_name, difference.index[wins]))}."
        for name, wins in ahead.items()
        if wins.any()
    ]
    return " ".join(sentences) or f"On no metric do {first} and {second} differ by more than chance could explain."


def as_sentence(clause: str) -> str:
    """A method's name keeps its own letter case."""
    return f"{clause[0].upper()}{clause[1:]}." if clause.startswith(("no method ", "too few ")) else f"{clause}."


def claim(found: Verdict, metric: str, alone: bool = False, out_of: int = 0) -> str:
    """What the verdict allows one to say, as a clause. `out_of` is the number of clips that the sentence has named."""
    skill = "finding the labelled events" if metric == "auc" else "picking sound whose loss lowers the model's score"
    figure = f"{metric_name(metric)} {format_metric(metric, found.mean)}"
    if found.clips < out_of:
        figure += f", on {found.clips} of the clips"
    if not found.enough_clips:
        return f"too few clips have an {metric_name(metric)} to say which method is best at {skill}"
    if found.unbeaten:
        name, mean = next(iter(found.unbeaten.items()))
        subject = f"{found.best} is not" if alone else "no method is"
        figure = figure if alone else f"at best {figure}"
        return f"{subject} clearly better at {skill} ({figure}) than {name}, at {format_metric(metric, mean)}"
    if alone:
        return f"{found.best} beats the controls at {skill} ({figure})"
    if found.winner:
        return f"{found.winner} is best at {skill} ({figure})"
    return f"{joined(found.leaders)} share the lead at {skill} (at best {figure})"


def caveats(rankings: Rankings) -> list[str]:
    """Counts of the clips that are misclassified, damaged, or left out of means."""
    study, facts = rankings.study, rankings.study.clip_facts
    clips = len(study.clips)
    fewest_aucs = min(int(table["auc"].count()) for table in rankings.by_system.values())
    counts = {
        "are misclassified or score under 50 %, and stay in the means": int((~facts["recognised"].astype(bool)).sum()),
        "lack an AUC for at least one method, and are left out of its mean": clips - fewest_aucs,
        "have missing or damaged sound": int(facts["notes"].fillna("").astype(bool).sum()),
    }
    sentences = [f"{count} of {clips} clips {what}." for what, count in counts.items() if count]
    if fewest_aucs < clips:
        sentences += _reasons_for_no_auc(rankings)
    for method in study.systems.values():
        reasons = study.details(method, ["why_no_steadiness"]).iloc[:, 0].dropna()
        if len(reasons):
            sentences.append(f"On a delayed copy of {counted(len(reasons), 'clip')}, for steadiness: {reasons.iloc[0]}")
    for name, table in rankings.by_system.items():
        if len(table) < clips:
            sentences.append(f"{name} has results for only {len(table)} of {clips} clips.")
    if clips < FEWEST_CLIPS:
        sentences.append(f"Intervals need {FEWEST_CLIPS} clips or more.")
    lost = len(study.failed.keys() - set(study.clips))
    if lost:
        sentences.append(f"{lost} more failed.")
    return sentences


def _reasons_for_no_auc(rankings: Rankings) -> list[str]:
    study = rankings.study
    reasons = pd.concat([study.details(method, ["why_no_auc"]) for method in study.systems.values()])["why_no_auc"]
    counts = reasons[reasons.astype(bool)].reset_index().drop_duplicates()["why_no_auc"].value_counts()
    return [f"In {counted(count, 'clip')}: {reason}" for reason, count in counts.items()]


def forged_evidence(destinations: pd.DataFrame) -> str:
    """Empty unless hiding often raises a count, which no loss of evidence can do."""
    shares = destinations.get(HIGHER)
    if shares is None or shares.max() < NOTABLE_SHARE:
        return ""
    return (
        f"Hiding the top segments of {shares.idxmax()} makes the model count more events, not fewer, in "
        f"{shares.max():.0%} of the clips ({shares.idxmin()}: {shares.min():.0%}). The cuts make new sounds, and FF "
        "rewards those as it rewards lost evidence."
    )
