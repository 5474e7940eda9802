"""No column that could change a table's meaning is ignored, and what is unclear is asked."""

import json

import pytest
from praatio import textgrid

import earmark
from earmark import Event
from earmark.base.errors import Question
from earmark.reading.labels.files import target_events
from earmark.reading.labels.writing import audacity_labels

OWL = [(1, 1.5, "owl")]
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
BOX = "1\tSpectrogram 1\t1\t1\t1.5\t40\t900"


@pytest.fixture
def read(tmp_path):
    def events(text, name="labels.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return earmark.load_events(tmp_path / name, **options)

    return events


def spans(events):
    return [(event.start, event.end, event.label) for event in events]


@pytest.mark.parametrize("column", ["audio_path", "wav_file", "recording_id", "slice_file_name", "whatever"])
@pytest.mark.parametrize("suffix", ["", ".wav"])
def test_any_column_that_names_the_clips_parts_them(read, column, suffix):
    text = f"{column},start,end,label\na{suffix},1,1.5,owl\nb{suffix},2,3,owl\n"
    assert spans(read(text, clip="a.flac")) == OWL
    for clip in (None, "c.flac"):
        with pytest.raises(earmark.EarmarkError, match=r"clip|no rows"):
            read(text, clip=clip)


@pytest.mark.parametrize(
    "text",
    [
        "label,onset_s,offset_s,onset_sample,offset_sample,notated_path,annot_path,sequence,annotation\n"
        "owl,1.0,1.5,16000,24000,a.flac,a.txt,0,0\nwren,2.5,3.0,40000,48000,b.flac,b.txt,0,1\n",
        "segment_id,start,end,label,present\na,0,1,owl,NOT_PRESENT\na,1,1.5,owl,PRESENT\n",
        "start,end,label,status\n0,1,owl,absent\n1,1.5,owl,present\n",
        "file,start_time,end_time,owl\na.flac,1,1.5,1\na.flac,2,4,0\n",
        "Audiofilename,Starttime,Endtime,owl,wren\na.flac,1,1.5,POS,NEG\na.flac,2,3,UNK,NEG\n",
        f"{RAVEN}\tCall\tNotes\n{BOX}\towl\tfaint\n",
        f"{RAVEN}\tCall Type\tAvg Entropy (bits)\n{BOX}\towl\t3.21\n",
        f"{RAVEN}\tAnnotation\tSpecies\n{BOX}\t\towl\n",
        f"{RAVEN}\tAnnotation\tCall\n{BOX}\t\towl\n",
        "Name\tStart\tDuration\tTime Format\tType\tDescription\nowl\t0:01.000\t0:00.500\tdecimal\tCue\t\n",
        "start,end,label,confidence,snr,notes\n1,1.5,owl,1,12.5,faint\n",
        '[{"file": "a.flac", "start": 1, "end": 1.5, "label": "owl"}, {"file": "b.flac", "start": 2, "end": 3}]',
    ],
)
def test_tables_that_can_be_read_in_one_way(read, text):
    assert spans(read(text, clip="a.flac")) == OWL


@pytest.mark.parametrize(
    ("text", "option", "answer"),
    [
        (f"{RAVEN}\tAnnotation\tSpecies\n{BOX}\thoot\towl\n", "label_column", "Species"),
        ("start,end,who,what\n1,1.5,me,owl\n", "label_column", "what"),
        ("start,end,label,site\n1,1.5,owl,north\n2,3,wren,south\n", "clip_column", "none"),
        ("take,start,end,label\n7,1,1.5,owl\n8,2,3,owl\n", "clip_column", "take"),
        ("id,start,end,label\n7,1,1.5,owl\n8,2,3,owl\n", "clip_column", "id"),
        ("mix,source,start,end,label\n7.wav,8.wav,1,1.5,owl\n8.wav,7.wav,2,3,owl\n", "clip_column", "mix"),
        ("start,end,label,verified\n1,1.5,owl,yes\n2,3,owl,no\n", "present_column", "verified"),
        ("start,end,label,rejected\n1,1.5,owl,1\n", "present_column", "none"),
        ("1\t1.5\towl\t1\n2\t3\towl\t0\n", "present_column", "column 4"),
    ],
)
def test_an_unclear_table_is_asked_about_and_the_answer_settles_it(read, text, option, answer):
    with pytest.raises(Question) as asked:
        read(text, clip="7.wav")
    assert asked.value.option == option and answer in asked.value.choices and "--" not in asked.value.problem
    assert spans(read(text, clip="7.wav", label="owl", **{option: answer})) == OWL


def test_a_lone_column_of_clip_names_is_not_taken_for_labels(read):
    with pytest.raises(Question, match="could hold labels, or name the clips"):
        read("a,1,1.5\nb,2,3\n", clip="a.wav")
    assert spans(read("a,1,1.5\nb,2,3\n", clip="a.wav", clip_column="column 1")) == [(1, 1.5, "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start_ms\tend_ms\n1,500\t2,500\n", "line 2: '1,500' could hold a decimal mark or a thousands"),
        ("start_ms;end_ms\n900;1.500\n", "thousands"),
        ("start\tend\n950\t1,200\n", "thousands|before its start"),
        ("start,end,label,present\n1,2,a,maybe\n", "line 2: 'present' must say yes or no"),
        ("Name\tStart\tDuration\tTime Format\nowl\t48000\t24000\t48000 Hz\n", "Export it as decimal"),
        ("start,end,low_freq,high_freq\n1,2,900,40\n", "no range of frequencies"),
        ("Selection,Begin Time,End Time,Begin File\n1,1,2,a.wav\n2,61,62,b.wav\n", "File Offset"),
    ],
)
def test_numbers_that_could_mean_two_things_are_refused(read, text, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        read(text)


def test_three_decimals_are_decimals_where_nothing_suggests_thousands(read):
    assert spans(read("start;end;label\n1,000;1,500;owl\n")) == OWL
    assert spans(read("start_ms;end_ms;label\n1000,000;1500,000;owl\n")) == OWL


def test_rows_of_another_folder_are_another_clips(read, tmp_path, monkeypatch):
    text = "file,start,end,label\ntest/a.flac,1,1.5,owl\n"
    assert spans(read(text, clip="/data/test/a.flac")) == OWL
    (tmp_path / "train").mkdir()
    (tmp_path / "train/a.flac").touch()
    monkeypatch.chdir(tmp_path / "train")
    for clip in ("train/a.flac", "a.flac"):
        with pytest.raises(earmark.EarmarkError, match="no rows.*another folder"):
            read(text, clip=clip)


def test_birdnets_tables_belong_to_their_clip_and_know_both_names(read):
    table = f"{RAVEN}\tCommon Name\tSpecies Code\tBegin Path\tFile Offset (s)\n{BOX}\towl\towl1\tC:\\rec\\a.flac\t1\n"
    assert spans(read(table, "a.BirdNET.selection.table.txt", clip="moved/a.flac")) == OWL
    results = "Start (s),End (s),Scientific name,Common name,Confidence,File\n1,1.5,Strix x,owl,0.8,rec/a.flac\n"
    assert [spans(read(results, label=name)) for name in ("Owl", "strix x", "Strix x_Owl")] == [OWL] * 3


def test_a_raven_selection_that_crosses_files_is_in_both(read):
    text = "Selection,Begin Time (s),End Time (s),Begin File,End File,File Offset (s),Annotation\n"
    text += "1,3.75,4.5,a.flac,b.flac,3.75,owl\n2,6,7,b.flac,b.flac,2,owl\n"
    assert spans(read(text, clip="a.flac", duration=4)) == [(3.75, 4, "owl")]
    assert spans(read(text, clip="b.flac", duration=4)) == [(0, 0.5, "owl"), (2, 3, "owl")]


def test_frequency_bounds_are_kept_and_written_back(read):
    box = [Event(1, 1.5, "owl", low=40, high=900)]
    assert read(f"{RAVEN}\tSpecies\n{BOX}\towl\n") == read("1\t1.5\towl\n\\\t40.0\t900.0\n") == box
    assert read("start,end,label,Low Freq (kHz),High Freq (kHz)\n1,1.5,owl,0.04,0.9") == box
    events = [*box, Event(2, 3, "a"), Event(3, 4, "b", low=100)]
    assert read(audacity_labels(events)) == events


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("せき", "shift_jis"), ("štěkání", "iso8859_2"), ("kašel", "cp1250"), ("кашель", "cp1251"), ("咳嗽", "gbk")],
)
def test_a_legacy_encoding_is_asked_for(read, label, encoding):
    data = f"1\t1.5\t{label}\n".encode(encoding)
    with pytest.raises(Question) as asked:
        read(data)
    assert label in asked.value.choices[encoding]
    assert spans(read(data, encoding=encoding)) == [(1, 1.5, label)]


