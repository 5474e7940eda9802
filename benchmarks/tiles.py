"""Explanations over time and frequency, against known and drawn boxes; and how far they tighten a scan's detections.

python -m benchmarks.tiles [known birds fillers two-birds tightening]
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import earmark
from benchmarks import peers
from benchmarks.boxes import box_cases
from benchmarks.known import SPLITS
from benchmarks.real_models import birdnet, birds_task
from benchmarks.tables import print_table
from earmark.base.arrays import Floats, correlation, random_stream
from earmark.explaining.default import built_in_explainer
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT, PEER_METHODS
from earmark.reading.clip import Clip
from earmark.reading.events import Event, labelled
from earmark.reading.tiling import Tiling
from earmark.tasks.voices import VOICES, chorus
from training.splits import recordings

PEERS, PEERS_SAMPLES = ("shap", "Captum KernelShap", "Captum Occlusion"), 3000
TILES, TOP_SHARE = "time-frequency", 0.05
TWO_BIRDS = {"Wood Thrush": (1500, 3000), "American Redstart": (6000, 9000)}


def contest(
    queries: Queries, target: int, boxes: list[Event], peer_names: Sequence[str], *, by_size: bool
) -> Iterator[dict[str, object]]:
    """All have the same tiles and filler."""
    result, cost = built_in_explainer(DEFAULT).run_with_cost(queries, target)
    maps: dict[str, tuple[Floats, int]] = {"Default": (result.importance, cost.queries)}
    for method in PEER_METHODS:
        other, other_cost = built_in_explainer(method).run_with_cost(queries, target)
        maps[method.name] = other.importance, other_cost.queries
    for peer in peer_names:
        before = queries.asked
        found = peers.on_patterns(
            peer, lambda kept: queries.scores(DEFAULT.mask, kept, target), result.clip.shape, PEERS_SAMPLES
        )
        maps[peer] = found, queries.asked - before
    maps["Energy (control)"] = queries.layout.loudness**2, 0
    for name, (values, asked) in maps.items():
        scored = replace(result, importance=np.abs(values) if by_size else values)
        yield {
            "method": name,
            "AUC": earmark.auc(scored, boxes),
            "whole": earmark.auc(scored.over_whole_sounds(), boxes),
            "share": earmark.share_inside(scored, boxes),
            "queries": asked,
        }


def print_means(title: str, rows: list[dict[str, object]], by: str = "method") -> None:
    digits = {"AUC": 3, "whole": 3, "share": 2, "queries": 0}
    means = pd.DataFrame(rows).groupby(by, sort=False)[list(digits)].mean()
    cells = ([name, *(f"{row[column]:.{digits[column]}f}" for column in digits)] for name, row in means.iterrows())
    print_table(title, [by, "AUC", "over whole sounds", "share inside", "queries"], cells)


def known() -> None:
    speaker, fold = SPLITS["report"]
    rng, sounds, rows = random_stream(0, "box sounds"), [], list[dict[str, object]]()
    for pattern in (f"speech/{speaker}-*.flac", f"esc10/*/{fold}-*.ogg"):
        files = sorted(recordings().glob(pattern))
        sounds += [np.asarray(earmark.load_audio(files[index])) for index in rng.choice(len(files), 2, replace=False)]
    for case in box_cases(sounds, "report"):
        queries = Queries(model := case.model(), Clip.heard_by(model, case.audio, tiling=Tiling()))
        rows += [row | {"kind": case.kind} for row in contest(queries, 0, case.boxes, PEERS, by_size=True)]
    print_means("Models that listen to known boxes", rows)
    print_means("The default, by what the model wants", [row for row in rows if row["method"] == "Default"], "kind")


def birds() -> None:
    with tempfile.TemporaryDirectory() as folder:
        task, rows = birds_task("bird-calls", Path(folder)), list[dict[str, object]]()
        model = task.model.load()
        for recording in map(task.recording, task.clips):
            queries = Queries(model, recording.clip(model))
            target, boxes = recording.class_to_explain(queries), recording.truth("") or []
            rows += contest(queries, target, boxes, PEERS[-1:], by_size=False)  # the others are slow, and far behind
    print_means("BirdNET, against the nine drawn boxes", rows)


def fillers() -> None:
    """On development sound: hide blocks of 3 rows by 0.5 s that hold none of the class's sound."""
    dawn, rng = recordings() / "birds/dawn_60s.flac", random_stream(0, "holes")
    sounds = {
        "BirdNET, below 1.5 kHz": (
            birdnet(),
            [earmark.load_audio(dawn, sample_rate=48000, start=s, end=s + 3) for s in range(0, 60, 9)],
            0,
        ),
        "voices, above a lone hoot": (
            earmark.load_model("voices"),
            [chorus(list(VOICES)[:1], rng)[0] for _ in range(7)],
            8,
        ),
    }

    def moves(model: earmark.Model, audio: np.ndarray, lowest: int) -> list[float]:
        queries = Queries(model, Clip.heard_by(model, audio, tiling=Tiling()))
        patterns, target = np.ones((12, *queries.clip.shape), bool), queries.target_index(None)
        for pattern, row, segment in zip(
            patterns, lowest + rng.integers(3, size=12), rng.integers(25, size=12), strict=True
        ):
            pattern[row : row + 3, segment : segment + 5] = False
        scores = (queries.scores(mask, patterns.reshape(12, -1), target) for mask in ("zeros", "noise", "soft"))
        return [float(np.abs(each - queries.unmasked[target]).mean()) for each in scores]

    means = {
        name: np.mean([moves(model, audio, row) for audio in clips], axis=0)
        for name, (model, clips, row) in sounds.items()
    }
    header = ["model and place", "silence", "noise", "the clip's background"]
    print_table(
        "Log-odds moved by a hole", header, ([name, *(f"{mean:.2f}" for mean in row)] for name, row in means.items())
    )


