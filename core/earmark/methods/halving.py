"""The default method. docs/method.md has its steps in words.

What the clip gains over an empty one is shared between two halves by their effects, then between the halves of each,
and so on. The importance is the mean over several such trees of random cuts.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from earmark.base.arrays import Flags, Floats, without_rounding_noise
from earmark.methods.cuts import Box, Cutter
from earmark.methods.game import Game
from earmark.methods.whole_sounds import split
from earmark.models.probe import PROBE_QUERIES
from earmark.reading.clip import Clip

FLOOR = 5  # log-odds below the clip's own score, or below even odds; a firmer "no" is no more evidence
WORTH_CUTTING = 2.0  # a piece's share of the score, times its variety and its sureness
# Where both orders agree to this share of a piece's effect, other trees have no luck to average out, so depth pays.
AGREEMENT, SURER = 0.02, 3
AGREEING_TREES = 0.5  # the share of them that it takes to draw a place as opposing

# These bound the cost.
QUERIES, SECONDS, MORE_FOR_TWICE_THE_LENGTH, TILES_FACTOR = 300, 10, 30, 2
FEWEST_QUERIES, QUERIES_FOR_A_SOUND = 8, 10
MOST_TREES, PIECES_AT_ONCE = 16, 8


def usual_budget(clip: Clip) -> int:
    """It grows with the logarithm of the length, and also pays for the unmasked clip and for the probe."""
    doublings = math.log2(max(clip.seconds / SECONDS, 1))
    factor = 1 if clip.hertz is None else TILES_FACTOR
    return factor * round(QUERIES + MORE_FOR_TWICE_THE_LENGTH * doublings) - PROBE_QUERIES - 1


def floor_for(unmasked: float) -> float:
    return min(unmasked, 0) - FLOOR


@dataclass(frozen=True, eq=False)
class Piece:
    box: Box
    context: Flags  # what else is kept when it is tested
    without: float  # the context's score
    with_it: float
    weight: float = 1.0  # of that effect
    sureness: float = 1.0  # grows with each cut above it whose orders agreed

    @property
    def value(self) -> float:
        return self.weight * (self.with_it - self.without)

    def effects(self, scores: Floats) -> tuple[Floats, Floats]:
        """Of its halves when each comes first, and last, from the scores with each half alone."""
        return scores - self.without, self.with_it - scores[::-1]


class Halving:
    """One run. Its `maps` can be read at any time, as a draft."""

    def __init__(self, game: Game, clip: Clip, sounds: list[range], rng: np.random.Generator) -> None:
        self._game, self._sounds, self._cutter = game, sounds, Cutter(clip, rng)
        self._shape, self._floor = clip.shape, floor_for(game.unmasked)
        self._heard = self._cutter.flags(self._cutter.whole)  # what the trees share the score among
        self._against = np.zeros(self._heard.shape)
        self._trees: list[list[Piece]] = []

    def run(self) -> None:
        """No tree takes more than half of the budget, and none but the second begins once half is spent."""
        nothing, half = ~self._heard, self._game.budget // 2
        [empty] = self._scores([nothing])
        root = Piece(self._cutter.whole, nothing, empty, self._hide_what_opposes(self._game.unmasked - empty))
        while len(self._trees) < 2 or (self._game.left > half and len(self._trees) < MOST_TREES):
            self._trees.append([root])
            self._grow(self._trees[-1], half)

    @property
    def has_cut(self) -> bool:
        return any(piece.box != self._cutter.whole for tree in self._trees for piece in tree)

    def maps(self) -> Floats:
        """(trees, *shape): the importance by each tree."""
        maps = [np.where(self._against < 0, self._against, self._spread(tree)) for tree in self._trees]
        return np.reshape(maps, (-1, *self._shape))

    def _hide_what_opposes(self, gain: float) -> float:
        """Find the sounds that cost the class more than the whole clip gains it. Returns the score to be shared."""
        whole = self._game.unmasked
        groups = split(range(len(self._sounds)), max(self._game.budget // QUERIES_FOR_A_SOUND, 1))
        spans = [range(self._sounds[group[0]].start, self._sounds[group[-1]].stop) for group in groups]
        opposing = self._opposing(spans, gain)
        if not opposing:
            return whole
        # A short sound may reach into its neighbour's first segment, and be heard there.
        pairs = [range(first.start, second.stop) for first, second in pairwise(spans)]
        for pair in self._opposing([pair for pair in pairs if _is_clear_of(opposing, pair)], gain):
            if _is_clear_of(opposing, pair.box.segments):
                opposing.append(pair)
        rest = np.all([sound.context for sound in opposing], axis=0)
        [without_them] = self._scores([rest])
        self._grow(opposing, self._game.left // 2)
        self._against = self._spread(opposing)
        if without_them <= whole:  # any one of them is too many, but not all are
            return whole
        self._heard = rest
        return float(without_them)

    def _opposing(self, spans: list[range], gain: float) -> list[Piece]:
        boxes = [Box(self._cutter.whole.rows, span) for span in spans]
        contexts = [~self._cutter.flags(box) for box in boxes]
        tested = zip(boxes, contexts, self._scores(contexts), strict=True)
        # They get only one tree, so a deep one.
        pieces = [Piece(*each, self._game.unmasked, sureness=SURER**2) for each in tested]
        return [piece for piece in pieces if -piece.value > abs(gain)]

    def _grow(self, pieces: list[Piece], queries: int) -> None:
        """Replace pieces by their halves, the most promising first."""
        total = sum(abs(piece.value) for piece in pieces)
        stop_at = max(self._game.left - queries, 0)

        def worth(piece: Piece) -> float:
            if piece.box == self._cutter.whole:  # its halves may cancel
                return math.inf
            return abs(piece.value) * self._cutter.variety(piece.box) * piece.sureness

        while True:
            pieces.sort(key=worth, reverse=True)
            affordable = min((self._game.left - stop_at) // 2, PIECES_AT_ONCE)
            chosen = [piece for piece in pieces[:affordable] if worth(piece) > WORTH_CUTTING * total]
            if not chosen:
                return
            pieces[: len(chosen)] = self._halved(chosen)

    def _halved(self, pieces: list[Piece]) -> list[Piece]:
        halves = [self._cutter.halves(piece.box) for piece in pieces]
        patterns = [
            [piece.context | (self._cutter.flags(box) & self._heard) for box in boxes]
            for piece, boxes in zip(pieces, halves, strict=True)
        ]
        scores = self._scores([pattern for pair in patterns for pattern in pair]).reshape(-1, 2)
        return [half for asked in zip(pieces, halves, patterns, scores, strict=True) for half in _shared(*asked)]

    def _scores(self, patterns: list[Flags]) -> Floats:
        """A silence that the model has no score for is at the floor."""
        return np.fmax(self._game(patterns), self._floor)

    def _spread(self, pieces: list[Piece]) -> Floats:
        """Each piece's value, evenly over it."""
        values = np.zeros(self._heard.shape)
        for piece in pieces:
            heard = self._heard[piece.box.place]
            values[piece.box.place] += piece.value * heard / max(int(heard.sum()), 1)
        return values


