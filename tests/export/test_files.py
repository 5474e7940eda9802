import io
import json
import re
import shlex
import shutil
import subprocess
from xml.etree import ElementTree

import av
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import earmark
from earmark.views import stars
from earmark.views.catalog import Catalog
from earmark.views.view import View
from tests.helpers import AWKWARD, DRUM_CLIP, run, write_task


@pytest.fixture
def starred(tmp_path):
    task = write_task(tmp_path / "task", [AWKWARD, "b"], name=AWKWARD)
    stars.add_stars(
        {
            View(task="mine", clip=AWKWARD): stars.Star(AWKWARD + "\n\x07</script>^^M\\input{x}"),
            View(task="drums", clip="drums-003"): stars.Star(),
        }
    )
    return task


@pytest.mark.parametrize(("width", "pixels"), [("one", 990), ("two", 2070)])
def test_figures_have_a_columns_width_and_a_record(starred, tmp_path, width, pixels):
    for kind in ("png", "svg", "pdf"):
        earmark.export_stars(tmp_path / f"a.{kind}", tasks=[starred], width=width)
    image = Image.open(tmp_path / "a.png")
    assert image.width == pixels and "--task mine.toml" in image.info["Description"]
    assert str(tmp_path) not in image.info["Description"]
    assert AWKWARD in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert b"/Type3" not in pdf and float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(
        pixels / 300 * 72
    )


def test_tables_keep_text_as_text(starred, tmp_path):
    for kind in ("csv", "tex"):
        earmark.export_stars(tmp_path / f"a.{kind}", tasks=[starred])
    table = pd.read_csv(tmp_path / "a.csv")
    assert table["clip"].tolist() == [f"mine / {AWKWARD}", "drums / drums-003"] and table["AUC"][0] == 1
    assert table["note"][0].startswith("'=") and "earmark export stars" in table["made_with"][0]
    body = "\n".join(line for line in (tmp_path / "a.tex").read_text("utf-8").splitlines() if not line.startswith("%"))
    body = body.replace(r"\allowbreak{}", "")
    assert r"\textless{}b\textgreater{}a\&b" in body and r"100\%\_\$x\$" in body and r"\input" not in body


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(("width", "inches"), [("one", 3.3), ("two", 6.9)])
def test_every_table_compiles_and_fits_its_width(starred, tmp_path, width, inches):
    note = "[a] = <&%_#$^~\\{} é − ą ð « 🐦 " + "W" * 90 + " word" * 350
    stars.add_stars({View(task="drums", clip="drums-003", seed=seed): stars.Star(note) for seed in range(1, 9)})
    earmark.export_stars(tmp_path / "a.tex", tasks=[starred], width=width)
    earmark.export_grid("drums", tmp_path / "b.tex", metric="ff_20", width=width)
    earmark.export_rankings("hans-twin", tmp_path / "c.tex", ff="ff_33", width=width)
    pair = ("export", "overlay", "hans", "beep-001", "--versus", "model=hans-twin", "--width", width)
    run(*pair, "--out", tmp_path / "d.tex", check=True)
    tables = "".join(rf"\input{{{name}}}\par" for name in "abcd")
    (tmp_path / "main.tex").write_text(
        rf"\documentclass[12pt]{{article}}\usepackage{{booktabs}}\textwidth={inches}in\begin{{document}}{tables}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout
    assert "Rank correlation" in (tmp_path / "d.tex").read_text() and "seed 8" in (tmp_path / "a.tex").read_text()


def test_a_long_set_runs_over_pages_and_too_long_a_picture_is_refused_before_any_work(tmp_path, monkeypatch):
    stars.add_stars({View(task="drums", clip=f"drums-00{number}"): stars.Star() for number in range(1, 8)})
    earmark.export_stars(tmp_path / "a.pdf", width="one")
    heights = re.findall(rb"MediaBox \[ 0 0 [\d.]+ ([\d.]+)", (tmp_path / "a.pdf").read_bytes())
    assert len(heights) > 1 and max(map(float, heights)) <= 9 * 72
    stars.add_stars({View(task="drums", clip="drums-001", seed=seed): stars.Star() for seed in range(60)})
    monkeypatch.delattr(Catalog, "assessed")
    with pytest.raises(earmark.EarmarkError, match="at most 60"):
        earmark.export_stars(tmp_path / "a.png")


def test_the_video_has_the_sound_and_a_moving_playhead(drums, tmp_path):
    audio = earmark.load_audio(DRUM_CLIP)
    earmark.export_overlay(earmark.explain(drums, audio), tmp_path / "a.mp4", events=[(1, 2)], title=AWKWARD)
    assert np.corrcoef(earmark.load_audio(tmp_path / "a.mp4")[: len(audio)], audio)[0, 1] > 0.9
    with av.open(tmp_path / "a.mp4") as container:
        assert container.streams.video[0].codec_context.colorspace == 1  # BT.709
        assert "earmark.explain(model, audio" in container.metadata["comment"]
        frames = [frame.to_ndarray(format="gray").astype(int) for frame in container.decode(video=0)]
    places = [(frames[0] - frame).sum(axis=0).argmax() for frame in frames[20::20]]
    assert len(frames) == np.ceil(len(audio) / 16000 * 25) and frames[0].shape == (720, 1280)
    assert np.diff(places).min() > 150 and np.ptp(np.diff(places)) < 8


@pytest.mark.parametrize(
    "arguments",
    [
        (
            "export",
            "overlay",
            "mine",
            AWKWARD,
            "--task",
            "task/mine.toml",
            "--seed",
            2,
            "--versus",
            "surrogate=lr&samples=200",
            "--out",
        ),
        (
            "export",
            "overlay",
            "drums",
            "drums-004",
            "--all-six",
            "--sampling",
            "pooled",
            "--samples",
            400,
            "--width",
            "one",
            "--out",
        ),
        ("export", "stars", "--task", "task/mine.toml", "--out"),
        ("export", "rankings", "drums", "--ff", "ff_33", "--mask", "zeros", "--out"),
        ("export", "grid", "drums", "--metric", "ff_adapt", "--out"),
        ("explain", "task/audio/b.wav", "--model", "task/model.py:model", "--plot"),
    ],
)
def test_the_recorded_command_makes_the_same_file(starred, tmp_path, arguments):
    run(*arguments, "a.png", cwd=tmp_path, check=True)
    first = Image.open(io.BytesIO((tmp_path / "a.png").read_bytes()))
    (tmp_path / "a.png").unlink()
    _, command, settings = first.info["Description"].splitlines()
    run(*shlex.split(command)[2:], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(first, Image.open(tmp_path / "a.png"))
    assert "seed" in json.dumps(json.loads(settings.removeprefix("Settings: ")))


def test_the_rankings_table_holds_the_studys_means(tmp_path):
    earmark.export_rankings("drums", tmp_path / "a.csv")
    table, scores = pd.read_csv(tmp_path / "a.csv", index_col="system"), earmark.load_study("drums").scores
    assert table.loc["Default", "AUC low"] < table.loc["Default", "AUC"] < table.loc["Default", "AUC high"]
    assert table.loc["Default", "AUC"] == pytest.approx(scores.query("method == 'search-soft-adaptive'")["auc"].mean())
