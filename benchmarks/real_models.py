"""The real models that benchmarks use, and a task for the drawn boxes of birds."""

import os
import warnings
from pathlib import Path
from typing import Any

import earmark
from earmark.base.folders import data_folder
from earmark.tasks.task import Task
from training.splits import recordings

WAV2VEC2 = "facebook/wav2vec2-base-960h"


def birdnet_files() -> tuple[Path, Path]:
    if "EARMARK_BIRDNET" not in os.environ:
        raise SystemExit("Set EARMARK_BIRDNET to the folder with BirdNET 2.4's FP32 model and its labels.")
    stem = Path(os.environ["EARMARK_BIRDNET"], "BirdNET_GLOBAL_6K_V2.4").resolve()
    return Path(f"{stem}_Model_FP32.tflite"), Path(f"{stem}_Labels.txt")


def birdnet() -> earmark.Model:
    graph, names = birdnet_files()
    return earmark.load_model(graph, sample_rate=48000, outputs="log-odds", classes=names)


def birds_task(name: str, folder: Path) -> Task:
    """The bundled task `birds` or `bird-calls`, on the files that benchmarks have."""
    graph, names = birdnet_files()
    for link, file in {"birdnet.tflite": graph, "birdnet-classes.txt": names}.items():
        (folder / link).symlink_to(file)
    for file in (recordings() / "birds").iterdir():
        (folder / file.name).symlink_to(file.resolve())
    text = (data_folder() / "tasks" / f"{name}.toml").read_text("utf-8")
    (folder / f"{name}.toml").write_text(text.replace('source = "birds"\n', "").replace(".wav", ".flac"), "utf-8")
    return earmark.load_task(folder / f"{name}.toml")


def wav2vec2_as_onnx(folder: Path) -> Path:
    """Its real weights, with a score for each letter and frame."""
    import torch
    import transformers

    network, path = transformers.AutoModelForCTC.from_pretrained(WAV2VEC2).eval(), folder / "wav2vec2.onnx"
    with warnings.catch_warnings(action="ignore"):
        names: dict[str, Any] = {"input_names": ["audio"], "output_names": ["logits"]}
        torch.onnx.export(network, (torch.zeros(1, 48000),), path, dynamo=False, **names)
    return path


def random_ast(folder: Path) -> earmark.Model:
    """AudioSet's AST at its real size, with random weights, which cost as much as real ones."""
    import transformers

    config = transformers.ASTConfig(num_labels=527, problem_type="multi_label_classification")
    transformers.ASTForAudioClassification(config).save_pretrained(folder)
    transformers.ASTFeatureExtractor().save_pretrained(folder)
    return earmark.load_model(f"hf:{folder}")
