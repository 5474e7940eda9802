"""The player: a scene with sound and playhead. The app and the offline HTML export both use it."""

import base64
import io
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image

from earmark.base.arrays import Floats
from earmark.figures import colours
from earmark.figures.scene import Scene, Track, spectrogram_ink
from earmark.reading.encoding import encode_flac
from earmark.reading.events import Event
from earmark.reading.spectrogram import mel_corner


def player_source(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")


def player_script(*entry: str) -> str:
    """The player's files and then the entry's text, as one module."""
    return "\n".join([*map(player_source, ("drawing.js", "sound.js", "player.js")), *entry])


def player_data(scene: Scene) -> dict[str, Any]:
    """What `showPlayer` takes."""
    data = {
        "title": scene.title,
        "note": scene.note,
        "edges": _rounded(scene.edges, 10),
        "tracks": [_track_data(scene, track) for track in scene.tracks],
        "events": [
            {**_place(scene, event), "label": event.label, "row": row, "marked": marked}
            for event, row, marked in scene.event_rows()
        ],
        "hidden": [_place(scene, span) for span in scene.hidden],
        "compact": not scene.tracks[0].importance.size,
        "truthColour": colours.TRUTH,
        "pitches": scene.pitch_ticks(),
        "mels": {"corner": mel_corner(scene.sample_rate), "top": scene.sample_rate / 2},
    }
    if not scene.clip:
        return data
    # As a palette image with only transparency, the page can tint it to suit a light or dark theme.
    picture, image = io.BytesIO(), Image.fromarray(spectrogram_ink(scene.clip) >> 3)
    image.putpalette(bytes(3 * 32))
    image.save(picture, "png", transparency=bytes(range(0, 256, 8)), compress_level=1)
    flac = encode_flac(scene.audio, scene.clip.sample_rate)
    return data | {
        "picture": base64.b64encode(picture.getvalue()).decode(),
        "sound": base64.b64encode(flac).decode(),
    }


def _place(scene: Scene, event: Event) -> dict[str, Any]:
    place: dict[str, Any] = {"start": event.start, "end": event.end}
    if event.is_box:
        low, high = (min(bound, scene.sample_rate / 2) for bound in event.hertz)
        place |= {"low": low, "high": high, "heights": _rounded(scene.heights(event.hertz))}
    return place


def _track_data(scene: Scene, track: Track) -> dict[str, Any]:
    data = {
        "title": track.title,
        "summary": track.summary(),
        "key": list(track.key.items()),
        "importance": _rounded(track.curve),
        "band": track.band and list(map(_rounded, track.band.band_over_time)),
        "strength": track.strength,
        "claim": track.proof.sentence if track.proof else "",
        "outline": [_rounded(np.array(line), 10) for line in scene.outline(track)],
    }
    if track.hertz is None:
        return data
    return data | {
        "tiles": [_rounded(row, 3) for row in track.importance],
        "heights": _rounded(scene.heights(track.hertz)),
        "byPitch": _rounded(track.importance.sum(axis=1)),
    }


def _rounded(values: Floats, digits: int = 4) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in np.asarray(values).tolist()]
