"""Choosing among the tiers of a TextGrid or JAMS file."""

from earmark.base.errors import EarmarkError, Question, listing
from earmark.base.names import same_name
from earmark.reading.events import Event, labelled

Tiers = dict[str, list[Event]]


def chosen_tier(tiers: Tiers, name: str, tier: str | None, label: str | None) -> list[Event]:
    """The named tier; or else the only one that could be meant."""
    if tier in tiers:
        return tiers[tier]
    if tier is not None:
        for candidate, events in tiers.items():
            if same_name(candidate, tier):
                return events
        raise EarmarkError(f"{name} has no tier {tier!r}. It has {listing(tiers)}.")
    candidates = [candidate for candidate, events in tiers.items() if events]
    if label is not None:
        holding = [candidate for candidate in candidates if labelled(tiers[candidate], label)]
        if not holding:
            return [event for events in tiers.values() for event in events]  # so that a message can list the labels
        candidates = holding
    if len(candidates) > 1:
        raise Question(f"{name} has several tiers.", "tier", candidates)
    return tiers[candidates[0]] if candidates else []
