"""A short sound that recurs across clips, such as a beep or a chirp.

A clip's marks are the points of its spectrogram that stand out in pitch and in time. A sound's shape is the marks that
most of a class's clips share, once they are lined up.
"""

import numpy as np
import scipy

from earmark.auditing.cues.levels import decibels, frame_samples, from_spectra, prominence, spectra
from earmark.base.arrays import Flags, Floats, Waveform, random_stream

FRAME_SECONDS, LONGEST_CLIP_SECONDS = 0.032, 20
IN_PITCH_DECIBELS, IN_TIME_DECIBELS, RANGE_DECIBELS = 9, 6, 80
PATCH_FRAMES, MARGIN_FRAMES, FEWEST_FRAMES, LONGEST_PAUSE_FRAMES = 10, 30, 5, 6
SHORTEST_PART_FRAMES, COMMON = 4, 0.06  # the second: the share of the time that other clips have a mark at a pitch
REFERENCES, SHARED, HELD = 3, 0.6, 0.6  # the last two: of the clips, for a mark; and of a shape's marks, for a clip


def marks_of(audio: Waveform, sample_rate: int) -> Flags:
    """(bins, frames)."""
    heard = audio[: LONGEST_CLIP_SECONDS * sample_rate]
    levels = decibels(np.abs(spectra(heard - heard.mean(), frame_samples(FRAME_SECONDS, sample_rate))) ** 2)
    in_time = levels - np.quantile(levels, 0.3, axis=1, keepdims=True) >= IN_TIME_DECIBELS
    return in_time & (prominence(levels, 5, 9) >= IN_PITCH_DECIBELS) & (levels > levels.max() - RANGE_DECIBELS)


def shared_shape(members: list[Flags], others: list[Flags]) -> Flags | None:
    """The shape that the members share most clearly and the others lack, if there is any."""
    # Marks that any clip has, such as those of low drums, say little.
    usual = np.mean([marks.mean(axis=1) for marks in others], axis=0)
    rarity = (-np.log(usual + 0.003) * (usual < COMMON)).astype(np.float32)
    best, places = 0.0, []
    for reference in members[:REFERENCES]:
        weighted = (reference * rarity[:, None]).T
        own, foreign = ([_patch_matches(weighted, marks) for marks in group] for group in (members, others))
        lead = np.quantile([each.max(axis=1) for each in own], 0.3, axis=0)
        lead -= np.quantile([each.max(axis=1) for each in foreign], 0.7, axis=0)
        if lead.max() > best:
            best, places = lead.max(), [int(each[lead.argmax()].argmax()) - MARGIN_FRAMES for each in own]
    shape = None
    for _ in range(3 if places else 0):
        width = PATCH_FRAMES + 2 * MARGIN_FRAMES
        shape = np.mean([_cut(marks, place, width) for marks, place in zip(members, places, strict=True)], 0) >= SHARED
        shape = _lasting_parts(shape & (rarity[:, None] > 0))
        if not shape.any():
            return None
        places = [best_match(marks, shape)[0] for marks in members]
    return None if shape is None else _main_part(shape)


def _patch_matches(weighted: np.ndarray, marks: Flags) -> np.ndarray:
    """For each patch of the reference and each of the clip: the weight of the marks that they share."""
    shared = np.pad(weighted @ marks.astype(np.float32), (0, PATCH_FRAMES - 1))
    rows, columns = len(weighted), marks.shape[1]
    return np.sum([shared[step : step + rows, step : step + columns] for step in range(PATCH_FRAMES)], axis=0)


def _cut(marks: Flags, first: int, width: int) -> Flags:
    return np.pad(marks, ((0, 0), (width, width)))[:, first + width : first + 2 * width]


def _lasting_parts(shape: Flags) -> Flags:
    """Lining clips up makes a few stray marks agree by chance."""
    parts, _ = scipy.ndimage.label(scipy.ndimage.maximum_filter(shape, (5, 1)), np.ones((3, 3)))
    lengths = [0, *(frames.stop - frames.start for _, frames in scipy.ndimage.find_objects(parts))]
    return shape & (np.array(lengths)[parts] >= SHORTEST_PART_FRAMES)


def _main_part(shape: Flags) -> Flags | None:
    frames = np.flatnonzero(shape.any(axis=0))
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > LONGEST_PAUSE_FRAMES) + 1)
    longest = max(runs, key=len)
    return shape[:, longest[0] : longest[-1] + 1] if len(longest) >= FEWEST_FRAMES else None


def best_match(marks: Flags, shape: Flags) -> tuple[int, float]:
    """The frame at which the shape fits best, and the share of its marks that the clip has there."""
    width, padded = shape.shape[1], np.pad(marks, ((0, 0), (shape.shape[1], shape.shape[1])))
    counts = np.sum([padded[row, frame : frame + marks.shape[1] + width] for row, frame in np.argwhere(shape)], axis=0)
    return int(counts.argmax()) - width, float(counts.max() / shape.sum())


def sound_in(audio: Waveform, sample_rate: int, shape: Flags) -> Waveform:
    """The part of the audio that lies on and around the shape, where that fits best."""
    table = spectra(audio, frame_samples(FRAME_SECONDS, sample_rate))
    rows, frames = np.nonzero(shape)
    frames = frames + best_match(marks_of(audio, sample_rate), shape)[0]
    inside, chosen = (frames >= 0) & (frames < table.shape[1]), np.zeros(table.shape, bool)
    chosen[rows[inside], frames[inside]] = True
    reach = min(shape.shape[1], MARGIN_FRAMES // 2)  # the shape lacks the parts that louder sounds often cover
    return from_spectra(table * scipy.ndimage.maximum_filter(chosen, (7, 2 * reach + 1)), len(audio))


def likeness(first: Waveform, second: Waveform) -> float:
    """Their correlation at the best lag: 1 for two copies of a sound, at any levels."""
    first, second = (np.trim_zeros(sound) if sound.any() else sound[:1] for sound in (first, second))
    return float(
        np.abs(scipy.signal.correlate(first, second)).max() / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-30)
    )


def without_sound(audio: Waveform, sample_rate: int, *points: float) -> Waveform:
    """`points` are the shape's marks: bin, frame, bin, frame and so on."""
    rows, frames = np.reshape(points, (-1, 2)).astype(int).T
    shape = np.zeros((frame_samples(FRAME_SECONDS, sample_rate) // 2 + 1, frames.max() + 1), bool)
    shape[rows, frames] = True
    return audio - sound_in(audio, sample_rate, shape)


def with_sound(audio: Waveform, sample_rate: int, *samples: float) -> Waveform:
    """At a place that is random, but always the same for one clip."""
    sound, mixed = np.array(samples[: len(audio)], np.float32), audio.copy()
    first = random_stream(0, "place", audio[:: len(audio) // 16 + 1].tobytes()).integers(len(audio) - len(sound) + 1)
    mixed[first : first + len(sound)] += sound
    return mixed


def pitches_of(shape: Flags, sample_rate: int) -> Floats:
    """Its lowest, middle and highest frequency."""
    return (
        np.quantile(np.nonzero(shape)[0], [0.05, 0.5, 0.95]) * sample_rate / frame_samples(FRAME_SECONDS, sample_rate)
    )
