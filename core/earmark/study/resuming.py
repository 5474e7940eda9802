"""How a run continues the study that its folder holds, and when it must not."""

import contextlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow.compute as pc

from earmark.base.errors import EarmarkError, listing
from earmark.models.fingerprint import fingerprint, same_scores, usual_samples
from earmark.models.model import Model
from earmark.study.folder import Pair, StudyFolder, pairs_in
from earmark.study.manifest import Manifest
from earmark.study.tables import read_table
from earmark.tasks.recording import Recording

CLIPS_ASKED_AGAIN = 3


@dataclass
class Start:
    manifest: Manifest
    done: set[Pair] = field(default_factory=set)  # clips with methods' keys
    controlled: set[Pair] = field(default_factory=set)  # clips with masks
    keep_parts: bool = False


class Resumer:
    def __init__(self, folder: StudyFolder, wanted: Manifest, model: Model, recordings: list[Recording]) -> None:
        self.folder, self.wanted, self.model = folder, wanted, model
        self.recordings = {recording.name: recording for recording in recordings}

    def start_over(self) -> Start:
        """Only a stopped replacement with the very same settings is continued."""
        with contextlib.suppress(EarmarkError):
            stopped = self.folder.run_manifest()
            if stopped and stopped.replaces and stopped.plan == self.wanted.plan:
                return self._continued(stopped, parts=True)
        return Start(self.wanted.model_copy(update={"replaces": True}))

    def resume(self) -> Start:
        if not self.folder.holds_results():
            return Start(self.wanted)
        stored, stopped = self.folder.manifest(), self.folder.run_manifest()
        try:
            return self._continued(stopped or stored, parts=True)
        except EarmarkError:
            if not (stopped and stopped.replaces and stored.finished):
                raise
        return self._continued(stored, parts=False)  # the user has gone back to the study that was to be replaced

    def _continued(self, stored: Manifest, *, parts: bool) -> Start:
        files = self.folder.result_files(tables=not stored.replaces, parts=parts)
        done = pairs_in(files, "key")
        if not done:
            return Start(self.wanted.model_copy(update={"replaces": stored.replaces}))
        difference = self._difference(stored, {clip for clip, _ in done}, files)
        if difference:
            raise EarmarkError(
                f"{self.folder.path} holds a study with {difference}. "
                "Start a new study in another folder, or replace this one (--overwrite)."
            )
        changes = {"plan": stored.plan.joined(self.wanted.plan), "replaces": stored.replaces}
        controls = self.folder.result_files(tables=not stored.replaces, parts=parts, controls=True)
        return Start(self.wanted.model_copy(update=changes), done, pairs_in(controls, "mask"), parts)

    def _difference(self, stored: Manifest, clips: set[str], files: list[Path]) -> str | None:
        wanted = self.wanted
        if stored.model_digest != wanted.model_digest or not self._same_fingerprint(stored):
            return "another model"
        if stored.over != wanted.over:
            return f"other settings: it is over {stored.over}"
        known = {method.key: method for method in stored.plan.methods if not method.is_own}
        for method in wanted.plan.methods:
            if method.key in known and replace(known[method.key], signed=method.signed) != method:
                return f"other settings for {method.name}"
        if stored.plan.seed != wanted.plan.seed:
            return "other settings: another seed"
        changed = [name for name in sorted(clips) if stored.clips.get(name) != wanted.clips.get(name)]
        if changed:
            return f"clips that have changed or are not in this run ({listing(changed)})"
        if not self._same_answers(clips, files):
            return "another model"
        return None

    def _same_fingerprint(self, stored: Manifest) -> bool:
        scores = fingerprint(self.model, stored.fingerprint_samples or usual_samples(self.model))
        if stored.format == 1:  # it holds the first classes, for the first sound
            scores = scores[: len(stored.model_fingerprint)]
        return same_scores(stored.model_fingerprint, scores)

    def _same_answers(self, clips: set[str], files: list[Path]) -> bool:
        """Ask about finished clips again: new weights may differ on real sounds alone."""
        chosen = sorted(clips)[:CLIPS_ASKED_AGAIN]
        tables = (read_table(path, ["clip", "target", "log_odds"], pc.field("clip").isin(chosen)) for path in files)
        rows = {row["clip"]: row for table in tables for row in table.to_pylist()}
        answers = [self.model(self.recordings[clip].clip(self.model).audio[None].copy())[0] for clip in rows]
        now = [answer[row["target"]] for answer, row in zip(answers, rows.values(), strict=True)]
        return same_scores([row["log_odds"] for row in rows.values()], now)
