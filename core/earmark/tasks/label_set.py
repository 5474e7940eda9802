"""A task's labels: one table for all its recordings, or a file named after each."""

from functools import cached_property
from pathlib import Path

from earmark.base.errors import EarmarkError, Question, listing
from earmark.reading.events import Event, labelled
from earmark.reading.labels import LabelOptions, Labels, NamesClip
from earmark.reading.labels.files import checked_events, read_events, read_labels
from earmark.reading.labels.matching import clip_name_test, is_audio_name, match_names, names_after


class LabelSet:
    def __init__(self, files: list[Path], recordings: dict[str, Path], options: LabelOptions) -> None:
        self._files, self._recordings, self._options = files, recordings, options

    def events(self, name: str, seconds: float | None = None) -> list[Event] | None:
        """The recording's events of every label; None if it has no labels."""
        recording = str(self._recordings[name])
        names = self._matches.get(recording)
        if not names:
            return None
        if self._table:
            return checked_events(self._table, names, recording, seconds)
        files = [file for each in names for file in self._sidecars[each]]
        if len(files) > 1:
            raise EarmarkError(
                f"{name} has several label files: {listing(files)}. Set `labels` to a pattern like *.txt."
            )
        return read_events(files[0], self._options, recording, seconds)

    def check(self, task_file: str) -> None:
        """Refuse a table that cannot be read, and a `label` that no event has."""
        label = self._options.label
        if not self._matches or label is None:
            return
        seen: dict[str, None] = {}
        for name in self._recordings:
            events = self._readable_events(name)
            if labelled(events, label):
                return
            seen |= dict.fromkeys(event.label for event in events)
        raise EarmarkError(f"{task_file}: no event has the label {label!r}. The labels are {listing(seen)}.")

    def _readable_events(self, name: str) -> list[Event]:
        """One broken file fails its own clip later. A question is about all of them."""
        try:
            return self.events(name) or []
        except Question:
            raise
        except EarmarkError:
            if len(self._files) == 1:
                raise
            return []

    @cached_property
    def unmatched(self) -> list[str]:
        """Sentences on the clips without labels, and then `unused`."""
        clips = [name for name, path in self._recordings.items() if str(path) not in self._matches]
        if not (self._files and clips):
            return self.unused
        return [f"{len(clips)} clip(s) have no labels: {listing(clips)}.", *self.unused]

    @cached_property
    def unused(self) -> list[str]:
        """A sentence on the labels without clips, if there are any."""
        used = {name for names in self._matches.values() for name in names}
        names = [name for name in self._table if name not in used]
        if not self._table:
            names = [Path(name).name for name in self._sidecars if name not in used]
        return [f"{len(names)} name(s) in the labels match no clip: {listing(names)}."] if names else []

    @cached_property
    def _table(self) -> Labels:
        """The labels, if they are one file that names its clips or there is only one clip."""
        if len(self._files) != 1:
            return {}
        recordings = [str(path) for path in self._recordings.values()]
        labels = read_labels(self._files[0], self._options, recordings)
        if "" in labels:
            return {recordings[0]: labels[""]} if len(recordings) == 1 else {}
        named_after_its_clip = len(labels) == 1 and any(map(clip_name_test(recordings), self._sidecars))
        return {} if named_after_its_clip else labels

    @cached_property
    def _sidecars(self) -> dict[str, list[Path]]:
        """Label files by the clip that they are named after."""
        named: dict[str, list[Path]] = {}
        for path in self._files:
            named.setdefault(names_after(str(path))[-1], []).append(path)
        return named

    @cached_property
    def _matches(self) -> dict[str, list[str]]:
        recordings = [str(path) for path in self._recordings.values()]
        if self._table:
            return match_names(recordings, self._table)
        # Label files often have a folder of their own. But one that lies beside a recording is that recording's.
        matches = match_names(recordings, self._sidecars, strict=False)
        tests: dict[Path, NamesClip] = {}

        def belongs_to(recording: str, name: str) -> bool:
            folder = Path(name).parent
            if folder not in tests:
                tests[folder] = clip_name_test(filter(is_audio_name, map(str, folder.iterdir())))
            return folder == Path(recording).parent or not tests[folder](name)

        kept = {recording: [n for n in names if belongs_to(recording, n)] for recording, names in matches.items()}
        return {recording: names for recording, names in kept.items() if names}
