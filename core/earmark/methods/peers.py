"""Other people's methods, to compare with. They are named as explainers, and use Earmark's masks and queries."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from earmark.base.arrays import Flags, Floats
from earmark.methods.game import Game
from earmark.reading.clip import Clip

PARTITION_QUERIES, PARTITION_QUERIES_FOR_TILES = 100, 400
PARTITION_BATCH = 10  # shap's usual size. It decides which groups are split, so it must not follow the model's.
_global_generator = threading.Lock()


@dataclass(frozen=True)
class Peer:
    title: str
    help: str
    importance: Callable[[Game, int], Floats]  # (game, seed) -> a value for each feature
    usual_samples: Callable[[Clip], int]
    fewest_samples: int | None = None  # None if their number is no choice


def occlusion(game: Game, seed: int) -> Floats:
    return game.unmasked - game(list(~np.eye(len(game.whole), dtype=bool)))


def partition_shap(game: Game, seed: int) -> Floats:
    """shap's PartitionExplainer itself. It loads on first use, which takes some seconds."""
    import shap

    class PatternMasker(shap.maskers.Masker):
        """The "masked input" is the pattern, which the game turns into sound."""

        shape, clustering = (1, len(game.whole)), tree_of_halves(game.rows, game.segments)

        def __call__(self, mask: Flags, features: Floats) -> tuple[Flags]:
            return (mask[None].copy(),)

    explainer = shap.PartitionExplainer(lambda patterns: game(list(patterns)), PatternMasker())
    with _global_generator:  # shap breaks ties with NumPy's global generator, which is the user's too
        state = np.random.get_state()
        np.random.seed(seed % 2**32)
        try:
            found = explainer(game.whole[None], max_evals=game.budget, batch_size=PARTITION_BATCH, silent=True)
        finally:
            np.random.set_state(state)
    return np.asarray(found.values[0], float)


def tree_of_halves(rows: int, segments: int) -> Floats:
    """In the form of scipy's linkage. Each group is halved across its longer side, as shap does with images."""
    merges: list[tuple[int, int, int, int]] = []

    def node_for(block: np.ndarray) -> int:
        if block.size == 1:
            return int(block.item())
        first, second = map(node_for, np.array_split(block, 2, axis=int(block.shape[1] >= block.shape[0])))
        merges.append((first, second, block.size, block.size))
        return rows * segments + len(merges) - 1

    node_for(np.arange(rows * segments).reshape(rows, segments))
    return np.array(merges, float)


def _partition_samples(clip: Clip) -> int:
    return PARTITION_QUERIES if clip.hertz is None else PARTITION_QUERIES_FOR_TILES


PEERS = {
    "shap-partition": Peer(
        "Partition SHAP",
        "shap's PartitionExplainer: it halves the clip again and again, where the score moves most.",
        partition_shap,
        _partition_samples,
        fewest_samples=4,
    ),
    "plain-occlusion": Peer(
        "Plain occlusion",
        "How far the score falls when each segment or tile is hidden alone.",
        occlusion,
        lambda clip: clip.features,
    ),
}
