"""From what a page draws to a star's snapshot, and back."""

import math
from dataclasses import replace

import numpy as np

from earmark.base.errors import EarmarkError
from earmark.explaining.explanation import Explanation
from earmark.explaining.proof import Proof, proof_of
from earmark.explaining.queries import Queries
from earmark.figures.scene import Scene, Track, views_scene
from earmark.views.catalog import Assessed, Catalog
from earmark.views.snapshot import Snapshot, StoredEvent, StoredProof
from earmark.views.view import View

SAME_LOG_ODDS = 0.01


def snapshot_of(scene: Scene, log_odds: float) -> Snapshot:
    """Of its first track."""
    assert scene.clip
    track = scene.tracks[0]
    return Snapshot(
        title=track.title,
        importance=tuple(track.importance.ravel().tolist()),
        signed=track.signed,
        faint=track.faint,
        values=track.values,
        truth=tuple(map(StoredEvent.of, scene.truth)),
        proof=StoredProof.of(track.proof) if track.proof else None,
        log_odds=log_odds,
        level=float(scene.clip.audio.std()),
    )


def live_snapshot(shown: Assessed) -> Snapshot:
    result = shown.assessment.result
    return snapshot_of(views_scene([shown]), float(result.log_odds[result.target]))


def snapshot_scene(catalog: Catalog, view: View, snapshot: Snapshot) -> Scene:
    """Only the sound, and the events that were not its ground truth, are today's."""
    recording = catalog.recording(view)
    clip = recording.clip(catalog.model(view.model or view.task))
    if not snapshot.is_of(clip):
        raise EarmarkError(f"The sound of {view.clip} has changed since it was starred. Open it, and update its star.")
    importance = np.reshape(snapshot.importance, clip.shape)
    proof = snapshot.proof.opened(clip.shape) if snapshot.proof else None
    track = Track(
        snapshot.title,
        importance,
        snapshot.signed,
        snapshot.values,
        hertz=clip.hertz,
        proof=proof,
        faint=snapshot.faint,
    )
    truth = [event.opened() for event in snapshot.truth]
    others = [event for event in recording.events or [] if StoredEvent.of(event) not in snapshot.truth]
    return Scene(recording.name, clip.edges, [track], clip, truth + others, truth)


def proved_scene(catalog: Catalog, view: View, snapshot: Snapshot) -> Scene:
    """A snapshot without a proof gets one for its ranking, if the model still gives the same answer."""
    scene = snapshot_scene(catalog, view, snapshot)
    [track] = scene.tracks
    return replace(scene, tracks=[replace(track, proof=track.proof or _proof(catalog, view, snapshot, scene))])


def _proof(catalog: Catalog, view: View, snapshot: Snapshot, scene: Scene) -> Proof | None:
    assert scene.clip
    queries = Queries(catalog.model(view.model or view.task), scene.clip, seed=view.seed)
    target = catalog.recording(view).class_to_explain(queries, view.target)
    if not math.isclose(queries.unmasked[target], snapshot.log_odds, abs_tol=SAME_LOG_ODDS):
        return None
    method, explained = replace(view.method, signed=snapshot.signed), queries.contrast(target, view.rather_than)
    return proof_of(queries, Explanation.of(queries, method, explained, scene.tracks[0].importance))
