"""Google's own file of YAMNet: 8-bit, with a window of 0.975 s, and with its rate and class names inside."""

import json
import zipfile

import numpy as np
import pytest
from scipy.special import logit

import earmark
from benchmarks.fetched import as_if_fetched
from earmark.explaining.default import built_in_explainer
from earmark.explaining.queries import Queries
from tests.helpers import run

interpreters = pytest.importorskip("ai_edge_litert.interpreter", reason="needs the tflite extra")


@pytest.fixture
def graph(real_data):
    return real_data / "models/yamnet.tflite"


def test_the_file_gives_its_rate_and_class_names(graph):
    model = earmark.load_model(graph, outputs="probabilities")
    with zipfile.ZipFile(graph) as archive:
        [names] = map(archive.read, archive.namelist())
    assert (model.sample_rate, model.max_samples) == (16000, 15600)
    assert list(model.classes) == names.decode().splitlines() and model.classes[67] == "Animal"


def test_pooled_scores_equal_the_interpreters_with_zero_as_half_a_step(graph, real_data):
    audio = earmark.load_audio(next((real_data / "recordings/esc10/dog").glob("5-*")), sample_rate=16000)[:39000]
    interpreter, windows = interpreters.Interpreter(str(graph)), []
    interpreter.allocate_tensors()
    for start in range(0, 23401, 7800):
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], np.array(audio[start : start + 15600]))
        interpreter.invoke()
        windows.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0])
    best = np.max(windows, axis=0).astype(float)
    model = earmark.load_model(graph, outputs="probabilities", pool="max")
    assert (best == 0).any()
    np.testing.assert_allclose(model(audio[None])[0], logit(np.maximum(best, 1 / 512)), atol=1e-6)


def test_the_command_line_explains_five_seconds_by_class_name(graph, real_data):
    clip = sorted((real_data / "recordings/esc10/dog").glob("5-*"))[0]
    done = run("explain", clip, "--model", graph, "--outputs", "probabilities", "--pool", "max", "--json")
    found = json.loads(done.stdout)
    assert found["edges"][-1] == pytest.approx(5, abs=0.05) and not found["target_name"].isdigit()
    assert max(value for value in found["ff"].values() if value) <= 2 * logit(511 / 512)


def test_the_bundled_study_can_be_recomputed(real_data):
    as_if_fetched("sounds")
    study, task = earmark.load_study("sounds"), earmark.load_task("sounds")
    assert study.clips == task.clips and len(study.clips) == 50 and not study.failed
    model, recording = task.model.load(), task.recording(task.clips[25])
    queries = Queries(model, recording.clip(model))
    target = recording.class_to_explain(queries)
    [event] = recording.truth(model.classes[target], model.classes)
    assert len(recording.events) == 2 and event.label == recording.name.partition("/")[0] and event.high
    for method in (study.systems["Plain occlusion"], study.systems["Onset-effect"]):
        stored = study.details(method, ["importance"]).loc[recording.name, "importance"]
        # On another processor, an 8-bit network rounds some answers to the next step.
        assert np.corrcoef(built_in_explainer(method).run(queries, target).importance, stored)[0, 1] > 0.8
