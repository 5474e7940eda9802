"""Turning a user's file into text."""

import contextlib
import re

import charset_normalizer

from earmark.base.errors import EarmarkError, Question

UNMISTAKABLE = ["utf_8", "utf_16", "utf_32"]
OTHER_ENCODINGS = (
    "cp1252", "cp1250", "iso8859_2", "cp1251", "cp1253", "cp1254", "cp1257", "mac_roman", "shift_jis", "euc_jp", "gbk",
    "big5", "euc_kr",
)  # fmt: skip
# French, German, Spanish, Portuguese, Italian, Dutch and the Nordic languages
WESTERN_ALPHABETS = ("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áàâãçéêíóôõú", "àèéìòù", "éëïöü", "åäæéöø")
WESTERN_SIGNS = "\xa0‘’“”„–—…°µ€£×±§·«»©®™²"
FOREIGN_WORD = re.compile(r"(?<![a-z\x80-\U0010ffff])[a-z]*[^\x00-\x7f][a-z\x80-\U0010ffff]*", re.IGNORECASE)


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Read `data` in `encoding`. Without one, take Unicode or plainly Western text, and ask about any other."""
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            raise EarmarkError(f"Cannot read {name} in the encoding {encoding!r}: {error}.") from error
    # Detection gets a label file's few words wrong, so it chooses only among what editors and spreadsheets write.
    matches = charset_normalizer.from_bytes(data, cp_isolation=[*UNMISTAKABLE, "cp1252"], threshold=1)
    for match in sorted(matches, key=lambda match: "utf_8" not in match.could_be_from_charset):
        if match.encoding != "cp1252" and ("utf_8" in match.could_be_from_charset or b"\0" in data):
            return str(match)
        if match.encoding == "cp1252" and b"\0" not in data and _is_western(str(match)):
            return str(match)
    raise Question(f"{name} is not in UTF-8, and its encoding is unclear.", "encoding", _readings(data))


def decode_own_format(data: bytes, name: str) -> str:
    """For task files and stars, which have no option for an encoding."""
    try:
        return decode_text(data, name)
    except Question as question:
        raise EarmarkError(f"{question.problem} Save it as UTF-8.") from question


def _is_western(text: str) -> bool:
    """Other encodings, read as Windows-1252, give runs of accents or words that mix alphabets."""
    for word in set(FOREIGN_WORD.findall(text)):
        unsigned = "".join(character for character in word if character not in WESTERN_SIGNS).lower()
        accents = {character for character in unsigned.lstrip("¡¿") if not character.isascii()}
        if re.search(r"[^\x00-\x7f]{3}", unsigned) or not any(accents <= set(abc) for abc in WESTERN_ALPHABETS):
            return False
    return True


def _readings(data: bytes) -> dict[str, str]:
    """Each encoding that fits, shown with a few words as it reads them."""
    readings = {}
    for encoding in OTHER_ENCODINGS:
        with contextlib.suppress(UnicodeDecodeError):
            words = dict.fromkeys(FOREIGN_WORD.findall(data.decode(encoding)[:100_000]))
            readings[encoding] = f"{encoding}: {' '.join(words)[:40]}"
    return readings
