"""Fit the view classifier to the training stills, and to court frames of the training videos."""

from pathlib import Path

import cv2
import numpy as np
import typer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from videoproc.media.frames import read_frames
from videoproc.media.index import index_video
from videoproc.media.pictures import from_bgr, to_bgr
from videoproc.models.store import SHIPPED, describe
from videoproc.scenes.court import find_court
from videoproc.scenes.features import FEATURES, view_features
from videoproc.scenes.view import VIEWS
from videoproc.training.sources import is_test_still, read_rows, training_videos

_COPIES = 4


def main(data: Path, out: Path = SHIPPED) -> None:
    stills = data / "stills"
    labels = read_rows(Path(__file__).with_name("view_labels.csv"))
    files = [(stills / "other" / row["image"], row["model_labelled_view"]) for row in labels]
    files += [
        (path, "court") for path in sorted(stills.glob("main/*.jpg")) if not is_test_still(path)
    ]
    examples = [(cv2.imread(str(path)), view, path.name[:3]) for path, view in files]
    for source in training_videos(data):
        picture = next(read_frames(index_video(source.path).chunk(0, 1))).picture
        if find_court(picture.y):
            examples.append((to_bgr(picture, 2), "court", source.group))

    rng, rows = np.random.default_rng(0), []
    for image, view, group in examples:
        for copy in range(_COPIES):
            top, side = (rng.uniform(0, 0.1, 2) * image.shape[:2]).astype(int)
            cropped = image[top:, side : image.shape[1] - side][:, :: (-1) ** copy]
            varied = cv2.convertScaleAbs(cropped, alpha=rng.uniform(0.75, 1.2))
            rows.append((view_features(from_bgr(varied)), VIEWS.index(view), group))
    features, views, groups = map(np.array, zip(*rows, strict=True))

    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.3, max_iter=1000))
    guesses = cross_val_predict(model, features, views, groups=groups, cv=GroupKFold(5))
    print(
        f"by broadcast: four views {np.mean(guesses == views):.3f}, "
        f"court {np.mean((guesses == 0) == (views == 0)):.3f}"
    )
    scaler, regression = model.fit(features, views)
    weights = regression.coef_ / scaler.scale_
    offsets = regression.intercept_ - weights @ scaler.mean_
    describe(
        out,
        "view",
        "linear",
        views=VIEWS,
        features=FEATURES,
        weights=weights.round(5).tolist(),
        offsets=offsets.round(5).tolist(),
    )


if __name__ == "__main__":
    typer.run(main)
