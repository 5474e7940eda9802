"""Choosing a model, a method and a class. The options come from the library's tables."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from earmark.for_pages import (
    ADAPTIVE,
    BUILT_IN,
    DEFAULT,
    MASKS,
    ONSET_EFFECT,
    PAPER_SYSTEMS,
    PEER_METHODS,
    PEERS,
    SAMPLINGS,
    SEARCH,
    SURROGATES,
    EarmarkError,
    Method,
    Recording,
    View,
    cell_name,
    find_sampling,
    limits,
    parse_cell,
)
from pages.parts import computing, link, served
from pages.parts.computing import Choice
from pages.parts.text import plain, remark

PARTS = ("explainer", "mask", "sampling", "surrogate", "samples")
ONE_CELL = "one percentage and window"
FIRST_CELL = (30.0, 3)


def pick_method(
    view: View,
    recording: Recording,
    prefix: str = "",
    usual: Method = DEFAULT,
    *,
    model_first: bool = False,
    with_class: bool = True,
) -> Choice:
    """`prefix` keeps a second set of choices apart in the URL. Without `with_class`, the view has its class."""
    model_place, method_place, more = st.container(), st.container(), st.expander("More settings", key=f"{prefix}more")
    with method_place:
        method = _method(prefix, usual, more)
    with more:
        seed = link.number("Seed", f"{prefix}seed", 0, limits.SEED, 0)
    shows_model = model_first or not isinstance(recording.source, Path)
    with model_place if shows_model else more:
        model = pick_model(view, prefix)
    view = view.using(method).changed(seed=seed, model=model)
    recording = served.catalog().for_model(recording, view)
    queries = computing.queries_for(recording, model or view.task, seed)
    with more:
        usual_class = "The predicted class" if recording.true_class is None else "The true class"
        target = view.target
        if with_class:
            target = link.optional_choice("Class to explain", f"{prefix}target", queries.classes, usual_class)
        other = link.optional_choice("Rather than", f"{prefix}rather_than", queries.classes, "All other classes")
    if other == queries.classes[recording.class_to_explain(queries, target)] or view.method.is_own:
        other = None  # it waits, in sight, for a clip or a method that it applies to
    view = view.changed(target=target, rather_than=other)
    with method_place:
        _show_tucked_away(view if with_class else view.changed(target=None), with_model=not shows_model)
    return Choice(view, recording, queries)


def pick_model(view: View, prefix: str = "") -> str | None:
    own, models = f"The task's ({view.task})", list(served.catalog().models)
    resets = [f"{prefix}target", f"{prefix}rather_than"]
    return link.optional_choice("Model", f"{prefix}model", models, own, resets=resets)


def _show_tucked_away(view: View, *, with_model: bool) -> None:
    """No unusual setting may act from out of sight."""
    words = (view if with_model else view.changed(model=None)).particulars(excerpt=False)
    if view.sampling and view.sampling != Method.chosen(surrogate=view.surrogate).sampling:
        words.insert(0, f"sampling {view.sampling}")
    if view.target:
        words.append(f"class “{view.target}”")
    if view.rather_than:
        words.append(f"rather than “{view.rather_than}”")
    remark(f"Also set: {', '.join(words)}." if words else "")


def pick_system(prefix: str, current: Method) -> None:
    own = [explainer.method for explainer in served.catalog().explainers.values()]
    methods = {method.id: method for method in (DEFAULT, ONSET_EFFECT, *PAPER_SYSTEMS, *PEER_METHODS, *own)}

    def to_link(chosen: str | None) -> link.Changes:
        settings = dict.fromkeys(PARTS) | methods[chosen or DEFAULT.id].settings()
        return {f"{prefix}{part}": value for part, value in settings.items()}

    shown = current.id if current.id in methods else None
    help = "Earmark's two methods, the paper's six systems at 3000 samples, two common ones, and any of your own."
    bound = link.bound(f"{prefix}method", shown, to_link=to_link)
    st.pills("Method", list(methods), format_func=lambda chosen: plain(methods[chosen].name), help=help, **bound)


def _method(prefix: str, usual: Method, more: st.delta_generator.DeltaGenerator) -> Method:
    systems = st.container()
    explainers = served.catalog().explainers
    explainer = link.chosen(f"{prefix}explainer", [*BUILT_IN, *explainers], _unnamed_explainer(prefix, usual))
    if explainer in BUILT_IN:
        method = _built_in_method(prefix, str(explainer), more)
    elif explainer:
        help = "What FF and the what-if hide with."
        mask = link.choice(st.pills, "Mask", f"{prefix}mask", list(MASKS), explainers[explainer].mask, help=help)
        method = replace(explainers[explainer].method, mask=mask)
    else:
        method = _sampled_method(prefix, usual, more)
    with systems:
        pick_system(prefix, method)
    return method


def _unnamed_explainer(prefix: str, usual: Method) -> str | None:
    """The default, unless the link names parts of another method."""
    sampling, surrogate = link.get(f"{prefix}sampling"), link.get(f"{prefix}surrogate")
    if surrogate == SEARCH or (sampling == ADAPTIVE and not surrogate):
        return DEFAULT.explainer
    return None if sampling or surrogate else usual.explainer


def _built_in_method(prefix: str, name: str, more: st.delta_generator.DeltaGenerator) -> Method:
    for part in ("sampling", "surrogate"):
        link.put(f"{prefix}{part}", None)
    if name in PEERS:
        remark(PEERS[name].help)
    method = Method.built_in(name, _pick_mask(prefix, DEFAULT.mask))
    if method.is_default:
        _pick_surrogate(prefix, None, resets=[f"{prefix}explainer"])
    with more:
        return replace(method, samples=_pick_samples(prefix, method.fewest_samples) if method.fewest_samples else None)


def _pick_surrogate(prefix: str, current: str | None, resets: list[str]) -> None:
    bound, help = link.bound(f"{prefix}surrogate", current, resets), _listed(_helps(SURROGATES))
    st.pills("Surrogate", list(SURROGATES), help=help, required=True, **bound)


def _pick_mask(prefix: str, usual: str) -> str:
    return link.choice(st.pills, "Mask", f"{prefix}mask", list(MASKS), usual, help=_listed(_helps(MASKS)))


def _pick_samples(prefix: str, fewest: int = 1) -> int | None:
    return link.number("Samples", f"{prefix}samples", fewest, limits.SAMPLES, None, placeholder="The usual number")


def _sampled_method(prefix: str, usual: Method, more: st.delta_generator.DeltaGenerator) -> Method:
    sampling = _linked_sampling(f"{prefix}sampling")
    surrogate = link.chosen(f"{prefix}surrogate", list(SURROGATES), None)
    if sampling or surrogate:
        usual = Method.chosen(None, sampling, surrogate)
    if usual.is_default:  # the link named only parts that are not here
        link.put(f"{prefix}explainer", usual.explainer)
        return _built_in_method(prefix, str(usual.explainer), more)
    method = replace(usual, mask=_pick_mask(prefix, usual.mask))
    # As on the command line, each surrogate brings its usual sampling, unless the user has chosen another.
    is_usual = usual.sampling == Method.chosen(surrogate=usual.surrogate).sampling
    _pick_surrogate(prefix, method.surrogate, resets=[f"{prefix}sampling"] if is_usual else [])
    for part in ("sampling", "surrogate"):
        link.put(f"{prefix}{part}", getattr(method, part))
    with more:
        _pick_sampling(prefix, str(method.sampling))
        return replace(method, samples=_pick_samples(prefix))


def _helps(table: dict) -> dict[str, str]:
    return {name: entry.help for name, entry in table.items()}


def _listed(helps: dict[str, str]) -> str:
    return "\n\n".join(f"**{name}**: {text}" for name, text in helps.items())


def _linked_sampling(key: str) -> str | None:
    try:
        name = link.get(key)
        return name if name and name != ADAPTIVE and find_sampling(name) else None
    except EarmarkError:
        link.refuse(key, "which was not found here", None)
        return None


def _pick_sampling(prefix: str, sampling: str) -> None:
    key, cell = f"{prefix}sampling", parse_cell(sampling)
    kind = link.bound(
        key,
        ONE_CELL if cell else sampling,
        to_link=lambda new: {key: cell_name(*FIRST_CELL) if new == ONE_CELL else new},
    )
    st.selectbox("Sampling", [*SAMPLINGS, ONE_CELL], help=_listed(_helps(SAMPLINGS)), **kind)
    if cell:
        percent, window = cell
        share = link.bound(f"{prefix}percent", percent, to_link=lambda new: {key: cell_name(round(new, 1), window)})
        st.number_input("Percentage hidden", min(percent, 1.0), max(percent, 99.0), step=5.0, format="%g", **share)
        width = link.bound(f"{prefix}window", window, to_link=lambda new: {key: cell_name(percent, new)})
        st.number_input("Window (segments)", 1, limits.WINDOW, **width)
