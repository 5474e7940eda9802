"""The events that a visitor has marked or corrected, and which are the ground truth.

They belong to one recording, whatever model, method or label file comes and goes, and last as long as the tab.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import streamlit as st

from earmark.for_pages import Event, Recording
from pages.parts import widgets


@dataclass
class Marks:
    given: list[Event] | None = None  # by the task or the label file
    events: list[Event] | None = None  # as the visitor has left them
    truth_labels: tuple[str, ...] | None = None  # None: by the usual rule
    version: int = 0  # rises with each change that the table of events has not made itself
    outlasted_labels: bool = False  # whether other labels have come since the visitor's changes
    undone: list[Event] | None = field(default=None, repr=False)

    @property
    def changed(self) -> bool:
        return (self.events or []) != (self.given or [])

    def set_events(self, events: list[Event] | None) -> None:
        self.events, self.version = events, self.version + 1

    def take_labels(self, given: list[Event] | None) -> None:
        """Other labels replace the earlier ones, but never the events that the visitor has made."""
        own = [event for event in self.events or [] if event not in {*(self.given or []), *(given or [])}]
        self.given, self.truth_labels, self.outlasted_labels = given, None, bool(own)
        self.set_events([*(given or []), *own] if own else given)

    def undo(self) -> None:
        self.undone, self.outlasted_labels = self.events, False
        self.set_events(self.given)

    def redo(self) -> None:
        self.set_events(self.undone)
        self.undone = None


def owner(recording: Recording) -> Hashable:
    return getattr(recording.source, "digest", recording.source)


def marks_of(recording: Recording) -> Marks:
    return st.session_state.setdefault("marks", {}).setdefault(owner(recording), Marks())


def are_changed(recording: Recording) -> bool:
    marks = marks_of(recording)
    return marks.changed or marks.truth_labels is not None


def with_marks(recording: Recording) -> Recording:
    """The recording with the visitor's events. Where they have several labels, this offers the choice among them."""
    marks = marks_of(recording)
    if recording.events != marks.given:
        marks.take_labels(recording.events)
    if marks.events is None:
        return recording
    labels = list(dict.fromkeys(event.label for event in marks.events))
    if marks.truth_labels is not None:
        marks.truth_labels = tuple(label for label in marks.truth_labels if label in labels) or None
    if len(labels) > 1 and recording.label is None:
        _pick_truth(marks, labels)
    if not are_changed(recording):
        return recording
    return recording.with_events(marks.events, marks.truth_labels)


def _pick_truth(marks: Marks, labels: list[str]) -> None:
    def keep(chosen: list[str]) -> None:
        marks.truth_labels = tuple(chosen) or None

    st.multiselect(
        "Ground truth",
        labels,
        format_func=lambda label: label or "(unnamed)",
        placeholder="Those named like the class",
        **widgets.showing("truth_labels", list(marks.truth_labels or ()), keep),
    )


def label_for_new_events(recording: Recording, target: str, classes: tuple[str, ...]) -> str:
    """One that makes them ground truth."""
    truth = recording.truth(target, classes)
    if truth:
        return truth[0].label
    return recording.label if isinstance(recording.label, str) else target


def add_mark(recording: Recording, label: str, span: Event) -> None:
    marks = marks_of(recording)
    marks.set_events([*(marks.events or []), replace(span, label=label)])


def keep_the_truth(recording: Recording, events: list[Event], named: set[str]) -> None:
    """Take the table's events. Giving one event a name must not drop the others from the ground truth."""
    marks = marks_of(recording)
    before = {event.label for event in marks.events or []}
    if marks.truth_labels is None and recording.label is None and len(before) == 1 < len({e.label for e in events}):
        marks.truth_labels = tuple(before)
    if marks.truth_labels and "" in marks.truth_labels:
        marks.truth_labels = tuple(dict.fromkeys([*marks.truth_labels, *sorted(named)]))
    marks.events, marks.undone = events, None
