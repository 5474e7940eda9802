import contextlib
import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import earmark
from earmark import Event
from earmark.base import limits
from earmark.reading.labels import LabelOptions
from earmark.reading.labels.files import parse_labels
from earmark.reading.labels.writing import audacity_labels

EXPECTED = [Event(0.5, 1.25, "kick"), Event(62, 1200.5, "café")]


def parsed(text, encoding="utf-8"):
    return parse_labels(text.encode(encoding), "labels.csv", LabelOptions())


@pytest.mark.parametrize(
    "text",
    [
        "0.5\t1.25\tkick\n62\t1200.5\tcafé",
        "0,5 1,25 kick\r62   1200,5 café\r",
        "kick,0.5,1.25\ncafé,62,1200.5",
        "start,end,label\r\n0.5,1.25,kick\r\n\r\n,,\r\n62,1200.5,café\r\n",
        "sep=;\nMy labels, 2026\n\nLABEL;Start (s);End (s)\nkick;0,5;1,25\ncafé;62;1.200,5\n",
        ',onset,offset,event_label\n0,"0,5","1,25",kick\n1,62,"1200,5",café',
        "start_ms|duration_ms|class\n500|750|kick\n62000|1138500|café",
        "startTime,endTime,what\n00:00.5,00:01.25,kick\n1:02,0:20:00.5,café",
        '# by hand\nstart,end,label,notes\n0.5 s,1250 ms,kick,"two\nlines"\n'
        'start,end,label,notes\n62,"1,200.5",café\nTotal,9,',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_as_people_save_it(text, encoding):
    assert parsed(text, encoding) == {"": EXPECTED}


@pytest.mark.parametrize(
    "label", ["脖皇膊肋" * 3, "Ж", '"open quote', "#1", "3", "a, b; c", "we went from here to there"]
)
def test_audacity_labels_come_back_whole(label):
    events = [Event(0, 1, "first"), Event(1, 2, label), Event(2, 3, "last")]
    assert [event.label.strip('"') for event in parsed(audacity_labels(events))[""]] == [
        "first",
        label.strip('"'),
        "last",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start,end\n1,2\n5,4", r"labels\.csv, line 3: the event ends at 4 s, before its start"),
        ("start,end\n-1,2", "line 2.*before the recording"),
        ("start,end,label\n#DIV/0!,2,a", "line 2.*'#DIV/0!'"),
        ("start,end,label\n,2,a", "line 2: expected a time"),
        ("start,end,label\n0,5,1,25,kick", "line 2: 5 values under 3"),
        ("start;end\n0.5;1,250", "line 2.*decimal mark"),
        ("start_sample,end_sample\n16000,32000", "samples"),
        ("start,end,end\n1,2,3", "two columns"),
        ("start,end,who,what\n1,2,a,b", "several columns could hold the labels.*--label-column.*'who', 'what'"),
        ('start,end,label\n1,2,"a\n3,4,b\n', "line 2: a quotation mark"),
        ("\t2\ta\n3\t4\tb", "line 1"),
        ("pos,span\n1,2", "line 1.*known column names"),
        ("1,0.5,1.5,kick", "which numbers"),
        ("just some words", "no start and end"),
        ('{"annotations": [', "line 1: not valid JSON"),
        ('[{"a": 1}]', "neither JAMS nor"),
    ],
)
def test_an_ambiguous_or_broken_table_names_the_cause(text, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        parsed(text)


def test_spaces_may_separate_and_be_in_a_label():
    assert parsed("0 1 from here to there\n1 2 dog") == {"": [Event(0, 1, "from here to there"), Event(1, 2, "dog")]}


def test_ravens_views_are_one_event_and_its_files_have_their_own_clocks():
    header = "Selection\tView\tBegin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tAnnotation\n"
    rows = "".join(f"1\t{view}\t61\t63\tb.wav\t1\towl\n" for view in ("Waveform 1", "Spectrogram 1"))
    assert parsed(header + rows) == {"b.wav": [Event(1, 3, "owl")]}


def test_a_clip_listed_without_events_is_known():
    assert parsed("filename\tonset\toffset\tevent_label\na.wav\t\t\t\n") == {"a.wav": []}


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "LABEL_ROWS", 10)
    with pytest.raises(earmark.EarmarkError, match="limit of 10 rows"):
        parsed("0\t1\ta\n" * 12)


LABELS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 10**4), LABELS), max_size=8), st.sampled_from(",;\t|"))
def test_any_written_table_reads_back(rows, separator):
    events = [Event(start / 1000, (start + length) / 1000, label) for start, length, label in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [("start", "end", "label"), *((e.start, e.end, e.label) for e in events)]
    )
    assert parsed(text.getvalue()) == {"": events}


PIECES = [
    "start",
    "end",
    "label",
    "file",
    "1",
    "2.5",
    "1e999",
    "-",
    ":",
    "nan",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    '"',
    "\\",
    "#",
]
PIECES += ["[", "{", "}", "]", '"annotations":', '"data":', "null", "ooTextFile\n", '"IntervalTier"\n', "\0", "²"]


@settings(max_examples=1500)
@given(st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda p: "".join(p).encode()))
def test_any_bytes_give_events_or_an_earmark_error(data):
    with contextlib.suppress(earmark.EarmarkError):
        assert all(
            0 <= e.start <= e.end < float("inf")
            for events in parse_labels(data, "x", LabelOptions()).values()
            for e in events
        )
