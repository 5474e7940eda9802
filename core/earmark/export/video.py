"""A scene as an MP4, with sound and a moving playhead."""

import io
import math

import av
import numpy as np
import soxr
from matplotlib.backends.backend_agg import FigureCanvasAgg

from earmark.export.record import Record
from earmark.figures.printed_overlays import overlay_figure
from earmark.figures.printing import print_style, with_drawable_text
from earmark.figures.scene import Scene
from earmark.reading.encoding import audio_frame

FRAME_RATE, SOUND_RATE = 25, 48000
INCHES, DPI = 6.4, 200  # 1280 pixels wide
# Players guess the colour space of a video that does not state it, and orange then turns out red or yellow.
COLOURS = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "color_range": "tv"}
INK, PLAYHEAD_PIXELS = 16, 4  # black, in video luma


def video_bytes(scene: Scene, record: Record) -> bytes:
    assert scene.clip
    still, (left, right), rows = _still(scene)
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4") as container:
        container.metadata["comment"] = str(record)
        options, (height, width) = {"preset": "veryfast", "crf": "20", **COLOURS}, still.shape[:2]
        video = container.add_stream("libx264", FRAME_RATE, options, width=width, height=height, pix_fmt="yuv420p")
        sound = container.add_stream("aac", rate=SOUND_RATE, layout="mono")
        planes = (
            av.VideoFrame.from_ndarray(still, format="rgba")
            .reformat(format="yuv420p", dst_colorspace="ITU709")
            .to_ndarray()
        )
        for index in range(math.ceil(scene.clip.seconds * FRAME_RATE)):
            x = round(left + (right - left) * index / FRAME_RATE / scene.clip.seconds) - PLAYHEAD_PIXELS // 2
            drawn = planes.copy()
            drawn[rows, x : x + PLAYHEAD_PIXELS] = INK
            frame = av.VideoFrame.from_ndarray(drawn, format="yuv420p")
            frame.pts = index
            container.mux(video.encode(frame))
        samples = audio_frame(soxr.resample(scene.audio, scene.clip.sample_rate, SOUND_RATE), SOUND_RATE)
        container.mux([*sound.encode(samples), *sound.encode(None), *video.encode(None)])
    return buffer.getvalue()


def _still(scene: Scene) -> tuple[np.ndarray, tuple[float, float], slice]:
    """The picture, the pixel columns of the clip's ends, and the pixel rows that the playhead crosses."""
    with print_style():
        figure = with_drawable_text(overlay_figure([scene], INCHES, height=max(3.6, float(len(scene.tracks)))))
        figure.set_dpi(DPI)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    still = np.array(canvas.buffer_rgba())
    top, bottom = figure.axes[0].get_window_extent(), figure.axes[-1].get_window_extent()
    return still, (top.x0, top.x1), slice(len(still) - round(top.y1), len(still) - round(bottom.y0))
