"""Train the pose network on the patches that `label_poses.py` wrote."""

from pathlib import Path

import numpy as np
import torch
import typer

from videoproc.models.store import SHIPPED
from videoproc.records.skeleton import JOINTS
from videoproc.tracking.pose import CROP_PX
from videoproc.training.exporting import export
from videoproc.training.fitting import fit
from videoproc.training.layers import channels_last
from videoproc.training.pose_data import PosePatches, pose_batch
from videoproc.training.pose_net import PoseNet, pose_loss
from videoproc.training.track_data import training_skeletons_m


def main(data: Path, out: Path = SHIPPED, work: Path = Path("work"), steps: int = 18_000) -> None:
    videos = [np.load(path, allow_pickle=False) for path in sorted((work / "poses").glob("*.npz"))]
    patches = PosePatches(
        np.concatenate([video["pixels"] for video in videos]),
        np.concatenate([video["joints"] for video in videos]),
        training_skeletons_m(data),
    )
    torch.manual_seed(0)
    net = channels_last(PoseNet())
    fit(net, lambda rng: pose_loss(net, pose_batch(patches, 32, rng)), steps, work / "pose.pt")
    example = torch.zeros(2, CROP_PX, CROP_PX, 3, dtype=torch.uint8)
    export(
        net,
        [example],
        (0, 1, 2),
        out,
        "pose",
        joints=JOINTS,
        patches=len(patches.pixels),
        steps=steps,
    )


if __name__ == "__main__":
    typer.run(main)
