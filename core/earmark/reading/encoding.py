"""Writing a waveform as 16-bit sound, at its own level."""

import io

import av
import numpy as np

from earmark.base.arrays import Waveform


def encode_flac(audio: Waveform, sample_rate: int) -> bytes:
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="flac") as container:
        stream = container.add_stream("flac", rate=sample_rate, layout="mono")
        container.mux([*stream.encode(audio_frame(audio, sample_rate)), *stream.encode(None)])
    return buffer.getvalue()


def audio_frame(audio: Waveform, sample_rate: int) -> av.AudioFrame:
    samples = np.clip(np.round(audio * 32768), -32768, 32767).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
    frame.sample_rate, frame.pts = sample_rate, 0
    return frame
