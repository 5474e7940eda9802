"""What this server offers: tasks, models, explainers, studies and audits.

They come from its command line, never from a browser.
"""

import argparse
from functools import cache
from pathlib import Path

import streamlit as st

from earmark.for_pages import Catalog, Model


@cache
def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--task", action="append", default=[], type=Path)
    parser.add_argument("--study", action="append", default=[], type=Path)
    parser.add_argument("--audit", action="append", default=[], type=Path)
    parser.add_argument("--explainer", action="append", default=[])
    return parser.parse_known_args()[0]


@st.cache_resource(show_spinner=False)
def catalog() -> Catalog:
    return Catalog(_arguments().task, _arguments().explainer)


def model(name: str) -> Model:
    """Only one that is still to be loaded shows a spinner, so a thread may ask for the others."""
    if catalog().has_loaded(name):
        return catalog().model(name)
    return _model(name, repr(catalog().model_version(name)))


@st.cache_resource(show_spinner="Loading the model")
def _model(name: str, version: str) -> Model:
    return catalog().model(name)


def named_studies() -> list[Path]:
    return list(_arguments().study)


def named_audits() -> list[Path]:
    return list(_arguments().audit)