@pytest.mark.parametrize("label", ["Bärengebrüll", "niño – ¿qué?", "cœur à l’écoute", "ação", "Rødstrupe 20°"])
def test_western_text_needs_no_question(read, label):
    assert read(f"1\t1.5\t{label}\n".encode("cp1252"))[0].label == label


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_textgrids_as_praatio_writes_them(tmp_path, form):
    entries = [(6.25e-05, 1.5, 'say "1 2" ! x = 3'), (2, 3, "two\nlines")]
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("calls", entries, 0, 4))
    grid.addTier(textgrid.PointTier("clicks", [(3.5, "click")], 0, 4))
    grid.save(str(path := tmp_path / "a.TextGrid"), form, True)
    assert "e-05" in path.read_text() and spans(earmark.load_events(path, tier="calls")) == entries
    path.write_text(path.read_text().replace("clicks", "calls"))
    assert spans(earmark.load_events(path)) == [*entries, (3.5, 3.5, "click")]


def test_json_from_other_programs(read):
    dense = {"namespace": "pitch_contour", "data": {"time": [1], "duration": [0], "value": [{}]}}
    sparse = {"namespace": "tag_open", "data": [{"time": 1, "duration": 0.5, "value": "owl"}]}
    assert spans(read(json.dumps({"annotations": [dense, sparse]}))) == OWL
    annotations = [{"result": [{"value": {"start": 1, "end": 1.5, "labels": ["owl"]}}]}]
    tasks = [
        {"data": {"site": "north", "url": f"rec/{name}.flac"}, "annotations": annotations, "file_upload": "tasks.json"}
        for name in "ab"
    ]
    assert spans(read(json.dumps(tasks), clip="elsewhere/b.flac")) == OWL


def test_another_classs_events_are_not_the_ground_truth():
    events = [Event(0, 1, "dog")]
    assert target_events(events, None, "cat", ["cat", "Dog"]) == []
    assert target_events(events, None, "animal", ["animal", "car"]) == events


def test_the_collected_cases(real_data):
    expected = {
        "audition.csv": [(1.5, 2, "cough"), (3.5, 4, "sneeze")],
        "crowsetta_generic.csv": OWL,
        "dcase_fewshot_multi.csv": [(1, 1.5, "OWL")],
        "exponent.TextGrid": [(0.0000625, 1.5, "owl")],
        "label_studio_imported.json": OWL,
        "present_or_not.tsv": [(0.96, 1.92, "/m/01b_21")],
        "raven_crosses_files.txt": [(3.8, 4, "owl")],
        "same_tier_name.TextGrid": [*OWL, (2.5, 3, "owl")],
        "zero_one_columns.csv": [(0, 2, "owl")],
    }
    folder = real_data / "cases/labels"
    assert {name: spans(earmark.load_events(folder / name, clip="a.flac", duration=4)) for name in expected} == expected
