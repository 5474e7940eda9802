import json

import pytest

import earmark
from earmark import Event
from earmark.reading.labels import LabelOptions
from earmark.reading.labels.files import read_labels, target_events
from earmark.reading.labels.matching import match_names


@pytest.mark.parametrize(
    ("name", "options", "count", "first"),
    [
        ("audacity_spectral.txt", {}, 18, (0.101385, 0.36752, "SP")),
        ("audacity_unnamed.txt", {}, 5, (0.724966, 1.150846, "")),
        ("raven.selections.txt", {}, 6, (154.387793, 154.911598, "EATO")),
        ("desed.tsv", {"clip": "x/G5wlhYFdlxw_508_518.flac"}, 4, (0, 10, "Running_water")),
        ("dcase_headerless.txt", {"label": "Alert"}, 5, (21.64715, 23.00552, "alert")),
        ("audioset_strong.tsv", {"clip": "Y0Jq6WJLLSIk.wav", "duration": 10}, 2, (4.873, 6.585, "/t/dd00002")),
        ("audioset_strong.tsv", {"clip": "0Jq6WJLLSIk_4_14.wav"}, 2, (4.873, 6.585, "/t/dd00002")),
        ("audioset_strong.tsv", {"clip": "0Jq6WJLLSIk.m4a", "duration": 95}, 2, (8.873, 10.585, "/t/dd00002")),
        ("scaper.jams", {}, 4, (0, 10, "park")),
        (
            "label_studio.json",
            {"clip": "25-10-19_1103-costarica-hermosa-5.alog.wav"},
            1,
            (397.511458, 617.932503, "first_crack"),
        ),
        ("praat_long_utf16.TextGrid", {"tier": "phonemes"}, 15, (0.06835, 0.088677, "ð")),
        ("praat_short.TextGrid", {"tier": "phone"}, 14, (0.31542, 0.385268, "m")),
        ("elan_export.TextGrid", {}, 13, (0.064691, 0.08439, "B")),
    ],
)
def test_real_files(real_data, name, options, count, first):
    events = earmark.load_events(real_data / "annotations" / name, **options)
    assert len(events) == count
    assert (round(events[0].start, 6), round(events[0].end, 6), events[0].label) == first


def test_real_files_without_rows_or_with_a_choice_to_make(real_data):
    folder = real_data / "annotations"
    assert earmark.load_events(folder / "raven_no_rows.selections.txt") == []
    for name, cause in (
        ("praat_short.TextGrid", "several tiers.*'phone', 'word'"),
        ("desed.tsv", "Choose one with `clip`"),
    ):
        with pytest.raises(earmark.EarmarkError, match=cause):
            earmark.load_events(folder / name)
    words = earmark.load_events(real_data / "recordings/speech/4088-158077-0018.TextGrid", label="little")
    assert words == [Event(7.55, 7.78, "little")]


GRID = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n2\n<exists>\n1\n"IntervalTier"\n"words"\n0\n2\n3\n'
INTERVALS = '0\n0.5\n""\n0.5\n1\n"hi"\n1\n2\n"you"\n'


def test_a_textgrid_is_read_whole_or_not_at_all(tmp_path):
    path = tmp_path / "a.TextGrid"
    path.write_text((GRID + INTERVALS).strip())
    assert earmark.load_events(path) == [Event(0.5, 1, "hi"), Event(1, 2, "you")]
    path.write_text(GRID + INTERVALS[:-10])
    with pytest.raises(earmark.EarmarkError, match="not a whole TextGrid"):
        earmark.load_events(path)


def test_jams_and_label_studio(tmp_path):
    region = {"start": 1, "end": 3, "labels": ["dog"]}
    cancelled = {"was_cancelled": True, "result": [{"value": region | {"end": 9}}]}
    for document, clip in (
        ({"annotations": [{"namespace": "tag", "data": [{"time": 1, "duration": 2, "value": "dog"}]}]}, ""),
        (
            [
                {
                    "data": {"audio": "/data/upload/1/0a1b2c3d-a%20b.wav"},
                    "annotations": [cancelled, {"result": [{"value": region}]}],
                }
            ],
            "a b.wav",
        ),
        ([{"audio": "/data/local-files/?d=set/a.wav", "label": [region]}], "a.wav"),
    ):
        (tmp_path / "a.json").write_text(json.dumps(document))
        assert read_labels(tmp_path / "a.json", LabelOptions()) == {clip: [Event(1, 3, "dog")]}


@pytest.mark.parametrize(("end", "hint"), [(7, "at 5.00 s.$"), (4200, "milliseconds"), (67200, "samples")])
def test_times_past_the_end_name_file_line_and_likely_unit(tmp_path, end, hint):
    (tmp_path / "a.txt").write_text(f"0\t1\ta\n2\t{end}\tb\n")
    with pytest.raises(earmark.EarmarkError, match=rf"a\.txt, line 2.*{hint}"):
        earmark.load_events(tmp_path / "a.txt", duration=5)


def test_names_match_without_suffix_or_case_and_folders_break_ties():
    files = ["/d/cat/1.wav", "/d/dog/1.wav", "/d/Take 2.v1.flac"]
    found = match_names(files, ["dog\\1.WAV", "take 2.v1", "gone.wav"])
    assert found == {"/d/dog/1.wav": ["dog\\1.WAV"], "/d/Take 2.v1.flac": ["take 2.v1"]}
    with pytest.raises(earmark.EarmarkError, match="fit both"):
        match_names(files, ["1.wav"])


def test_single_letters_keep_their_case(tmp_path):
    (tmp_path / "phones.txt").write_text("0\t1\tS\n1\t2\ts\n")
    assert earmark.load_events(tmp_path / "phones.txt", label="s") == [Event(1, 2, "s")]


def test_the_ground_truth_is_never_guessed_among_labels():
    events = [Event(0, 1, "Dog"), Event(1, 2, "cat")]
    assert target_events(events, None, "dog") == events[:1]
    with pytest.raises(earmark.EarmarkError, match="--label"):
        target_events(events, None, "animal")
