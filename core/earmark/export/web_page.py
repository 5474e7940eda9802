"""Scenes as one HTML file that plays offline."""

import json
from html import escape
from string import Template

from earmark.export.record import Record
from earmark.figures.player import player_data, player_script, player_source
from earmark.figures.scene import Scene


def web_page_bytes(scenes: list[Scene], record: Record) -> bytes:
    page = Template(player_source("offline.html")).substitute(
        style=player_source("player.css"),
        script=player_script(player_source("offline.js")),
        scenes=json.dumps([player_data(scene) for scene in scenes]).replace("<", "\\u003c"),  # no text ends the script
        record=escape(str(record)),
    )
    return page.encode()
