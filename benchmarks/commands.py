"""The library with the bundled model, and whole commands."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import earmark
from benchmarks.driver import EARMARK
from benchmarks.tables import print_table, seconds
from earmark.reading.encoding import encode_flac
from earmark.tasks.drums.folders import counting_clips

RATE, UNSEEN_SEED = 16000, 77


def command_seconds(*arguments: object, repeats: int = 3) -> float:
    return seconds(partial(subprocess.run, [*EARMARK, *map(str, arguments)], check=True, capture_output=True), repeats)


def _rows(folder: Path) -> Iterator[tuple[str, str, str]]:
    model = earmark.load_model("drums")
    audio = next(audio for audio, _ in counting_clips(50, UNSEEN_SEED) if len(audio) >= 5.5 * RATE)[: int(5.5 * RATE)]
    default, line, forest = (
        seconds(partial(earmark.explain, model, audio, surrogate=name)) for name in (None, "lr", "rf")
    )
    yield "bundled model, 5.5 s clip, masking included", f"{3000 / line:,.0f} queries/s", "2,000"
    yield "`explain`, default method", f"{default:.3f} s", "0.25 s"
    yield "`explain`, RF-noise at 3000", f"{forest:.2f} s, {forest / default:.0f}× the default", "10×"
    (clip := folder / "clip.flac").write_bytes(encode_flac(audio, RATE))
    explain = ("explain", clip, "--model", "drums")
    yield "`earmark --help`", f"{command_seconds('--help'):.2f} s", "0.4 s"
    yield "`earmark explain`", f"{command_seconds(*explain):.2f} s", "2 s"
    for kind in ("pdf", "mp4", "html"):
        yield (
            f"the same with `--plot a.{kind}`",
            f"{command_seconds(*explain, '--plot', folder / f'a.{kind}'):.2f} s",
            "",
        )
    one, two = (_study_seconds(folder, jobs) for jobs in (1, 2))
    yield (
        "study of 20 clips, pooled, on 2 cores against 1",
        f"{two:.0f} s against {one:.0f} s, {one / two:.2f}×",
        "1.8×",
    )


def _study_seconds(folder: Path, cores: int) -> float:
    """Pinned, since a single worker would otherwise use both cores through threads."""
    study = ["study", "drums", "--out", str(folder / f"study-{cores}"), "--clips", "20", "--sampling", "pooled"]
    pinned = ["taskset", "--cpu-list", f"0-{cores - 1}", *EARMARK, *study]
    return seconds(partial(subprocess.run, pinned, check=True, capture_output=True), 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table("Library and command line", ["path", "measured", "aim"], _rows(Path(folder)))
