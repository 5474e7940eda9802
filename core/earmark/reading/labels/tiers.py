"""Formats with several tiers of events: Praat's TextGrid and JAMS."""

import re
from typing import Any

from earmark.base.errors import EarmarkError, listing
from earmark.reading.events import Event, same_name

Tiers = dict[str, list[Event]]
DECLARED_TIERS = re.compile(r"<exists>\s+(?:size = )?(\d+)")
DECLARED_ENTRIES = re.compile(r'"(?:Interval|Text)Tier".*\n.*\n.*\n.*\n[^\d\n]*(\d+)')  # after name, start and end


class SeveralTiers(EarmarkError):
    def __init__(self, name: str, tiers: list[str]) -> None:
        super().__init__(f"{name} has several tiers: {listing(tiers)}. Choose one with `tier` (--tier).")
        self.tiers = tiers


def read_textgrid(text: str, name: str) -> Tiers:
    from praatio.utilities import textgrid_io

    try:
        grid = textgrid_io.parseTextgridStr(text.replace("\r\n", "\n") + "\n", includeEmptyIntervals=True)
        _check_counts(text, grid["tiers"])
        return {tier["name"]: _tier_events(tier, name) for tier in grid["tiers"]}
    except EarmarkError:
        raise
    except Exception as error:  # praatio lets its parser's own errors through
        raise EarmarkError(f"{name} is not a whole TextGrid: {error}") from error


def _check_counts(text: str, tiers: list[dict[str, Any]]) -> None:
    """praatio stops quietly where a file is cut off, so hold it to the counts that the file declares."""
    declared = [int(count) for count in DECLARED_ENTRIES.findall(text)]
    missing_tiers = any(int(count) > len(tiers) for count in DECLARED_TIERS.findall(text))
    if missing_tiers or not tiers or any(len(tier["entries"]) < n for tier, n in zip(tiers, declared, strict=False)):
        raise ValueError("it holds fewer tiers or intervals than it declares.")


def _tier_events(tier: dict[str, Any], name: str) -> list[Event]:
    entries = enumerate(tier["entries"], 1)  # a point has one time, and an interval two
    return [
        Event(float(entry[0]), float(entry[-2]), entry[-1].strip(), f"{name}, tier {tier['name']!r}, interval {number}")
        for number, entry in entries
        if entry[-1].strip()
    ]


def read_jams(document: dict[str, Any], name: str) -> Tiers:
    tiers: Tiers = {}
    for annotation in document["annotations"]:
        for number, entry in enumerate(annotation["data"], 1):
            value, start, tier = entry["value"], float(entry["time"]), str(annotation["namespace"])
            label = value.get("label", "") if isinstance(value, dict) else value
            where = f"{name}, namespace {tier!r}, observation {number}"
            tiers.setdefault(tier, []).append(Event(start, start + float(entry["duration"]), str(label), where))
    return tiers


def chosen_tier(tiers: Tiers, name: str, tier: str | None, label: str | None) -> list[Event]:
    """The named tier; or else the only one that could be meant."""
    if tier is not None:
        for candidate, events in tiers.items():
            if same_name(candidate, tier):
                return events
        raise EarmarkError(f"{name} has no tier {tier!r}. It has {listing(tiers)}.")
    candidates = {
        candidate: events
        for candidate, events in tiers.items()
        if any(label is None or same_name(event.label, label) for event in events)
    }
    if len(candidates) > 1:
        raise SeveralTiers(name, list(candidates))
    return next(iter((candidates or tiers).values()), [])
