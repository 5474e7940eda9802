"""The data's side: the cues that set a class apart. Whether the model follows them is asked afterwards."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import scipy

from earmark.auditing.changes import Change, hertz_text
from earmark.auditing.cues import recurring
from earmark.auditing.cues.levels import decibels
from earmark.auditing.cues.tones import is_same_tone
from earmark.auditing.measures import Measures
from earmark.base.arrays import Flags, Floats, Waveform

LEAST_INSIDE, MOST_OUTSIDE, LEAST_GAP, CHANCE = 0.7, 0.3, 0.55, 2e-4  # shares of the clips; and Fisher's p
# Classes differ by nature in these, so they count only where few other clips are like the class.
MOST_OUTSIDE_FOR = {"level": 0.04, "noise floor": 0.04, "leading silence": 0.15, "trailing silence": 0.15}
LEAST_LIKENESS = 0.4  # of two waveforms: a voice that recurs, as where one animal fills a class, is no copy
OWN_SOUND_SHARE = 0.7  # of a clip's energy: a cue that is nearly all there is to hear is the class's own sound
FAINT_FLOOR_DECIBELS = -15  # likewise: a floor that comes closer to the clip's level is its sound, such as rain
CUT_OFF_TOLERANCE = 0.25  # as the logarithm of a ratio
CLIPS_COMPARED, CLIPS_SEARCHED, MOST_HARMONICS = 10, 120, 8


@dataclass(frozen=True, eq=False)
class Candidate:
    cue: str  # its kind
    phrase: str  # "a steady tone at 60 Hz"
    present: Flags  # for each clip
    known: Flags  # the clips that were searched for it
    take_out: Change
    put_in: Change


@dataclass(frozen=True)
class Scale:
    """A cue that is one number for each clip."""

    cue: str
    widest: float  # a range with both bounds, as where clips were brought to one value
    least_gap: float  # between the class's typical value and the others'
    phrase: Callable[[float], str]
    is_open: bool = True  # whether a range may also have just one bound


SCALES = {
    "level": Scale("level", 2, 5, lambda value: f"a level of about {value:.0f} dB"),
    "peak": Scale("level", 1, 3, lambda value: f"a peak level of about {value:z.0f} dB", is_open=False),
    "floor": Scale("noise floor", 5, 6, lambda value: f"a noise floor of about {value:.0f} dB"),
    "relative floor": Scale("noise floor", 5, 6, lambda value: f"a noise floor about {-value:.0f} dB below its level"),
    "leading silence": Scale(
        "leading silence", 0.5, 0.08, lambda value: f"about {value:.2g} s of silence at the start"
    ),
    "trailing silence": Scale(
        "trailing silence", 0.5, 0.08, lambda value: f"about {value:.2g} s of silence at the end"
    ),
    "length": Scale("length", 0.1, 0.1, lambda value: f"a length of about {value:.3g} s"),
    "offset": Scale("offset", 0, 0.001, lambda value: f"a constant offset of about {value:z.2g}"),
}


def gap(present: Flags, members: Flags) -> float:
    """How much more common the cue is in the class; or 0 unless it sets the class apart beyond chance."""
    inside, outside = present[members].mean(), present[~members].mean()
    if inside < LEAST_INSIDE or outside > MOST_OUTSIDE or inside - outside < LEAST_GAP:
        return 0.0
    chance = scipy.stats.hypergeom.sf(present[members].sum() - 1, len(present), present.sum(), members.sum())
    return float(inside - outside) if chance <= CHANCE else 0.0


def measured_candidates(measures: list[Measures], members: Flags) -> Iterator[Candidate]:
    yield from _tones(measures, members)
    yield from _cut_offs(measures, members)
    best: dict[str, Candidate] = {}
    for name, scale in SCALES.items():
        found = _range_of(name, measures, members)
        if found and (scale.cue not in best or gap(found.present, members) > gap(best[scale.cue].present, members)):
            best[scale.cue] = found
    yield from best.values()


def _tones(measures: list[Measures], members: Flags) -> Iterator[Candidate]:
    """All of a class's tones are one candidate, since a hum comes with its harmonics."""
    shared: list[tuple[float, float, Floats]] = []  # each with its gap, and its amplitude in each clip or 0
    everywhere = np.array([(clip, *tone) for clip, each in enumerate(measures) for tone in each.tones]).reshape(-1, 3)
    for hertz in everywhere[members[everywhere[:, 0].astype(int)], 1]:
        near, sizes = everywhere[is_same_tone(hertz, everywhere[:, 1])], np.zeros(len(measures))
        np.maximum.at(sizes, near[:, 0].astype(int), near[:, 2])
        if apart := gap(sizes > 0, members):
            shared.append((apart, float(np.median(near[:, 1])), sizes))
    tones: dict[float, Floats] = {}
    for _, hertz, sizes in sorted(shared, key=lambda tone: (-tone[0], tone[1])):
        if len(tones) < MOST_HARMONICS and not any(is_same_tone(hertz, (hertz + other) / 2) for other in tones):
            tones[hertz] = sizes
    if not tones:
        return
    levels = np.array([each.numbers["level"] for each in measures])
    energies = np.sum([sizes**2 / 2 for sizes in tones.values()], axis=0)
    if np.median((decibels(energies) - levels)[members]) > decibels(OWN_SOUND_SHARE):
        return
    typical = {hertz: float(np.median(sizes[members & (sizes > 0)])) for hertz, sizes in tones.items()}
    phrase = f"a steady tone at {hertz_text(max(typical, key=typical.__getitem__))}"
    phrase += f", with {len(tones) - 1} weaker" if len(tones) > 1 else ""
    put_in = Change("with tones", tuple(value for pair in typical.items() for value in pair))
    present = next(iter(tones.values())) > 0
    yield Candidate(
        "steady tone", phrase, present, np.ones_like(members), Change("without tones", tuple(tones)), put_in
    )


