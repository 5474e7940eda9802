import json
import resource

import numpy as np
import pytest

import earmark
from tests.helpers import DRUM_CLIP, DRUM_LABELS, noise, run, write_model, write_wav

DRUMS = ("explain", DRUM_CLIP, "--model", "drums")


def test_json_equals_the_library(drums):
    found = json.loads(run(*DRUMS, "--labels", DRUM_LABELS, "--label", "kick", "--seed", 3, "--json", "--trust").stdout)
    audio, kicks = earmark.load_audio(DRUM_CLIP), earmark.load_events(DRUM_LABELS, label="kick", clip=DRUM_CLIP)
    result = earmark.explain(drums, audio, seed=3)
    assert found["importance"] == result.importance.tolist() and found["target"] == 3
    assert found["auc"] == earmark.auc(result, kicks) and found["stability"] == result.trust.stability
    assert found["ff"]["adapt"] == earmark.faithfulness(drums, audio, result, top=kicks)


def test_undefined_values_are_null_and_a_models_prints_stay_out(tmp_path):
    model = write_model(tmp_path, bias="(print('noise') or 8)")
    found = json.loads(run("explain", DRUM_CLIP, "--model", f"{model}:model", "--json").stdout)
    assert found["auc"] is None and found["ff"]["adapt"] is None and found["ff"]["20"] > 0


def test_an_excerpt_stays_on_the_recordings_clock(tmp_path):
    audio = noise(700, level=0.002)
    audio[650 * 16000 :][:8000] *= 100
    (tmp_path / "long.txt").write_text("3\t4\tburst\n650\t650.5\tburst\n")
    arguments = ["explain", write_wav(tmp_path / "long.wav", audio), "--model", f"{write_model(tmp_path)}:model"]
    found = json.loads(
        run(
            *arguments, "--target", "loud", "--labels", tmp_path / "long.txt", "--start", 648, "--end", 653, "--json"
        ).stdout
    )
    assert found["auc"] == 1 and 650 <= found["edges"][np.argmax(found["importance"])] < 650.5


def test_a_real_recording(real_data):
    recording = sorted((real_data / "recordings/cough/test/cough").glob("*.flac"))[0]
    printed = run("explain", recording, "--model", "cough", "--labels", recording.with_suffix(".txt")).stdout
    assert "the model says “cough”" in printed and "loudness control" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("explain", "gone.wav", "--model", "drums"), "gone.wav"),
        (("explain", DRUM_CLIP), "--model"),
        ((*DRUMS, "--target", "9"), "Unknown class"),
        ((*DRUMS, "--samples", "many"), "--samples"),
        ((*DRUMS, "--surrogate", "lr", "--samples", 5), "Too few samples"),
        ((*DRUMS, "--labels", DRUM_LABELS), "--label"),
        ((*DRUMS, "--plot", "a.gif"), "'pdf'"),
        ((*DRUMS, "--plot", DRUM_CLIP / "a.html"), "Cannot write"),
        (("study", "nothing.toml", "--out", "x"), "no task file"),
        (("study", "drums", "--out", "x", "--clips", 1, "--samples", 20, "--surrogate", "lr"), "Too few samples"),
        (("app", "--task", "nothing.toml"), "no task file"),
        (("export", "stars", "--out", "a.pdf"), "No example is starred"),
        (("export", "overlay", "drums", "nope", "--out", "a.pdf"), "no clip 'nope'"),
    ],
)
def test_a_mistake_is_one_line_without_a_traceback(tmp_path, arguments, cause):
    done = run(*arguments, cwd=tmp_path)
    assert done.returncode and (not done.stdout or done.stdout.startswith("This takes about"))
    assert done.stderr.count("\n") == 1 and cause in done.stderr


def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    (tmp_path / "rows.txt").write_text("0\t1\n" * 3_000_002)
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(2**33)
    for arguments, cause in (
        ((*DRUMS, "--labels", "rows.txt"), "3,000,000 rows"),
        ((*DRUMS, "--labels", "huge.txt"), "256 MB"),
        ((*DRUMS, "--samples", 10**8), "100000"),
        ((*DRUMS, "--segment", 0.0001), "6000"),
        ((*DRUMS, "--segment", 0.001, "--samples", 10**5), "at most"),
        (("explain", write_wav(tmp_path / "long.wav", noise(1).repeat(601)), "--model", "drums"), "600 s"),
    ):
        done = run(*arguments, cwd=tmp_path, preexec_fn=capped)
        assert done.returncode == 1 and cause in done.stderr


def test_init_then_study(task_file):
    folder = task_file.parent
    assert "3 clips, labels from labels.csv" in run("init", ".", "--model", "model.py:model", cwd=folder).stdout
    assert "exists already" in run("init", ".", "--model", "model.py:model", cwd=folder).stderr
    done = run(
        "study",
        folder / "task.toml",
        "--out",
        folder / "out",
        "--samples",
        200,
        "--sampling",
        "pooled",
        "--mask",
        "zeros",
    )
    assert done.returncode == 0 and all(name in done.stdout for name in ("Default", "SHAP-zeros", "Loudness (control)"))
    assert "noise" not in done.stdout


def test_drum_clips_from_a_folder_of_hits(tmp_path):
    for seed, drum in enumerate(("Kick", "snare", "tom", "cymbal")):
        write_wav(tmp_path / "kit" / drum / "hit.WAV", noise(0.3, seed), rate=44100)
    run("drum-clips", tmp_path / "mine", "--hits", tmp_path / "kit", "--clips", 5, check=True)
    task = earmark.load_task(tmp_path / "mine/task.toml")
    assert sorted(task.recording(name).true_class for name in task.clips) == [1, 2, 3, 4, 5]
