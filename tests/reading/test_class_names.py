import pytest

from earmark import EarmarkError
from earmark.reading.class_names import read_class_names

NAMES = ("Müller's owl", "Bark, yip", "rain")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Müller's owl\r\nBark, yip\r\nrain\r\n\r\n"),
        ("a.csv", 'index,mid,display_name\n0,x,Müller\'s owl\n1,y,"Bark, yip"\n2,z,rain\n'),
        ("a.csv", "My classes;\n;\nID;Class Name\n3;rain\n1;Müller's owl\n2;Bark, yip\n"),
        ("a.CSV", 'Label\nMüller\'s owl\n"Bark, yip"\nrain\n'),
        ("a.csv", 'Müller\'s owl\n"Bark, yip"\nrain\n'),
        ("a.tsv", "0\tMüller's owl\n2\train\n1\tBark, yip\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_as_people_save_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_class_names(tmp_path / name) == NAMES


@pytest.mark.parametrize(
    ("text", "cause"), [("\n", "no class names"), ("a,b\nc,d\n", "unclear which"), ("0,a\n2,b\n", "have a gap")]
)
def test_an_unclear_table_is_refused(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(EarmarkError, match=cause):
        read_class_names(tmp_path / "a.csv")