def _cut_offs(measures: list[Measures], members: Flags) -> Iterator[Candidate]:
    cuts = np.array([each.cut_off or math.inf for each in measures])
    typical = float(np.median(cuts[members]))
    if typical < math.inf and gap(present := np.abs(np.log(cuts / typical)) <= CUT_OFF_TOLERANCE, members):
        changes = Change("with treble", (typical,)), Change("only band", (0, typical))
        yield Candidate("cut-off", f"a cut-off at {hertz_text(typical)}", present, np.ones_like(members), *changes)


def _range_of(name: str, measures: list[Measures], members: Flags) -> Candidate | None:
    scale, values = SCALES[name], np.array([each.numbers[name] for each in measures])
    own = np.unique(np.quantile(values[members], np.linspace(0, 1, 21), method="nearest")).tolist()
    ranges = [(low, high) for low, high in product(own, own) if 0 <= high - low <= scale.widest and scale.widest]
    if scale.is_open:
        ranges += [(low, math.inf) for low in own] + [(-math.inf, high) for high in own]
    flags = [(low <= values) & (values <= high) for low, high in ranges]
    present = max(flags, key=lambda present: present[members].mean() - present[~members].mean())
    if not gap(present, members) or present[~members].mean() > MOST_OUTSIDE_FOR.get(scale.cue, 1):
        return None
    typical, others = float(np.median(values[members & present])), values[~members & ~present]
    larger_side = max(others[others > typical], others[others < typical], key=len)
    elsewhere = float(np.median(larger_side))
    floors = np.array([each.steadiness for each in measures])
    is_own_sound = scale.cue == "noise floor" and np.median(floors[members]) > FAINT_FLOOR_DECIBELS
    if abs(typical - elsewhere) < scale.least_gap or is_own_sound:
        return None
    changes = Change(name, (elsewhere,)), Change(name, (typical,))
    return Candidate(scale.cue, scale.phrase(typical), present, np.ones_like(members), *changes)


def recurring_candidates(
    audio_of: Callable[[int], Waveform], marks_of: Callable[[int], Flags], members: Flags, rate: int
) -> Iterator[Candidate]:
    """The functions take a clip's place. Clips are compared in their order, which must not follow their classes."""
    own, others = np.flatnonzero(members).tolist(), np.flatnonzero(~members).tolist()
    shape = recurring.shared_shape(*(list(map(marks_of, group[:CLIPS_COMPARED])) for group in (own, others)))
    if shape is None:
        return
    fits = {clip: recurring.best_match(marks_of(clip), shape)[1] for clip in own[:CLIPS_SEARCHED]}
    if np.mean(np.array(list(fits.values())) >= recurring.HELD) < LEAST_INSIDE:
        return
    fits |= {clip: recurring.best_match(marks_of(clip), shape)[1] for clip in others[:CLIPS_SEARCHED]}
    known = np.isin(np.arange(len(members)), list(fits))
    present = np.array([fits.get(clip, 0) >= recurring.HELD for clip in range(len(members))])
    if not gap(present[known], members[known]):
        return
    having = [clip for clip in own if present[clip]][:CLIPS_COMPARED]
    sounds = {clip: recurring.sound_in(audio_of(clip), rate, shape) for clip in having}
    share = np.median([sound.var() / audio_of(clip).var() for clip, sound in sounds.items()])
    likeness = np.median([recurring.likeness(*pair) for pair in pairwise(sounds.values())])
    if share > OWN_SOUND_SHARE or likeness < LEAST_LIKENESS:
        return
    sound = sorted(sounds.values(), key=np.var)[len(sounds) // 2]
    low, middle, high = recurring.pitches_of(shape, rate)
    pitch = (
        f"at {hertz_text(middle)}" if high - low < 0.25 * middle else f"from {hertz_text(low)} to {hertz_text(high)}"
    )
    take_out = Change("without sound", tuple(np.argwhere(shape).ravel().tolist()))
    put_in = Change("with sound", tuple(np.trim_zeros(sound.astype(float).round(6)).tolist()))
    yield Candidate("recurring sound", f"a short, recurring sound {pitch}", present, known, take_out, put_in)
