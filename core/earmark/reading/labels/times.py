"""Times as people write them: 1.5, "1,5", "1.5 s", "1500 ms", "1,234.5" or "02:01.5"."""

import re
import unicodedata

from earmark.base.errors import EarmarkError

UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
}
_TIME = re.compile(
    r"(?P<sign>[-+]?)(?P<clock>(?:\d{1,4}:){0,2})"
    r"(?P<whole>\d{1,3}(?:[ ']\d{3})+|\d{1,3}(?:,\d{3})+(?=\.)|\d{1,3}(?:\.\d{3})+(?=,)|\d*)"
    r"(?:(?P<mark>[.,])(?P<fraction>\d*))?(?P<exponent>e[-+]?\d+)? ?(?P<unit>[a-z]*)"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def parse_time(text: str, unit: float = 1.0) -> tuple[float, str] | None:
    """Seconds, and the decimal mark used; None if `text` is no time. `unit` is the column's, in seconds."""
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text) * unit, "." if "." in text else ""
    match = _TIME.fullmatch(unicodedata.normalize("NFKC", text[:80]).lower().replace("−", "-").strip("' "))
    if not match or not (match["whole"] or match["fraction"]) or match["unit"] not in ("", *UNITS):
        return None
    whole = re.sub(r"\D", "", match["whole"])
    seconds = float(f"{whole or 0}.{match['fraction'] or 0}{match['exponent'] or ''}")
    if match["clock"]:
        seconds += sum(int(part) * 60**place for place, part in enumerate(match["clock"].split(":")[-2::-1], 1))
    else:
        seconds *= UNITS.get(match["unit"], unit)
    return -seconds if match["sign"] == "-" else seconds, match["mark"] or ""


class TimeReader:
    """Reads the times of one file, which must all use their marks in one way."""

    def __init__(self) -> None:
        self._mark = ""
        self._doubtful = ""  # the first place with a mark that could also part thousands
        self._surely_decimal = False
        self._large = False  # whether times in the thousands are to be expected

    def seconds(self, text: str, unit: float, where: str) -> float:
        parsed = parse_time(text, unit)
        if parsed is None:
            raise EarmarkError(f"{where}: expected a time in seconds, but found {text[:60]!r}.")
        seconds, mark = parsed
        if mark and mark != self._mark:
            if self._mark:
                raise EarmarkError(f"{where}: {text!r} has another decimal mark than the times above it. Use one mark.")
            self._mark = mark
        if not self._surely_decimal:
            self._note(text, mark, unit, where)
        return seconds

    def _note(self, text: str, mark: str, unit: float, where: str) -> None:
        number = text.rstrip("msec ")
        in_milliseconds = unit < 1 or text.endswith("ms")
        if not mark:
            self._large |= len(number) == 3
        elif _THOUSANDS.fullmatch(number) and (mark == "," or in_milliseconds):
            self._large |= in_milliseconds
            self._doubtful = self._doubtful or f"{where}: {text!r}"
        else:
            self._surely_decimal = True

    def check_marks(self) -> None:
        if self._doubtful and self._large and not self._surely_decimal:
            raise EarmarkError(
                f"{self._doubtful} could hold a decimal mark or a thousands separator. Write the times without "
                "thousands separators, or with another number of decimals than three."
            )
