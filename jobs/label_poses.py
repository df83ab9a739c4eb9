"""Label the players of the training videos with the teacher, for `train_pose.py`.

TEACHER is `mediapipe/modules/pose_landmark/pose_landmark_full.tflite` from the mediapipe 0.10.21
wheel. Needs the `teacher` extra.
"""

from pathlib import Path

import numpy as np
import typer

from videoproc.training.sources import training_videos
from videoproc.training.teacher import Teacher, label_video


def main(data: Path, teacher: Path, work: Path = Path("work")) -> None:
    model, folder = Teacher(teacher), work / "poses"
    folder.mkdir(parents=True, exist_ok=True)
    for source in training_videos(data):
        target = folder / f"{source.path.stem}.npz"
        if not target.exists() and (
            patches := label_video(model, source.path, np.random.default_rng(0))
        ):
            pixels, joints = zip(*patches, strict=True)
            np.savez(target, pixels=pixels, joints=joints)
            print(source.path.name, len(patches), flush=True)


if __name__ == "__main__":
    typer.run(main)
