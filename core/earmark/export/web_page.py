"""Scenes as one HTML file that plays offline."""

import json
from collections.abc import Sequence
from html import escape
from string import Template

from earmark.export.record import Record
from earmark.figures.player import player_data, player_script, player_source
from earmark.figures.scene import Scene


def web_page_bytes(
    parts: Sequence[Scene | str], record: Record, title: str = "Where the model found its evidence"
) -> bytes:
    """A part that is text is markup, and must have been escaped."""
    scenes = [part for part in parts if isinstance(part, Scene)]
    page = Template(player_source("offline.html")).substitute(
        title=escape(title),
        body="".join(part if isinstance(part, str) else "<section></section>" for part in parts),
        style=player_source("player.css"),
        script=player_script(player_source("offline.js")),
        scenes=json.dumps([player_data(scene) for scene in scenes]).replace("<", "\\u003c"),  # no text ends the script
        record=escape(str(record)),
    )
    return page.encode()
