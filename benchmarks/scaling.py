"""Time and peak memory at ten times the usual size. Each case runs in a fresh process."""

import multiprocessing
import re
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import earmark
from benchmarks.tables import print_table, seconds
from earmark.tasks.drums.folders import counting_clips, write_clips
from training.splits import recordings

Work = Callable[[], object]


def _audio(length: float) -> np.ndarray:
    return np.concatenate([audio for audio, _ in counting_clips(20, 77)])[: int(length * 16000)]


def clip_seconds(length: int, folder: Path) -> Work:
    model, audio = earmark.load_model("drums"), _audio(length)
    return lambda: earmark.explain(model, audio).trust


def long_excerpt(length: int, folder: Path) -> Work:
    """With a model that costs nothing, and listens to four places."""
    audio = np.resize(_audio(60), length * 16000)
    places = (np.array([0.1, 0.4, 0.7, 0.9]) * len(audio)).astype(int)[:, None] + np.arange(4800)
    model = earmark.Model(lambda batch: 100 * np.abs(batch[:, places]).mean(axis=(1, 2)), 16000, "log-odds")
    return lambda: earmark.explain(model, audio)


def forest_seconds(length: int, folder: Path) -> Work:
    import sklearn.ensemble  # noqa: F401  (loaded before the clock starts)

    model, audio = earmark.load_model("drums"), _audio(length)
    return lambda: earmark.explain(model, audio, surrogate="rf")


def samples(count: int, folder: Path) -> Work:
    model, audio = earmark.load_model("drums"), _audio(6)
    return lambda: earmark.explain(model, audio, surrogate="lr", samples=count)


def study_clips(count: int, folder: Path) -> Work:
    write_clips(folder, "clip", counting_clips(count, 77))
    (folder / "t.toml").write_text('model = "drums"\nclips = "."\nlabels = "labels.csv"\nlabel = "kick"')
    run = earmark.run_study
    return lambda: run(folder / "t.toml", folder / "out", paper=False, jobs=1)


def tiles_seconds(length: int, folder: Path) -> Work:
    import scipy.fft  # loaded before the clock starts
    import scipy.sparse  # noqa: F401

    model, audio = earmark.load_model("drums"), _audio(length)
    return lambda: earmark.explain(model, audio, over="time-frequency")


def audit_clips(count: int, folder: Path) -> Work:
    """ESC-10 and its bundled model, on all cores."""
    (folder / "t.toml").write_text(f'model = "esc10"\nclips = "{recordings()}/esc10"\ntarget_from = "folder"')
    run = earmark.audit
    return lambda: run(folder / "t.toml", folder / "out", per_class=count // 10)


def label_rows(count: int, folder: Path) -> Work:
    with (folder / "t.tsv").open("w") as file:
        file.write("segment_id\tstart_time_seconds\tend_time_seconds\tlabel\n")
        file.writelines(f"{row // 9:011}_30000\t{row % 9}.25\t{row % 9}.75\t/m/{row % 400}\n" for row in range(count))
    return lambda: earmark.load_events(folder / "t.tsv", clip="00000000007_30000.wav")


CASES = [
    ("clip seconds, default method with its band", clip_seconds, 6, "each query 10× as long"),
    ("clip seconds, default method, a free model", long_excerpt, 60, "each query 10× as long"),
    ("clip seconds, RF-noise", forest_seconds, 6, "10×"),
    ("samples, LR-noise", samples, 3000, "10×"),
    ("clips in a study", study_clips, 30, "10×"),
    ("clip seconds, with frequency", tiles_seconds, 6, "each query 10× as long"),
    ("clips in an audit", audit_clips, 40, "10×"),
    ("label rows", label_rows, 100_000, "10×"),
]


def measure(case: Callable[[int, Path], Work], size: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        took = seconds(case(size, Path(folder)), 1)
    return took, peak_megabytes()


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def in_a_fresh_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    def row(name: str, case: Callable[[int, Path], Work], size: int, need: str) -> list[str]:
        (small, low), (large, high) = (in_a_fresh_process(measure, case, scale * size) for scale in (1, 10))
        times = f"{small:.2f} → {large:.2f} s ({large / small:.0f}×)"
        return [name, f"{size:,} → {10 * size:,}", times, need, f"{low:.0f} → {high:.0f} MB"]

    print_table(
        "At ten times the size", ["what grows", "size", "time", "the job", "peak memory"], (row(*c) for c in CASES)
    )
