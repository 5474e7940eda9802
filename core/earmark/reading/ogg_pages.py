"""Finding the sound that an Ogg file has lost.

FFmpeg skips a damaged page without a word, and its stamps then jump late, or jump where nothing is lost. The pages'
own numbers tell where some are missing, and their sample counts tell how much sound those held.
"""

import contextlib
import struct
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

HEADER = struct.Struct("<4s2xqII")  # RFC 3533
SHORTEST_LOSS_SECONDS = 0.015


class Page(NamedTuple):
    mark: bytes
    granule: int  # the samples up to its end
    stream: int
    number: int


def with_lost_pages(
    packets: Iterator[tuple[float, Any]], file: str | BinaryIO, tick: float
) -> Iterator[tuple[float, Any]]:
    """Give packets that are stamped without gaps the gaps where pages are missing. `tick` is a sample's seconds."""
    lost, before, end_before = 0.0, None, 0.0
    with Path(file).open("rb") if isinstance(file, str) else contextlib.nullcontext(file) as opened:
        for position, group in groupby(packets, key=lambda stamped: stamped[1].pos):
            on_page, page = list(group), _page_at(opened, position)
            end = on_page[-1][0] + (on_page[-1][1].duration or 0) * tick
            if page and before and page.stream == before.stream and page.number > before.number + 1:
                gap = (page.granule - before.granule) * tick - (end - end_before)
                lost += gap if gap > SHORTEST_LOSS_SECONDS else 0
            if page:
                before, end_before = page, end
            for seconds, packet in on_page:
                yield seconds + lost, packet


def _page_at(file: BinaryIO, position: int | None) -> Page | None:
    reading_at = file.tell()
    file.seek(position or 0)
    page = Page(*HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size)))
    file.seek(reading_at)
    return page if position and page.mark == b"OggS" and page.granule >= 0 else None