def two_birds() -> None:
    model = birdnet()
    audio = earmark.load_audio(recordings() / "birds/dawn_60s.flac", sample_rate=48000, start=36, end=39)
    maps = {
        over: [earmark.explain(model, audio, target=bird, over=over) for bird in TWO_BIRDS] for over in ("time", TILES)
    }

    def within(result: earmark.Explanation, low: float, high: float) -> str:
        assert result.hertz is not None
        rows = result.ranking()[: round(TOP_SHARE * result.importance.size)] // result.clip.segments
        return f"{((result.hertz[rows] < high) & (low < result.hertz[rows + 1])).sum()} of {len(rows)}"

    rows = (
        [bird, *(within(result, *band) for band in TWO_BIRDS.values())]
        for bird, result in zip(TWO_BIRDS, maps[TILES], strict=True)
    )
    print_table(
        "Two birds at once: the top 5 % of tiles",
        ["explained", *(f"in rows at {a} to {b} Hz" for a, b in TWO_BIRDS.values())],
        rows,
    )
    for over, (first, second) in maps.items():
        print(f"Correlation over {over}: {correlation(first.importance, second.importance):.2f}")


def tightening() -> None:
    """Each detection of a labelled species, at BirdNET's usual threshold for a survey, against that species' boxes."""
    with tempfile.TemporaryDirectory() as folder:
        task = birds_task("birds", Path(folder))
        recording = task.recording("chorus_10s")
        found = earmark.scan(task.model.load(), recording.source)
        detections = found.detections(0.1, targets=list(task.file.label_classes.values()))
        versions = {"the model's window": detections}
        versions |= {
            f"tightened over {over}": list(earmark.tighten(found, detections, over=over)) for over in ("time", TILES)
        }
    seconds, hertz = np.arange(0.005, 10, 0.01), np.arange(25, 16000, 50)[:, None]

    def area(event: Event) -> np.ndarray:
        return (event.start <= seconds) & (seconds < event.end) & (event.hertz[0] <= hertz) & (hertz < event.hertz[1])

    def figures(event: Event, window: Event) -> list[float]:
        drawn = np.any([area(box) for box in labelled(recording.events or [], event.label.split("_")[1])], axis=0)
        own, during, heard = area(event), drawn.any(axis=0), area(window).any(axis=0)
        kept = (own.any(axis=0) & during).sum() / max(int((heard & during).sum()), 1)
        return [event.end - event.start, during[own.any(axis=0)].mean(), kept, drawn[own].mean()]

    header = [
        f"{len(detections)} detections",
        "seconds",
        "of its time in a box",
        "of the boxes' time kept",
        "of its area in a box",
    ]
    means = {
        name: np.mean(list(map(figures, events, detections, strict=True)), axis=0) for name, events in versions.items()
    }
    print_table(
        "Tightening",
        header,
        ([name, f"{row[0]:.1f}", *(f"{share:.0%}" for share in row[1:])] for name, row in means.items()),
    )


if __name__ == "__main__":
    tables = {"known": known, "fillers": fillers, "two-birds": two_birds, "tightening": tightening, "birds": birds}
    for name in sys.argv[1:] or tables:
        tables[name]()
