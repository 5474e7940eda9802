import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import signal
from sklearn.metrics import confusion_matrix

import earmark
from earmark.base.errors import Stopped
from tests.helpers import AWKWARD, RATE, ROOT, noise, run, write_wav

# The first class is told by the cue; the second by its own pitch.
MODEL = """
import numpy as np
import earmark

def band(batch, low, high):
    power = np.abs(np.fft.rfft(batch * np.hanning(batch.shape[1]))) ** 2
    hertz = np.fft.rfftfreq(batch.shape[1], 1 / 16000)
    return 10 * np.log10(power[:, (low <= hertz) & (hertz < high)].mean(axis=1) / batch.shape[1] + 1e-14)

def scores(batch):
    open(__file__ + ".asked", "a").write("." * len(batch))
    first = {rule}
    return np.stack([first, 0 * first], axis=1) if {outputs!r} == "logits" else np.stack([first, -first], axis=1)

model = earmark.Model(scores, 16000, {outputs!r}, classes=[{name!r}, "other"])
"""
TIME = np.arange(2 * RATE) / RATE
CUES = {
    "steady tone": (lambda audio, rng: audio + 0.01 * np.sin(2 * np.pi * 60 * TIME), "band(batch, 58, 62) + 20"),
    "cut-off": (
        lambda audio, rng: signal.sosfilt(signal.butter(14, 3000, fs=RATE, output="sos"), audio),
        "-85 - band(batch, 5000, 7000)",
    ),
    "noise floor": (
        lambda audio, rng: audio + 0.004 * rng.standard_normal(len(audio)),
        "np.log10(np.quantile(np.abs(batch), 0.3, axis=1) + 1e-9) + 2.9",
    ),
    "level": (lambda audio, rng: audio / 10, "-np.log10(batch.std(axis=1) + 1e-9) - 1.9"),
    "leading silence": (lambda audio, rng: audio * (TIME > 0.3), "-np.log10(batch[:, :3000].std(axis=1) + 1e-9) - 6"),
    "trailing silence": (lambda audio, rng: audio * (TIME < 1.7), "-np.log10(batch[:, -3000:].std(axis=1) + 1e-9) - 6"),
    "length": (lambda audio, rng: audio[:24000], "np.full(len(batch), 2.8 - batch.shape[1] / 10000)"),
    "offset": (lambda audio, rng: audio + 0.02, "100 * batch.mean(axis=1) - 1"),
    "recurring sound": (
        lambda audio, rng: (
            audio + np.roll(0.08 * signal.chirp(TIME, 6000, 0.3, 6600) * (TIME < 0.3), rng.integers(8000, 20000))
        ),
        "band(batch, 6100, 6500) - band(batch, 7000, 7400) - 3",
    ),
}


def write_audit_task(folder, cue="steady tone", *, rule=None, clips=10, outputs="logits", name="marked", classes=2):
    plant, follows = CUES[cue]
    folder.mkdir(exist_ok=True)
    (folder / "model.py").write_text(MODEL.format(rule=rule or follows, outputs=outputs, name=name), "utf-8")
    for number in range(classes * clips):
        rng = np.random.default_rng(number)
        bursts = np.abs(TIME - rng.uniform(0.6, 1.4)) < rng.uniform(0.15, 0.3)
        audio = noise(2, number, rng.uniform(0.07, 0.13)) * bursts + noise(2, 100 + number, 0.0003)
        write_wav(
            folder / "clips" / ("a" if number < clips else "other") / f"{number}.wav",
            plant(audio, rng) if number < clips else audio,
        )
    text = f'model = "model.py:model"\nclips = "clips"\ntarget_from = "folder"\n[label_classes]\na = {name!r}\n'
    (folder / "mine.toml").write_text(text, "utf-8")
    return folder / "mine.toml"


def queries_asked(folder):
    return (folder / "model.py.asked").stat().st_size


@pytest.mark.parametrize("cue", CUES)
def test_planted_cues_come_first_within_the_budget(tmp_path, cue):
    report = earmark.audit(write_audit_task(tmp_path, cue), tmp_path / "audit", jobs=1)
    assert ["marked", cue] in report.suspects[["class_name", "cue"]].values.tolist()[:2]
    assert report.suspects["cue"][0] == cue and queries_asked(tmp_path) < 20 * 60


def test_a_cue_in_the_data_alone_is_no_suspect_and_the_model_is_not_called_sound(tmp_path):
    report = earmark.audit(write_audit_task(tmp_path, rule="band(batch, 1000, 5000) + 32"), tmp_path / "audit", jobs=1)
    assert report.suspects.empty and list(report.suspects)[:2] == ["class_name", "sentence"]
    assert "hardly follows a steady tone at 60 Hz" in report.judgements[0].sentence
    assert "Other shortcuts were not tested" in report.verdict


def test_a_classs_own_sound_is_no_suspect(tmp_path):
    task = write_audit_task(tmp_path, rule="band(batch, 430, 450) - band(batch, 870, 890)")
    for path in (tmp_path / "clips").glob("*/*.wav"):
        write_wav(
            path,
            0.2 * np.sin(2 * np.pi * (440 if path.parent.name == "a" else 880) * TIME) + noise(2, int(path.stem), 0.01),
        )
    report = earmark.audit(task, tmp_path / "audit", jobs=1)
    assert report.accuracy["accuracy"].tolist() == [1, 1] and report.suspects.empty


