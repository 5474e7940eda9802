"""A file's sound track, decoded onto one clock.

Times come from the packets alone, so they do not depend on which packets are decoded. Sound that is missing or cannot
be decoded leaves a gap, and what follows keeps its time.
"""

import contextlib
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import av

from earmark.base import limits
from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError
from earmark.reading.ogg_pages import with_lost_pages

AudioFile = str | Path | BinaryIO
Stamped = tuple[float, Any]  # a packet, after the time of its first sample in seconds
Piece = tuple[int, Waveform]  # (samples, channels), after the index of the first

# Suffixes, and the FFmpeg readers for them. Playlist readers stay off: they would open other files and addresses.
READERS = {
    ".wav": "wav", ".w64": "w64", ".flac": "flac", ".mp3": "mp3", ".ogg": "ogg", ".oga": "ogg", ".opus": "ogg",
    ".m4a": "mov", ".mp4": "mov", ".aac": "aac", ".webm": "matroska", ".aif": "aiff", ".aiff": "aiff",
    ".au": "au", ".caf": "caf", ".sph": "nistsphere",
}  # fmt: skip
# Tags need not be UTF-8. PyAV accepts that by itself from version 19.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
NEAR_SECONDS = 30  # an excerpt that starts sooner is not worth a shortcut
WARM_UP_SECONDS = 0.5  # lossy decoders need the frames before an excerpt
JUMP_SECONDS = 0.1  # a smaller step in the stamps may be a decoder's delay
LAST_PACKETS = 16
MP3_FRAME_START = 0xFF


def file_name(file: AudioFile) -> str:
    if isinstance(file, str | Path):
        return str(file)
    return str(getattr(file, "name", "The recording"))


@contextlib.contextmanager
def open_track(file: AudioFile) -> Iterator[Track]:
    """Each track can be read once."""
    name = file_name(file)
    if isinstance(file, str | Path):
        file = str(Path(file).absolute())  # so that FFmpeg never takes it for an address
    else:
        file.seek(0)
    try:
        with av.open(
            file, "r", options={"format_whitelist": ",".join(set(READERS.values()))}, **LENIENT_TAGS
        ) as opened:
            if not opened.streams.audio:
                raise EarmarkError(f"{name} has no sound track.")
            yield Track(opened, file)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise EarmarkError(f"Cannot read {name}: {error.strerror}.") from error
    except (av.FFmpegError, OSError) as error:
        raise EarmarkError(
            f"Cannot read {name}: it is empty, damaged or not an audio format that Earmark reads."
        ) from error