def mean_importance(maps: Floats) -> Floats:
    """From the trees' maps."""
    mean, opposes = maps.mean(axis=0), (maps < 0).mean(axis=0) >= AGREEING_TREES
    return without_rounding_noise(np.where(opposes, mean, mean.clip(min=0)))


def _is_clear_of(pieces: list[Piece], span: range) -> bool:
    return not any(piece.box.segments.start < span.stop and span.start < piece.box.segments.stop for piece in pieces)


def _shared(piece: Piece, halves: tuple[Box, Box], patterns: list[Flags], scores: Floats) -> list[Piece]:
    """Each half gets the mean of its effects when it comes first and last, and goes on where its effect is larger."""
    first, last = piece.effects(scores)
    agree = abs(first[0] - last[0]) <= AGREEMENT * abs(piece.with_it - piece.without)
    sureness = piece.sureness * SURER if agree else piece.sureness
    if not _may_oppose(first, last):
        scores = scores.clip(min(piece.without, piece.with_it), max(piece.without, piece.with_it))
        first, last = piece.effects(scores)
    pieces = []
    for own, other in ((0, 1), (1, 0)):
        value = piece.weight * (first[own] + last[own]) / 2
        if abs(first[own]) >= abs(last[own]):
            context, without, with_it = piece.context, piece.without, scores[own]
        else:
            context, without, with_it = patterns[other], scores[other], piece.with_it
        if value:
            pieces.append(Piece(halves[own], context, without, with_it, value / (with_it - without), sureness))
    return pieces


def _may_oppose(first: Floats, last: Floats) -> bool:
    """Whether a half may go against its piece: it must do so when it comes first, and not the reverse when last.

    Hiding a note of a long song often raises the score, though the note alone is evidence.
    """
    return bool(first.all() and (first * last >= 0).all())
