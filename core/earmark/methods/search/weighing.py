"""The first stage: how much each stretch matters, and in what company that shows best."""

from dataclasses import dataclass, field

import numpy as np

from earmark.base.arrays import Flags, Floats
from earmark.base.errors import UndefinedMetric
from earmark.methods.search.game import Game, path

HIDDEN_WEIGHT, ALONE_WEIGHT, ORDERS_WEIGHT = 0.35, 0.25, 0.4
CANDIDATE_SHARE = 0.08  # of the strongest stretch's effect
MOST_CANDIDATES = 10
FEWEST_ORDERS, MOST_ORDERS = 4, 12
SETTLED = 0.08  # the standard error that is small enough, as a share of the strongest stretch's value
CLEAR_SHARE, CLEAR_LOG_ODDS = 0.5, 2.0  # of a stretch's value; either makes its effect on the whole clip clear
TYPICAL_SHARE = 0.3  # of a stretch's largest effect


@dataclass
class Weighing:
    """The effect of each stretch: on the whole clip, on its own, and when put back in random orders."""

    stretches: list[range]
    empty: Flags  # the pattern that counts as no sound
    hidden: Floats
    alone: Floats
    in_orders: list[Floats] = field(default_factory=list)  # NaN for the stretches that an order has not parted
    paths: list[tuple[list[int], Floats]] = field(default_factory=list)  # each order, with its scores
    contexts: list[dict[int, Flags]] = field(default_factory=list)  # what was kept before each stretch, in each order

    def values(self, orders: list[Floats] | None = None) -> Floats:
        """The size comes from all three. The sign is that on the whole clip, wherever that is clear."""
        orders = self.in_orders if orders is None else orders
        direct = (HIDDEN_WEIGHT * self.hidden + ALONE_WEIGHT * self.alone) / (HIDDEN_WEIGHT + ALONE_WEIGHT)
        ordered = mean_where_known(orders, direct)
        size = HIDDEN_WEIGHT * np.abs(self.hidden) + ALONE_WEIGHT * np.abs(self.alone) + ORDERS_WEIGHT * np.abs(ordered)
        overall = (1 - ORDERS_WEIGHT) * direct + ORDERS_WEIGHT * ordered
        is_clear = np.abs(self.hidden) > np.minimum(CLEAR_SHARE * size, CLEAR_LOG_ODDS)
        return np.where(is_clear, np.sign(self.hidden) * size, overall)

    def errors(self) -> Floats:
        """The standard error of `values` from the luck of the orders, by the jackknife."""
        count = len(self.in_orders)
        if count < 2:
            return np.zeros(len(self.stretches))
        without = [self.values(self.in_orders[:left] + self.in_orders[left + 1 :]) for left in range(count)]
        return np.sqrt((count - 1) * np.var(without, axis=0))

    def held_out_r2(self) -> float | None:
        """How well the stretches' mean effects in the other orders add up to each order's scores."""
        effects = [dict(zip(order, np.diff(scores), strict=True)) for order, scores in self.paths]
        errors = []
        for held_out, (order, scores) in enumerate(self.paths):
            others = effects[:held_out] + effects[held_out + 1 :]
            steps = [np.mean([other[index] for other in others] or [0]) for index in order]
            errors += list(scores[0] + np.cumsum(steps)[:-1] - scores[1:-1])
        variance = np.var([score for _, scores in self.paths for score in scores[1:-1]] or [0])
        return float(1 - np.mean(np.square(errors)) / variance) if variance else None

    def best_context(self, game: Game, index: int) -> Flags:
        """The whole clip without the stretch, if the stretch matters there. Otherwise where it mattered most."""
        rest = ~game.flags([self.stretches[index]])
        direct = max(abs(self.hidden[index]), abs(self.alone[index]))
        seen = [
            (abs(order[index]), own[index])
            for order, own in zip(self.in_orders, self.contexts, strict=True)
            if index in own
        ]
        most, context = max(seen, key=lambda pair: pair[0], default=(0.0, rest))
        if direct < TYPICAL_SHARE * most:
            return context & rest
        return rest if abs(self.hidden[index]) >= TYPICAL_SHARE * direct else self.empty & rest


