"""The search from start to end."""

import math
from collections.abc import Callable

import numpy as np

from earmark.base.arrays import Floats
from earmark.methods.search.finding import Finding
from earmark.methods.search.game import Game
from earmark.methods.search.locating import Part
from earmark.methods.search.stretches import stretches_of
from earmark.methods.search.weighing import Weighing, weigh_directly, weigh_in_orders
from earmark.models.probe import PROBE_QUERIES
from earmark.reading.clip import Clip

QUERIES, SECONDS, MORE_FOR_TWICE_THE_LENGTH = 300, 10, 30
TILES_FACTOR = 2
FEWEST_QUERIES = 8
ORDERS_SHARE = 0.3  # of the budget
WORTH_LOCATING = 0.05  # of the strongest stretch's value
EVEN_TOLERANCE, NEGLIGIBLE = 0.35, 0.1


def usual_budget(clip: Clip) -> int:
    """It grows with the logarithm of the length, and also pays for the unmasked clip and for the probe."""
    doublings = math.log2(max(clip.seconds / SECONDS, 1))
    factor = 1 if clip.hertz is None else TILES_FACTOR
    return factor * round(QUERIES + MORE_FOR_TWICE_THE_LENGTH * doublings) - PROBE_QUERIES - 1


def search(game: Game, clip: Clip, rng: np.random.Generator, on_step: Callable[[Finding], None]) -> Finding:
    """`on_step` gets what is known so far, each time that there is more."""
    factor = 1 if game.rows == 1 else TILES_FACTOR  # what tiles get more is all for finding the pitch
    weighing = weigh_directly(game, stretches_of(clip, max((game.left - 1) // (4 * factor), 2)))
    stretches, rows = list(enumerate(weighing.stretches)), range(game.rows)
    parts = [Part(span, rows, game.whole, index) for index, span in stretches]
    finding = Finding(weighing, parts, clip.shape, game.rows == 1 and _is_even(weighing))
    on_step(finding)
    if finding.is_even:
        return finding
    weigh_in_orders(game, weighing, rng, min(round(ORDERS_SHARE * game.budget / factor), game.left))
    finding.parts = [Part(span, rows, weighing.best_context(game, index), index) for index, span in stretches]
    sizes = np.abs(weighing.values())
    while part := _next_to_locate(finding.parts, sizes, game.left):
        pieces = part.pieces(game)  # first, since a draft may be drawn meanwhile
        finding.parts = [*(other for other in finding.parts if other is not part), *pieces]
        on_step(finding)
    return finding


def _next_to_locate(parts: list[Part], sizes: Floats, queries_left: int) -> Part | None:
    """The part with the most importance, among those that have more than one feature and can be paid for."""
    worth = {part: abs(part.share) * sizes[part.stretch] for part in parts if part.size > 1}
    open_parts = [part for part in worth if worth[part] > WORTH_LOCATING * sizes.max() and part.cost <= queries_left]
    return max(open_parts, key=worth.__getitem__, default=None)


def _is_even(weighing: Weighing) -> bool:
    """Whether all stretches have about the same effect, for each or for each second, both hidden and alone."""
    lengths = np.array([len(stretch) for stretch in weighing.stretches])
    largest = max(np.abs(weighing.hidden).max(), np.abs(weighing.alone).max())
    if len(lengths) < 6 or not largest:
        return False
    return all(
        np.abs(effects).max() <= NEGLIGIBLE * largest or _is_level(effects) or _is_level(effects / lengths)
        for effects in (weighing.hidden, weighing.alone)
    )


def _is_level(effects: Floats) -> bool:
    """The first and the last may be up to twice as large, or absent."""
    middle = np.median(effects[1:-1])
    is_level_inside = np.abs(effects[1:-1] - middle).max() <= EVEN_TOLERANCE * abs(middle)
    return bool(is_level_inside and np.abs(effects - middle).max() <= 1.1 * abs(middle))
