"""What `earmark explain` prints, as JSON or as text."""

from typing import Any

from earmark.base.errors import UndefinedMetric, listing
from earmark.scoring.assessment import Assessment
from earmark.scoring.controls import Control
from earmark.scoring.formatting import format_metric, metric_name
from earmark.scoring.metrics import FF_METRICS, SHARE
from earmark.tasks.recording import Recording

TOP_SEGMENTS = 5


def result_json(
    recording: Recording, assessment: Assessment, controls: dict[str, Control], *, trust: bool
) -> dict[str, Any]:
    result, method, random = assessment.result, assessment.result.method, controls["random"]
    assert assessment.proof
    found = {
        "proof": assessment.proof.plain(),
        "importance": result.importance.tolist(),
        "edges": result.clip.edges.tolist(),
        "hertz": None if result.hertz is None else result.hertz.tolist(),
        "target": result.target,
        "target_name": result.target_name,
        "rather_than": result.rather_than,
        "spread": result.spread,
        "predicted": result.predicted,
        "probability": float(result.probabilities[result.target]),
        "auc": assessment.values["auc"],
        "share": assessment.values.get(SHARE),
        "share_controls": {name: control.values.get(SHARE) for name, control in controls.items()},
        "ff": _by_top(assessment.values),
        "class_after": _by_top({metric: assessment.class_after(metric) for metric in FF_METRICS}),
        "controls": {name: control.values["auc"] for name, control in controls.items() if "auc" in control.values},
        "ff_controls": {name: _by_top(control.values) for name, control in controls.items()},
        "random_spread": {"auc": random.spreads.get("auc"), **_by_top(random.spreads)},
        "method": method.id,
        **{part: getattr(method, part) for part in ("mask", "sampling", "surrogate", "samples", "whole_sounds")},
        "signed": result.signed,
        "seed": result.seed,
        "clipped_share": result.clipped_share,
        "notes": assessment.notes,
    }
    if recording.events and not assessment.truth:
        labels = listing(dict.fromkeys(event.label for event in recording.events))
        found["notes"].append(
            f"No event is labelled {recording.label or result.target_name!r}. The labels are {labels}."
        )
    if trust:
        _add_trust(found, assessment)
    return found


def _by_top(values: dict[str, Any]) -> dict[str, Any]:
    return {metric.removeprefix("ff_"): values.get(metric) for metric in FF_METRICS}


def _add_trust(found: dict[str, Any], assessment: Assessment) -> None:
    try:
        trust = assessment.result.trust
    except UndefinedMetric as reason:
        found |= dict.fromkeys(("band", "stability", "held_out_r2"))
        found["notes"].append(str(reason))
        return
    band = {"low": trust.low.tolist(), "high": trust.high.tolist()}
    found |= {"band": band, "stability": trust.stability, "held_out_r2": trust.held_out_r2}


def result_text(recording: Recording, assessment: Assessment, found: dict[str, Any]) -> str:
    result, edges = assessment.result, assessment.result.clip.edges
    method = result.method.name + (f", {len(result.evidence.scores)} samples" if result.evidence else "")
    lines = [
        f"{recording.name}: the model says “{result.predicted_name}”.",
        f"Explained {result.explained_name} (probability {found['probability']:.3f}) with {method}.",
        found["proof"]["sentence"],
    ]
    if not result.flat:
        lines.append(f"Most important {result.clip.feature_name}s:")
        for index in result.ranking()[:TOP_SEGMENTS]:
            row, segment = divmod(index, result.clip.segments)
            pitch = "" if result.hertz is None else f", {result.hertz[row]:.0f} to {result.hertz[row + 1]:.0f} Hz"
            lines.append(
                f"  {edges[segment]:7.2f} to {edges[segment + 1]:.2f} s{pitch}  {result.importance.flat[index]:.3g}"
            )
        lines += _metric_lines(assessment, found)
    if found.get("stability") is not None:
        lines.append(f"Stability in a repeat: {found['stability']:.2f}, {result.trust.verdict}.")
    return "\n".join(lines + found["notes"])


def _metric_lines(assessment: Assessment, found: dict[str, Any]) -> list[str]:
    rows = [["", "score", "loudness control", "random control", "the model then says"]]
    for metric, value in assessment.values.items():
        if value is None:
            continue
        key = metric.removeprefix("ff_")
        controls = {name: ff.get(key) for name, ff in found["ff_controls"].items()}
        controls = {"auc": found["controls"], SHARE: found["share_controls"]}.get(metric, controls)
        figures = (value, controls.get("loudness"), controls.get("random"), found["random_spread"].get(key))
        score, loudness, random, spread = (format_metric(metric, figure) for figure in figures)
        rows.append(
            [
                metric_name(metric),
                score,
                loudness,
                random if metric == SHARE else f"{random} ± {spread}",
                assessment.class_after(metric) or "",
            ]
        )
    return ["{:12}{:>7}{:>18}{:>17}  {}".format(*row).rstrip() for row in rows]
