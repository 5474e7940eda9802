"""A layout says what an explanation's features are, and how a pattern over them becomes audio."""

from functools import cached_property

from earmark.base.arrays import Floats
from earmark.methods.masks import Masker
from earmark.methods.tile_masks import TileMasker
from earmark.methods.whole_sounds import sounds_of
from earmark.reading.clip import Clip


class Segments:
    """One feature for each segment of the clip."""

    def __init__(self, clip: Clip) -> None:
        self.clip = clip

    def masker(self, mask: str, seed: int) -> Masker | TileMasker:
        return Masker(self.clip, mask, seed)

    @cached_property
    def loudness(self) -> Floats:
        return self.clip.loudness()

    @cached_property
    def sounds(self) -> list[range]:
        return sounds_of(self.clip)


class Tiles(Segments):
    """One feature for each row of each segment. A pattern lists the lowest row's segments first."""

    def masker(self, mask: str, seed: int) -> TileMasker:
        return TileMasker(self.clip, mask, seed)

    @cached_property
    def loudness(self) -> Floats:
        return self.masker("zeros", 0).levels()


def layout_of(clip: Clip) -> Segments:
    return Segments(clip) if clip.hertz is None else Tiles(clip)
