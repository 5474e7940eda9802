"""Telling whether an Ogg file has lost a page. FFmpeg skips a damaged one without a word."""

import contextlib
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

HEADER = struct.Struct("<4s14xIIB")  # RFC 3533: the mark, the page's number, its checksum, and its count of segments
CHECKSUM = slice(22, 26)
LONGEST_PAGE = 65307
MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def pages_follow(file: str | BinaryIO, first: int, second: int) -> bool:
    """Whether whole pages begin at both byte positions, with none missing between them."""
    with Path(file).open("rb") if isinstance(file, str) else contextlib.nullcontext(file) as opened:
        reading_at, numbers = opened.tell(), []
        for position in (first, second):
            opened.seek(position)
            numbers.append(_page_number(opened.read(LONGEST_PAGE)))
        opened.seek(reading_at)
    return numbers[0] is not None and numbers[1] in (numbers[0], numbers[0] + 1)


def _page_number(data: bytes) -> int | None:
    """None unless `data` begins with an undamaged page."""
    if len(data) < HEADER.size:
        return None
    mark, number, checksum, segments = HEADER.unpack_from(data)
    body = HEADER.size + segments
    page = bytearray(data[: body + sum(data[HEADER.size : body])])
    page[CHECKSUM] = bytes(4)
    # Ogg's checksum is zlib's with every bit mirrored, and without its inversions.
    mirrored = zlib.crc32(page.translate(MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return number if mark == b"OggS" and int(f"{mirrored:032b}"[::-1], 2) == checksum else None
