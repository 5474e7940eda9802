import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import earmark
from earmark import Event
from earmark.tasks.task_file import TaskFile
from tests.helpers import noise, write_long_task, write_wav


def rewritten(task_file, text):
    task_file.write_text(f'model = "model.py:model"\n{text}', encoding="utf-8")
    return earmark.load_task(task_file)


def test_paths_are_relative_to_the_file(task_file, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    task = earmark.load_task("task/mine.toml")
    assert (task.name, task.clips, task.unmatched) == ("mine", ["a", "b", "c"], [])
    assert task.recording("b").events == [Event(0.4, 0.8, "loud")]
    assert task.model.load().classes == ("quiet", "loud")


def test_unmatched_clips_and_rows_are_reported(task_file):
    (task_file.parent / "audio/c.wav").rename(task_file.parent / "audio/d.wav")
    task = earmark.load_task(task_file)
    assert task.unmatched == ["1 clip(s) have no labels: 'd'.", "1 name(s) in the labels match no clip: 'c.wav'."]
    assert task.recording("d").events is None


def test_label_files_beside_clips_and_classes_from_folders(task_file):
    for kind, name in (("loud", "x.txt"), ("quiet", "x.Table.1.selections.txt")):
        write_wav(task_file.parent / "set" / kind / "x.wav", noise(1))
        (task_file.parent / "set" / kind / name).write_text(f"0\t1\t{kind}\n")
    task = rewritten(task_file, 'clips = "set"\nlabels = "set"\ntarget_from = "folder"')
    recordings = list(map(task.recording, task.clips))
    assert [(e.name, e.true_class, e.events[0].label) for e in recordings] == [
        ("loud/x", "loud", "loud"),
        ("quiet/x", "quiet", "quiet"),
    ]


def test_listed_excerpts_are_the_clips_and_their_recordings_stay_open(task_file):
    (task_file.parent / "parts.csv").write_text("file,start,end,label\nb,0.2,1.2,loud\nb,1,2,quiet\n")
    task = rewritten(task_file, 'clips = "audio"\nlabels = "labels.csv"\nexcerpts = "parts.csv"')
    assert task.clips == ["b at 0.20 s, loud", "b at 1.00 s, quiet"] and task.names == ["a", "b", "c", *task.clips]
    first, second = map(task.recording, task.clips)
    assert (first.start, first.end, first.true_class, first.truth("loud")) == (
        0.2,
        1.2,
        "loud",
        [Event(0.4, 0.8, "loud")],
    )
    assert second.true_class == "quiet" and not second.truth("quiet") and task.recording("c").end is None


def test_a_star_as_label_takes_every_event(task_file):
    (task_file.parent / "labels.csv").write_text("file,start,end,label\na,0.1,0.3,one\na,1,1.5,two\n")
    task = rewritten(task_file, 'clips = "audio"\nlabels = "labels.csv"\nlabel = "*"\ntarget = "loud"')
    assert [event.label for event in task.recording("a").truth("loud")] == ["one", "two"]


def test_an_excerpt_holds_the_event_on_the_recordings_clock(task_file):
    task = rewritten(task_file, 'clips = "audio"\nlabels = "labels.csv"\nexcerpt_seconds = 1\ntarget_from = "label"')
    model, recording = task.model.load(), task.recording("c")
    clip = recording.clip(model)
    assert 0 < clip.start < 0.5 and clip.seconds == 1 and recording.true_class == "loud"
    assert earmark.auc(earmark.explain(model, clip.audio, start=clip.start), recording.events) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "`clips` is missing"),
        ('clips = "audio"\nlables = "x"', "`lables` is not a known key"),
        ('clips = "nowhere"', "found no .* in 'nowhere'"),
        ('clips = "audio"\nformat = 2', "`format`"),
        ('clips = "audio"\ntarget_from = "count"', "need `labels`"),
        ("clips = audio", "not valid TOML.*line 2"),
    ],
)
def test_a_mistake_in_a_task_file_is_named(task_file, text, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        rewritten(task_file, text)


VALUES = [
    '"audio"',
    '"labels.csv"',
    '"count"',
    '"label"',
    '""',
    '"a\\u0000"',
    '"~nobody-here/x"',
    '"["',
    "-1",
    "0.5",
    "nan",
    "true",
    "[]",
    "{}",
]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(st.sampled_from(list(TaskFile.model_fields)), st.sampled_from(VALUES), max_size=3),
    st.binary(max_size=3),
)
def test_any_task_file_gives_a_task_or_an_earmark_error(task_file, values, junk):
    values = {"model": '"drums"', "clips": '"audio"', "labels": '"labels.csv"'} | values
    task_file.write_bytes(
        "".join(f"{key} = {value}\n" for key, value in values.items()).encode() + junk * (len(junk) == 3)
    )
    with contextlib.suppress(earmark.EarmarkError):
        task = earmark.load_task(task_file)
        assert task.recording(task.clips[0]).source.is_file()


def test_a_label_file_belongs_to_the_recording_that_it_is_named_after_or_lies_beside(task_file):
    folder = task_file.parent / "set"
    for place in ("train/a", "train/b", "test/b"):
        write_wav(folder / f"{place}.wav", noise(2))
    table = "Selection\tBegin Time (s)\tEnd Time (s)\tCommon Name\tBegin Path\n1\t0\t1\towl\tC:\\rec\\a.wav\n"
    (folder / "a.BirdNET.selection.table.txt").write_text(table)
    for _ in range(2):
        task = rewritten(task_file, 'clips = "set/train"\nlabels = "set"')
        assert [task.recording(name).events for name in "ab"] == [[Event(0, 1, "owl")], None]
        (folder / "test/b.txt").write_text("0\t1\towl\n")


def test_a_task_file_answers_the_readers_questions(task_file):
    write_wav(task_file.parent / "audio/a.wav", [noise(2), -noise(2)])
    task_file.with_name("labels.csv").write_bytes("take,start,end,who,what\na,0,1,x,せき\nb,1,2,y,z\n".encode("sjis"))
    keys = 'clips = "audio"\nlabels = "labels.csv"\n'
    for key, value in (("encoding", "shift_jis"), ("label_column", "what"), ("channel", 1)):
        with pytest.raises(earmark.EarmarkError, match=f"`{key}`"):
            rewritten(task_file, keys).recording("a").audio(16000)
        keys += f"{key} = {value!r}\n"
    recording = rewritten(task_file, keys).recording("a")
    assert recording.events == [Event(0, 1, "せき")] and recording.audio(16000) @ noise(2) < 0


def test_each_event_is_an_example_of_its_own_class(tmp_path):
    task = earmark.load_task(write_long_task(tmp_path, more="each_event = true"))
    assert task.clips == ["night at 3.20 s, LOBI", "night at 11.60 s, HIBI", "night at 16.10 s, LOBI"]
    scores = earmark.run_study(task, tmp_path / "study", paper=False, jobs=1).scores.set_index("clip").loc[task.clips]
    assert scores["target"].tolist() == [0, 1, 0] and (scores["auc"] > 0.95).all()


def test_a_study_takes_a_long_clips_best_window(tmp_path):
    study = earmark.run_study(
        write_long_task(tmp_path, more='target = "Low Bird"'), tmp_path / "study", paper=False, jobs=1
    )
    row = study.details(study.methods[0], ["edges", "auc"]).iloc[0]
    assert row["edges"][0] in (15.5, 16) and row["auc"] == 1
