"""Speed with real models: BirdNET, wav2vec2, Whisper and AST."""

import copy
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import signal

import earmark
from benchmarks.commands import command_seconds
from benchmarks.real_models import WAV2VEC2, birdnet, birdnet_files, random_ast, wav2vec2_as_onnx
from benchmarks.tables import print_table, seconds
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT
from earmark.reading.clip import Clip
from earmark.reading.tiling import Tiling
from training.splits import recordings

WHISPER = "openai/whisper-tiny"
QUERIES = {"TFLite, BirdNET": 200, "ONNX, wav2vec2": 32, "PyTorch, wav2vec2": 32, "ONNX, the bundled esc10": 6000}


def _chorus(rate: int, start: float = 3) -> np.ndarray:
    return earmark.load_audio(recordings() / "birds/chorus_10s.flac", sample_rate=rate, start=start, end=start + 3)


def _speech() -> np.ndarray:
    """Three seconds with the word "little"."""
    return earmark.load_audio(recordings() / "speech/4406-16882-0017.flac", sample_rate=16000, start=10, end=13)


def _share_outside(model: earmark.Model, audio: np.ndarray, **options: Any) -> str:
    """Everything counts as outside but the interpreter's calls, or the PyTorch network's layers."""
    inside, network = [0.0], getattr(model.fn, "network", None)

    def start(*arguments: object) -> None:
        inside[0] -= time.perf_counter()

    def stop(*arguments: object) -> None:
        inside[0] += time.perf_counter()

    def timed(batch: np.ndarray, fn: Any = model.fn) -> Any:
        start()
        try:
            return fn(batch)
        finally:
            stop()

    model(audio[None])
    if network is None:
        model = copy.copy(model)
        model.fn = timed
    else:
        is_whisper = hasattr(network, "proj_out")
        for part in (network.get_encoder(), network.get_decoder(), network.proj_out) if is_whisper else (network,):
            part.register_forward_pre_hook(start)
            part.register_forward_hook(stop)
    whole = seconds(lambda: earmark.explain(model, audio, **options), 1)
    return f"{1 - inside[0] / whole:.1%} of {whole:.1f} s"


def queries_a_second(kind: str, graph: str) -> float:
    model, audio = {
        "TFLite, BirdNET": lambda: (birdnet(), _chorus(48000)),
        "ONNX, wav2vec2": lambda: (
            earmark.load_model(graph, sample_rate=16000, outputs="logits", pool="max"),
            _speech(),
        ),
        "PyTorch, wav2vec2": lambda: (earmark.load_model(f"hf:{WAV2VEC2}", word="little"), _speech()),
        "ONNX, the bundled esc10": lambda: (earmark.load_model("esc10"), np.resize(_speech(), 80000)),
    }[kind]()
    work = partial(earmark.explain, model, audio, surrogate="effect")
    work(samples=8)  # the probe, and each core's first call
    return QUERIES[kind] / seconds(partial(work, samples=QUERIES[kind]), 1)


def _on_cores(kind: str, graph: Path, cores: int) -> float:
    code = f"from benchmarks.real import queries_a_second; print(queries_a_second({kind!r}, {str(graph)!r}))"
    return json.loads(subprocess.check_output(["taskset", "--cpu-list", f"0-{cores - 1}", sys.executable, "-c", code]))


def _plain_calls(audio: np.ndarray, count: int) -> None:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(birdnet_files()[0]), num_threads=1)
    interpreter.allocate_tensors()
    for _ in range(count):
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], audio[None])
        interpreter.invoke()


def _copies(rate: int, length: float) -> str:
    """For the patterns of one default explanation, with the time to split the clip."""
    model = earmark.Model(lambda batch: batch[:, 0], rate, "log-odds")
    clip = Clip.heard_by(model, np.resize(_chorus(rate), round(rate * length)), tiling=Tiling())
    evidence = earmark.explain(
        earmark.Model(lambda batch: batch.std(axis=1), rate, "log-odds"), clip.audio, over="time-frequency"
    ).evidence
    assert evidence and clip.hertz is not None
    patterns, bounds = evidence.patterns, clip.hertz

    def ours() -> None:
        queries = Queries(model, clip)
        for first in range(0, len(patterns), queries.batch_size):
            queries.masked_audio(DEFAULT.mask, patterns[first : first + queries.batch_size])

    def plain() -> None:
        hertz, times, _ = signal.stft(clip.audio, rate, nperseg=1024)
        rows = np.searchsorted(bounds[1:-1], hertz)[:, None]
        columns = np.minimum((times / clip.segment_seconds).astype(int), clip.segments - 1)
        for pattern in patterns:
            signal.istft(signal.stft(clip.audio, rate, nperseg=1024)[2] * pattern.reshape(clip.shape)[rows, columns])

    return f"{seconds(plain, 1) / seconds(ours, 3):.1f}×"


def _rows(folder: Path) -> Iterator[tuple[str, str, str]]:
    model, window = birdnet(), _chorus(48000)
    for name, options in (("BirdNET", {}), ("BirdNET, with frequency", {"over": "time-frequency"})):
        yield f"outside the network: {name}", _share_outside(model, window, **options), "10 %"
    for name, slow, samples in (
        ("wav2vec2", earmark.load_model(f"hf:{WAV2VEC2}", word="little"), None),
        ("Whisper tiny, 16 queries", earmark.load_model(f"hf:{WHISPER}", word="little"), 16),
        ("AST, 12 queries", random_ast(folder / "ast"), 12),
    ):
        yield f"outside the network: {name}", _share_outside(slow, _speech(), samples=samples), "10 %"
    exported = wav2vec2_as_onnx(folder)
    for kind in QUERIES:
        rounds = [[_on_cores(kind, exported, cores) for cores in (1, 2)] for _ in range(3)]
        one, two = np.median(rounds, axis=0)
        yield f"2 cores against 1: {kind}", f"{two:,.1f} against {one:,.1f} queries/s, {two / one:.2f}×", "1.8×"
    ours = np.mean([seconds(partial(earmark.explain, model, _chorus(48000, start)), 1) for start in (0, 2, 4, 6)])
    plain = seconds(partial(_plain_calls, np.asarray(window), 300), 1)
    yield (
        "default BirdNET explanation, against 300 plain calls",
        f"{ours:.2f} s against {plain:.1f} s, {plain / ours:.1f}×",
        "3×",
    )
    for rate, length in ((16000, 5), (48000, 3)):
        yield (
            f"copies of tiles against an STFT, mask and inverse: {length} s, {rate // 1000} kHz",
            _copies(rate, length),
            "5×",
        )
    voices, audio = earmark.load_model("voices"), np.resize(_speech(), 80000)
    yield (
        "`explain` with frequency, 5 s, bundled model",
        f"{seconds(partial(earmark.explain, voices, audio, over='time-frequency')):.2f} s",
        "",
    )
    graph, names = birdnet_files()
    given = (
        recordings() / "birds/dawn_60s.flac",
        "--model",
        graph,
        "--classes",
        names,
        "--sample-rate",
        48000,
        "--outputs",
        "log-odds",
    )
    for command in ("scan", "explain"):
        yield f"`earmark {command}`, BirdNET on 60 s", f"{command_seconds(command, *given, repeats=1):.1f} s", ""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table("With real models", ["path", "measured", "aim"], _rows(Path(folder)))
