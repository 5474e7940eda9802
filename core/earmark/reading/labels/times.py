"""Times as people write them: 1.5, "1,5", "1.5 s", "1500 ms", "1,234.5" or "02:01.5"."""

import re
import unicodedata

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
