"""Write the bundled clips. Their kits come from random streams that no training recipe uses."""

from earmark.base.arrays import random_stream
from earmark.base.folders import data_folder
from earmark.tasks.drums.clips import Sound, majority_clip, with_beep, with_hum
from earmark.tasks.drums.folders import counting_clips, write_clips
from earmark.tasks.drums.synthesizer import synthesize_kit
from earmark.tasks.known.folder import write_cases
from earmark.tasks.voices import VOICES, chorus


def beep_clip(seed: int, index: int) -> Sound:
    rng = random_stream(seed, "beep clip", index)
    return with_beep(majority_clip(synthesize_kit(rng), "tom", rng), rng)


def plain_clip(majority: str, seed: int, index: int) -> Sound:
    rng = random_stream(seed, "plain clip", majority, index)
    return majority_clip(synthesize_kit(rng), majority, rng)


def hum_clip(seed: int, index: int) -> Sound:
    return with_hum(plain_clip("tom", seed, index), random_stream(seed, "hum clip", index))


def voices_clip(seed: int, index: int) -> Sound:
    rng = random_stream(seed, "voices clip", index)
    return chorus(rng.choice(list(VOICES), 3, replace=False).tolist(), rng)


if __name__ == "__main__":
    write_clips(data_folder() / "clips" / "drums", "drums", counting_clips(50, seed=0))
    write_clips(data_folder() / "clips" / "hans", "beep", (beep_clip(0, index) for index in range(30)))
    write_clips(data_folder() / "clips" / "voices", "voices", (voices_clip(0, index) for index in range(8)))
    write_clips(data_folder() / "clips" / "snares", "snares", (plain_clip("snare", 0, index) for index in range(30)))
    write_clips(data_folder() / "clips" / "hum", "hum", (hum_clip(0, index) for index in range(16)))
    write_cases(data_folder() / "clips" / "known", seed=0)