def mean_where_known(orders: list[Floats], otherwise: Floats) -> Floats:
    table = np.reshape(orders, (-1, len(otherwise)))
    counts = np.sum(~np.isnan(table), axis=0)
    return np.where(counts > 0, np.nansum(table, axis=0) / np.maximum(counts, 1), otherwise)


def weigh_directly(game: Game, stretches: list[range]) -> Weighing:
    """Hide each stretch alone, which shows what the answer needs; and keep each alone, which shows what would do."""
    single = [game.flags([stretch]) for stretch in stretches]
    hidden = game.unmasked - game([~flags for flags in single])
    try:
        empty = game.flags([])
        nothing = game([empty])[0]
    except UndefinedMetric:  # the model has no score for pure silence, so the least needed stretch stays
        empty = single[int(np.abs(hidden).argmin())]
        nothing = game([empty])[0]
    return Weighing(stretches, empty, hidden, game([empty | flags for flags in single]) - nothing)


def weigh_in_orders(game: Game, weighing: Weighing, rng: np.random.Generator, budget: int) -> None:
    """Put the stretches back in random orders, until their values have settled.

    The stretches that have shown no effect go back as one. If that moves the score, they are parted too.
    """
    direct = np.maximum(np.abs(weighing.hidden), np.abs(weighing.alone))
    strongest = np.argsort(-direct, kind="stable")[:MOST_CANDIDATES].tolist()
    candidates = [index for index in strongest if direct[index] > CANDIDATE_SHARE * direct.max()]
    everyone, stop_at = list(range(len(direct))), game.left - budget
    while len(weighing.in_orders) < MOST_ORDERS and game.left - len(candidates) - 1 >= stop_at:
        rest_effect = _one_order(game, weighing, candidates, rng)
        strongest_value = np.abs(weighing.values()).max()
        if abs(rest_effect) > 2 * strongest_value and candidates != everyone:
            candidates = everyone
            weighing.in_orders, weighing.paths, weighing.contexts = [], [], []
        elif len(weighing.in_orders) >= FEWEST_ORDERS and weighing.errors().max() <= SETTLED * strongest_value:
            break
    if candidates == everyone and direct.max() < TYPICAL_SHARE * np.abs(weighing.values()).max():
        _try_substitutes(game, weighing)


def _try_substitutes(game: Game, weighing: Weighing) -> None:
    """Where stretches matter only in some company, luck may have missed one. Try each in place of the strongest."""
    context, count = weighing.best_context(game, int(np.abs(weighing.values()).argmax())), len(weighing.stretches)
    if game.left < 2 * count:
        return
    flags = [game.flags([stretch]) for stretch in weighing.stretches]
    weighing.in_orders.append(game([context | own for own in flags]) - game([context & ~own for own in flags]))
    weighing.contexts.append({index: context & ~own for index, own in enumerate(flags)})


def _one_order(game: Game, weighing: Weighing, candidates: list[int], rng: np.random.Generator) -> float:
    """Returns the effect of all the other stretches together."""
    rest = [stretch for index, stretch in enumerate(weighing.stretches) if index not in candidates]
    order = rng.permutation([*candidates, -1]).tolist()
    patterns = path(weighing.empty, [game.flags(rest if index < 0 else [weighing.stretches[index]]) for index in order])
    scores = game(patterns)
    effects = dict(zip(order, np.diff(scores), strict=True))
    weighing.paths.append((order, scores))
    weighing.in_orders.append(np.array([effects.get(index, np.nan) for index in range(len(weighing.stretches))]))
    weighing.contexts.append(dict(zip(order, patterns, strict=False)))
    return float(effects[-1])
