"""`explain`: from a model and a waveform to an Explanation."""

from dataclasses import replace
from typing import Any

from earmark.base.errors import EarmarkError
from earmark.explaining.default import built_in_explainer
from earmark.explaining.explainers import BaseExplainer
from earmark.explaining.explanation import Explanation
from earmark.explaining.own_explainer import ExplainerLike, as_explainer, is_built_in
from earmark.explaining.queries import Queries, Watcher
from earmark.explaining.recent import shared_queries
from earmark.methods.method import Method
from earmark.models.model import Model, check_model
from earmark.reading.clip import SEGMENT_SECONDS, Clip, audio_for
from earmark.reading.tiling import TIME, Tiling
from earmark.reading.waveform import LoadedAudio
from earmark.scanning.sliding import empty_scan, slide


def explain(
    model: Model,
    audio: Any,
    *,
    target: int | str | None = None,
    rather_than: int | str | None = None,
    over: str = TIME,
    rows: int | None = None,
    low: float | None = None,
    high: float | None = None,
    explainer: ExplainerLike | None = None,
    mask: str | None = None,
    sampling: str | None = None,
    surrogate: str | None = None,
    samples: int | None = None,
    seed: int = 0,
    segment: float = SEGMENT_SECONDS,
    start: float | None = None,
    batch_size: int | None = None,
    progress: Watcher | None = None,
) -> Explanation:
    """Find when in a clip the model found its evidence for a class.

    Earmark hides parts of the clip, asks the model about each copy, and works out how much each segment matters. With
    no `sampling`, `surrogate` or `explainer` it uses the default method, which asks about 160 queries for a clip of up
    to 10 s, and at most 300. Naming a part of one of the paper's methods fills in the rest from RF-noise,
    pooled, at 3000 samples. Calls in a row for other classes of the same clip share their queries.

    Parameters
    ----------
    model : Model
        From `load_model`, or your function wrapped in `Model`.
    audio : array or tensor of float, shape (samples,)
        Mono, at the model's rate, with full scale at ±1, as `load_audio` gives it. Or an (array, rate) pair. If it
        is longer than the model's window, the window where the class scores highest is explained, and a note says so.
    target : int or str, optional
        The class to explain, by index or name. By default, the predicted class.
    rather_than : int or str, optional
        Another class. The explanation then shows why the model prefers `target` to it.
    over : {"time", "time-frequency"}
        The second cuts each segment into rows of frequency, and gives an importance for each of those tiles. The
        default method then asks at most 600 queries for 10 s.
    rows : int, optional
        The number of rows, evenly spaced on the mel scale. By default 16.
    low, high : float, optional
        The range that the rows span, in Hz. By default, all that the model's rate holds. Sound outside of it is kept.
    explainer : callable, str or Explainer, optional
        A method of your own: a function ``(model, audio, target)``, or "FILE.py:NAME". See `Explainer`. Or
        "shap-partition" or "plain-occlusion", which hide with the default method's mask unless you name another.
        The default is "halving".
    mask : str, optional
        What is written over a hidden segment: "soft", "background", "zeros" or "noise". With an explainer of your own,
        only FF uses it.
    sampling : str, optional
        Which segments each query hides: "onsets", "pooled", or a percentage and window such as "p20w3".
    surrogate : str, optional
        The fit from patterns to scores: "effect", "lr", "shap", "rf" or "tree-shap".
    samples : int, optional
        The number of masked copies; for the default method, the most. By default, the sampling's usual number.
    seed : int
        The same seed gives the same result.
    segment : float
        The segments' length in seconds.
    start : float, optional
        The time of the first sample in its recording, in seconds. Audio from `load_audio` knows its own.
    batch_size : int, optional
        How many copies the model gets at once. It does not change the result.
    progress : callable, optional
        Called after each batch with (queries answered, queries in all).

    Returns
    -------
    Explanation
        Its ``importance`` has one value for each segment, and ``clip.edges`` has their bounds in seconds. Over time
        and frequency it has the shape (rows, segments), the lowest row first, and ``hertz`` has the rows' bounds.

    Raises
    ------
    EarmarkError
        For any mistake in the input, the model or the explainer.

    See Also
    --------
    prove : Find and test the smallest part that carries the class.
    auc, faithfulness : Score the explanation.
    export_overlay : Draw it.

    Examples
    --------
    >>> model = earmark.load_model("drums")
    >>> audio = earmark.load_audio("data/clips/drums/drums-001.flac", sample_rate=model.sample_rate)
    >>> result = earmark.explain(model, audio)
    >>> result.target_name, result.method.name
    ('3 kicks', 'Default')
    >>> earmark.explain(model, audio, target="2 kicks", surrogate="lr", mask="zeros").method.name
    'LR-zeros'
    >>> earmark.explain(model, audio, over="time-frequency").importance.shape
    (16, 48)
    """
    chosen = choose_explainer(explainer, mask, sampling, surrogate, samples)
    check_model(model)
    clip = _best_clip(model, audio_for(model, audio, start), target, segment, Tiling.chosen(over, rows, low, high))
    queries = Queries(model, clip, seed=seed, batch_size=batch_size)
    explained = queries.contrast(queries.target_index(target), rather_than)
    return chosen.run(shared_queries(queries, explained), explained, progress)


def choose_explainer(
    explainer: ExplainerLike | None, mask: str | None, sampling: str | None, surrogate: str | None, samples: int | None
) -> BaseExplainer:
    if explainer is None:
        return built_in_explainer(Method.chosen(mask, sampling, surrogate, samples))
    if is_built_in(explainer):
        if sampling or surrogate:
            raise EarmarkError(f"The explainer {explainer!r} has no sampling or surrogate. Leave them out.")
        return built_in_explainer(Method.built_in(str(explainer), mask, samples))
    if (sampling, surrogate, samples) != (None, None, None):
        raise EarmarkError("An explainer of your own has no sampling, surrogate or number of samples. Leave them out.")
    return as_explainer(explainer).with_mask(mask)


def _best_clip(
    model: Model, audio: LoadedAudio, target: int | str | None, segment: float, tiling: Tiling | None
) -> Clip:
    if len(audio) <= (model.max_samples or len(audio)):
        return Clip.heard_by(model, audio, segment=segment, tiling=tiling)
    found = empty_scan(model, {"": audio})
    slide(found)
    first = round((found.best(target).start - audio.start) * model.sample_rate)
    clip = Clip.heard_by(model, audio[first:][: model.max_samples], segment=segment, tiling=tiling)
    return replace(clip, chosen_from=(audio.start, audio.start + len(audio) / model.sample_rate))
