"""The queries of the clip that a model last explained, for when another class of that clip is asked for."""

import numpy as np

from earmark.explaining.queries import Queries, Target

LONGEST_KEPT_SAMPLES = 2**22


def shared_queries(fresh: Queries, target: Target) -> Queries:
    """The earlier queries, if the model still gives the whole clip the very same scores; otherwise `fresh`.

    A class that is asked for again is computed again, in case the model was changed between the calls.
    """
    model = fresh.model
    earlier, targets = model.recent or (fresh, set())
    if not targets or target in targets or not _same_work(earlier, fresh):
        earlier, targets = fresh, set()
    model.recent = (earlier, targets | {target}) if len(fresh.clip.audio) <= LONGEST_KEPT_SAMPLES else None
    return earlier


def _same_work(first: Queries, second: Queries) -> bool:
    settings = [(each.seed, each.batch_size, each.clip.digest, each.clip.chosen_from) for each in (first, second)]
    return settings[0] == settings[1] and np.array_equal(first.unmasked, second.unmasked)