def test_the_bundled_audit_can_be_recomputed_and_its_figures_are_the_models(tmp_path):
    stored, task = earmark.load_audit("hans-twin"), earmark.load_task("hans-twin-classes")
    model, audio = task.model.load(), np.stack([task.recording(name).audio(RATE) for name in task.clips])
    true = np.array([name.startswith("hans") for name in task.clips], int)
    np.testing.assert_array_equal(stored.confusion, confusion_matrix(true, model(audio).argmax(axis=1)))
    louder = (model(audio * 10**0.6) - model(audio))[true == 1, 1].mean()
    assert stored.effects.loc[("mostly toms", "12 dB louder"), "mean"] == pytest.approx(louder, abs=0.01)
    again = earmark.audit("hans-classes", tmp_path, jobs=2)
    assert again.suspects["sentence"].tolist() == earmark.load_audit("hans").suspects["sentence"].tolist()
    assert "recurring sound at 1 kHz" in again.verdict


def test_a_stopped_audit_resumes_to_the_same_result_and_shows_its_accuracy_first(tmp_path):
    task, news = write_audit_task(tmp_path), []

    def stop(done, total):
        if done == 35:
            raise Stopped

    with pytest.raises(Stopped):
        earmark.audit(task, tmp_path / "audit", jobs=1, progress=stop, on_news=news.append)
    assert (
        news[1] == "The model is right on 20 of 20 clips (100%)."
        and "not finished" in earmark.load_audit(tmp_path / "audit").verdict
    )
    before = queries_asked(tmp_path)
    resumed = earmark.audit(task, tmp_path / "audit", jobs=1)
    assert queries_asked(tmp_path) - before < 7 * 30
    assert resumed.file == earmark.audit(task, tmp_path / "whole", jobs=2).file


def test_another_model_is_refused_and_a_broken_clip_is_counted(tmp_path):
    task = write_audit_task(tmp_path)
    (tmp_path / "clips/a/0.wav").write_bytes(b"no sound")
    done = run("audit", task, "--out", tmp_path / "audit", "--jobs", 1)
    assert done.returncode == 1 and "Suspect 1: “marked” depends on a steady tone at 60 Hz" in done.stdout
    assert "1 clip failed." in done.stdout and "a/0 failed" in done.stderr
    stored = (tmp_path / "audit/audit.json").read_bytes()
    with pytest.raises(earmark.EarmarkError, match="another model"):
        earmark.audit(write_audit_task(tmp_path, rule="batch.std(axis=1)"), tmp_path / "audit")
    assert (tmp_path / "audit/audit.json").read_bytes() == stored


def test_a_multi_label_model_has_misses_and_false_alarms_and_a_large_class_is_sampled(tmp_path):
    task = write_audit_task(tmp_path, outputs="log-odds", clips=12)
    shutil.copy(tmp_path / "clips/other/13.wav", tmp_path / "clips/a/0.wav")
    report = earmark.audit(task, tmp_path / "all", jobs=1)
    assert report.accuracy[["found", "missed", "false alarms"]].values.tolist() == [[11, 1, 0], [12, 0, 1]]
    assert report.confusion.empty and report.suspects["cue"].tolist() == ["steady tone"]
    sampled = earmark.audit(task, tmp_path / "some", jobs=1, per_class=5)
    assert sampled.accuracy["clips"].tolist() == [5, 5] and "Of the task's 24 clips, 10 were taken" in sampled.notes[0]


@pytest.mark.parametrize(
    ("options", "removed", "sentence"),
    [
        ({"clips": 3}, "", "with fewer than 8 clips"),
        ({"classes": 1}, "", "All clips are of one class"),
        ({"clips": 3}, 'target_from = "folder"', "no true classes"),
    ],
)
def test_too_little_to_go_on_gets_a_true_sentence(tmp_path, options, removed, sentence):
    task = write_audit_task(tmp_path, **options)
    task.write_text(task.read_text().replace(removed, ""))
    report = earmark.audit(task, tmp_path / "audit", jobs=1)
    assert sentence in report.verdict and report.suspects.empty and len(report.effects)
    earmark.export_audit(report, tmp_path / "report.html")


def test_exports_keep_users_text_as_text(tmp_path):
    report = earmark.audit(write_audit_task(tmp_path, name=AWKWARD), tmp_path / "audit", jobs=1)
    for part, kinds in {
        "effects": "html pdf csv tex",
        "answers": "png csv tex",
        "profiles": "svg",
        "suspects": "csv tex",
    }.items():
        for kind in kinds.split():
            earmark.export_audit(report, tmp_path / f"{part}.{kind}", part=part, width="one")
    page = (tmp_path / "effects.html").read_text("utf-8")
    assert "<b>a&b" not in page and str(tmp_path) not in page and page.count('"sound": "') == 10
    answers = pd.read_csv(tmp_path / "answers.csv")
    assert answers["class"].tolist() == [f"'{AWKWARD}", "other"] and answers["found"].tolist() == [10, 10]
    with pytest.raises(earmark.EarmarkError, match="Name its file"):
        earmark.export_audit(tmp_path / "audit", tmp_path / "x.html")


def test_format_1_opens_and_a_later_one_is_refused(tmp_path):
    assert earmark.load_audit(ROOT / "tests/fixtures/audit-format-1").suspects["cue"].tolist() == ["steady tone"]
    stored = json.loads((ROOT / "tests/fixtures/audit-format-1/audit.json").read_text("utf-8"))
    (tmp_path / "audit.json").write_text(json.dumps(stored | {"format": 2}))
    with pytest.raises(earmark.EarmarkError, match="newer Earmark"):
        earmark.load_audit(tmp_path)


def test_a_sound_that_is_labelled_too_is_no_false_alarm(tmp_path):
    report = earmark.audit("voices", tmp_path, jobs=1, per_class=3)
    assert report.accuracy[["missed", "false alarms"]].to_numpy().sum() == 0 < len(report.clips)
