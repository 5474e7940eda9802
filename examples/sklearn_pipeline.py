"""A scikit-learn pipeline on librosa features: earmark explain clip.wav --model sklearn_pipeline.py:model"""

import librosa
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import earmark

RATE = 16000


def features(batch: np.ndarray) -> np.ndarray:
    """The peak level of each mel band. top_db=None, or librosa would floor each clip by the whole batch's peak."""
    power = librosa.feature.melspectrogram(y=batch, sr=RATE, n_fft=512, hop_length=256, n_mels=20)
    return librosa.power_to_db(power, top_db=None).max(axis=-1)


# Trained on the spot to hear a whistle in noise. Load your own fitted pipeline instead.
rng = np.random.default_rng(0)
whistles = np.arange(60) % 2
sounds = rng.normal(size=(60, RATE)) * rng.uniform(0.001, 0.1, (60, 1))
sounds += 0.2 * whistles[:, None] * np.sin(2 * np.pi * 2000 * np.arange(RATE) / RATE)
pipeline = make_pipeline(FunctionTransformer(features), StandardScaler(), LogisticRegression()).fit(sounds, whistles)

model = earmark.Model(pipeline.predict_proba, sample_rate=RATE, outputs="probabilities", classes=["noise", "whistle"])
