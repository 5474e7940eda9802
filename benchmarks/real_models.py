"""The real models that benchmarks use, and a task for the drawn boxes of birds."""

import warnings
from pathlib import Path
from typing import Any

import earmark
from benchmarks.fetched import birdnet_files, lay_out_birds
from earmark.base.folders import data_folder
from earmark.tasks.task import Task

WAV2VEC2 = "facebook/wav2vec2-base-960h"


def birdnet() -> earmark.Model:
    graph, names = birdnet_files()
    return earmark.load_model(graph, sample_rate=48000, outputs="log-odds", classes=names)


def birds_task(name: str, folder: Path) -> Task:
    """The bundled task `birds` or `bird-calls`, on the files that benchmarks have."""
    lay_out_birds(folder)
    tasks = data_folder() / "tasks"
    (folder / "excerpts").symlink_to(tasks / "excerpts")
    text = (tasks / f"{name}.toml").read_text("utf-8")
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