class Track:
    def __init__(self, container: Any, file: str | BinaryIO) -> None:
        self._file = file
        self._container, self._stream = container, container.streams.audio[0]
        codec, self._format = self._stream.codec_context, container.format.name.split(",")[0]
        if codec is None or codec.sample_rate <= 0:
            raise OSError("no decoder")
        self.sample_rate: int = codec.sample_rate
        self.channels: int = codec.layout.nb_channels
        self._tick = float(self._stream.time_base)
        self._origin = self._stream.start_time or 0
        if self._format == "matroska" and self._origin * self._tick < JUMP_SECONDS:
            self._origin = 0  # FFmpeg counts Opus's delay into the start, and takes it out of the stamps too
        # How far a stamp may stray: WebM's are whole milliseconds, and those of Vorbis are off by up to a block.
        self._stray_seconds = JUMP_SECONDS if codec.name == "vorbis" else 2 * self._tick
        # Only these tell each sample's place. Others estimate their length, and where a seek has landed.
        indexed = self._format in ("flac", "mov") or (codec.name.startswith("pcm_") and self._format != "matroska")
        self.stated_seconds = (self._stream.duration or 0) * self._tick if indexed else 0.0
        self.bad_packets: list[float] = []  # their times, as far as the track has been read

    @property
    def keeps_time(self) -> bool:
        """Bare MP3 and AAC have no time stamps, so nothing tells how much sound a damaged stretch held."""
        return self._format not in ("mp3", "aac")

    @property
    def lost_opening_seconds(self) -> float:
        """FLAC and Ogg count from 0, unless their start was cut off or damaged."""
        return self._origin * self._tick if self._format in ("flac", "ogg") else 0.0

    def seconds(self) -> float:
        """The length, measured at the last packets."""
        last = deque(self._packets(self.stated_seconds - 2), maxlen=LAST_PACKETS)
        ends = [first + len(samples) for first, samples in self._decoded(last)]
        return max(ends, default=0) / self.sample_rate

    def pieces(self, start: float) -> Iterator[Piece]:
        """The sound from `start` seconds or earlier to the end. Pieces leave a gap where sound is lost."""
        # Where stamps stray, count every sample instead, as far as a recording can also be read whole.
        exact = self._stray_seconds * self.sample_rate < 3
        far = start > (NEAR_SECONDS if exact else limits.CLIP_SECONDS)
        skipped = start - WARM_UP_SECONDS if far else 0.0
        packets = self._packets(skipped)
        if skipped:
            packets = _from_time(packets, skipped)
        return self._decoded(packets)

    def _packets(self, wanted: float) -> Iterator[Stamped]:
        """All packets; or, where a seek is exact, those from before `wanted` seconds."""
        if self.stated_seconds and wanted > NEAR_SECONDS:
            self._seek(min(wanted, self.stated_seconds - 1))
        if self._format == "ogg":
            return with_lost_pages(self._stamped(), self._file, self._tick)
        return self._stamped()

    def _stamped(self) -> Iterator[Stamped]:
        """Where the stamps step back, another recording was joined on, and it follows without a gap."""
        shift, expected, length = -self._origin, 0, 0
        for packet in self._container.demux(self._stream):
            if not packet.size:
                continue
            stamp = expected if packet.pts is None else packet.pts + shift
            jump = (stamp - expected) * self._tick if length else 0
            if jump < -JUMP_SECONDS or (jump > JUMP_SECONDS and self._format == "ogg"):
                shift, stamp = shift + expected - stamp, expected
            if self._format == "mp3" and memoryview(packet)[0] != MP3_FRAME_START:
                shift -= packet.duration or 0  # FFmpeg counts tags and padding between frames as one more frame
                if bytes(packet).strip(b"\0")[:3] not in (b"", b"ID3", b"TAG", b"APE"):
                    self.bad_packets.append(stamp * self._tick)
                continue
            length = packet.duration or length
            expected = stamp + length
            yield stamp * self._tick, packet

    def _seek(self, seconds: float) -> None:
        try:
            self._container.seek(self._origin + int(seconds / self._tick), stream=self._stream)
        except av.FFmpegError:  # the file is cut off before that
            self._container.seek(self._origin, stream=self._stream)

    def _decoded(self, packets: Iterable[Stamped]) -> Iterator[Piece]:
        position, length_before = 0, 0
        for seconds, samples in self._frames(packets):
            stamped = None if seconds is None else round(seconds * self.sample_rate)
            # Stamps waver a little. Sound is lost only where they jump by most of a frame.
            wavering = max(len(samples), length_before) / 2 + self._stray_seconds * self.sample_rate
            if stamped is not None and abs(stamped - position) > wavering:
                position = stamped
            yield position, samples
            position, length_before = position + len(samples), len(samples)

    def _frames(self, packets: Iterable[Stamped]) -> Iterator[tuple[float | None, Waveform]]:
        """Each decoded frame at the track's rate, with its time if it has one."""
        converters: dict[object, av.AudioResampler] = {}
        for seconds, packet in packets:
            try:
                frames = packet.decode()
            except av.FFmpegError:
                self.bad_packets.append(seconds)
                continue
            for frame in frames:
                time = None if None in (frame.pts, packet.pts) else seconds + (frame.pts - packet.pts) * self._tick
                # Joined files may change their kind midway. av's own downmix would raise equal channels by 3 dB.
                kind = (frame.format.name, frame.layout.name, frame.sample_rate)
                if kind not in converters:
                    converters[kind] = av.AudioResampler(format="flt", rate=self.sample_rate)
                frame.pts = None
                for converted in converters[kind].resample(frame):
                    yield time, converted.to_ndarray().reshape(converted.samples, -1)  # type: ignore[misc]
                    time = None


def _from_time(packets: Iterator[Stamped], seconds: float) -> Iterator[Stamped]:
    """Skip to `seconds`, but keep the two packets before: the first of them may reach past that time."""
    before: deque[Stamped] = deque(maxlen=3)
    for stamped in packets:
        before.append(stamped)
        if stamped[0] >= seconds:
            break
    yield from before
    yield from packets
