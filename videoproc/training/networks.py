"""The networks that users can train, as scikit-learn classifiers."""

from typing import Self

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from videoproc.models.classifiers import Classifier, Exported, network_inputs
from videoproc.models.store import SHIPPED
from videoproc.records.results import STROKE_TYPES
from videoproc.training.exporting import as_onnx
from videoproc.training.fitting import fit
from videoproc.training.layers import conv_block
from videoproc.training.quantum import QuantumNet
from videoproc.training.stroke_net import EMBEDDING, StrokeNet, cnn2d, cnn3d, motion_history

_BATCH = 64
_EPOCHS, _MIN_STEPS, _MAX_STEPS = 25, 120, 1500


class _ClipNet(nn.Module):
    """A 3D-CNN on a clip of heat maps or colours, or a 2D-CNN on its motion-history image."""

    def __init__(self, shape: tuple[int, ...], classes: int, flat: bool, colour: bool) -> None:
        super().__init__()
        self._flat, self._colour = flat, colour
        body = (cnn2d if flat else cnn3d)(shape[0] * (1 + (flat and colour)), shape[-1] // 8)
        self.layers = nn.Sequential(body, nn.Linear(EMBEDDING, classes))

    def forward(self, clips: Tensor) -> Tensor:
        if not self._colour:
            return self.layers(motion_history(clips) if self._flat else clips)
        clips = clips / 128 - 1
        if self._flat:
            moved = motion_history((clips[:, :, 1:] - clips[:, :, :-1]).abs())
            clips = torch.cat([clips[:, :, clips.shape[2] // 2], moved], dim=1)
        return self.layers(clips)


class _SeriesNet(nn.Module):
    """A 2D-CNN on a recording as a picture of time against channel."""

    def __init__(self, shape: tuple[int, ...], classes: int) -> None:
        super().__init__()
        width = -(-shape[1] // 2)
        self.seen = nn.Sequential(conv_block(1, 12), conv_block(12, 24, 2), conv_block(24, 24))
        self.head = nn.Sequential(nn.Flatten(), nn.Dropout(0.2), nn.Linear(2 * 24 * width, classes))

    def forward(self, series: Tensor) -> Tensor:
        seen = self.seen(series[:, None])
        return self.head(torch.cat([seen.mean(dim=2), seen.amax(dim=2)], dim=1))


class ShippedNet(nn.Module):
    """The shipped stroke network with a new last layer, which keeps the types that it knows."""

    def __init__(self, measures: int, classes: NDArray) -> None:
        super().__init__()
        self.net = net = StrokeNet(measures)
        stored = onnx.load(SHIPPED / "strokes.onnx").graph.initializer
        weights = {own.name: torch.tensor(onnx.numpy_helper.to_array(own)) for own in stored}
        net.load_state_dict(weights, strict=False)
        # Export folded each batch normalisation into the layer before it, and left only a bias.
        for name in (name for name in weights if name.endswith("_bias")):
            block, place, _ = name.rsplit(".", 2)
            net.get_parameter(f"{block}.{int(place) + 1}.bias").data = weights[name]
        known = torch.tensor(classes[:, None] == np.array([*STROKE_TYPES, ""])).float()
        self.last = nn.Linear(128, len(classes))
        self.last.weight.data = known @ weights["fusion.1.weight"]
        self.last.bias.data = known @ weights["fusion.1.bias"]
        for unused in (net.fusion[1], net.alone2d, net.alone3d):
            unused.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for norm in (own for own in self.modules() if "BatchNorm" in type(own).__name__):
            norm.eval()
        return self

    def forward(self, volumes: Tensor, context: Tensor) -> Tensor:
        return self.last(self.net.fusion[0](torch.cat(self.net.branches(volumes, context), dim=1)))


def _varied_colours(clips: Tensor) -> Tensor:
    from torchvision.transforms import v2

    vary = v2.Compose(
        [v2.RandomAffine(0, (0.06, 0.06)), v2.RandomChannelPermutation(), v2.ColorJitter(0.3, 0.3)]
    )
    parts = [vary(part.transpose(1, 2) / 255).transpose(1, 2) for part in clips.split(8)]
    return 255 * torch.cat(parts)


class NetworkClassifier(Classifier):
    """`kind` is "shipped", "cnn2d", "cnn3d" or a quantum pooling. It may read `parts` of rows."""

    def __init__(
        self,
        kind: str = "shipped",
        parts: tuple[str, ...] = (),
        rate: float = 4e-3,
        decay: float = 0.1,
    ) -> None:
        self.kind, self.parts, self.rate, self.decay = kind, parts, rate, decay

    def _inputs(self, x: NDArray) -> list[Tensor]:
        return [*map(torch.from_numpy, network_inputs(x, self.parts))]

    def _untrained(self, shapes: list[tuple[int, ...]]) -> nn.Module:
        count = len(self.classes_)
        if self.kind == "shipped":
            return ShippedNet(shapes[1][0], self.classes_)
        if self.parts:
            return _ClipNet(shapes[0], count, self.kind == "cnn2d", "rgb" in self.parts)
        return (
            _SeriesNet(shapes[0], count)
            if self.kind == "cnn2d"
            else QuantumNet(shapes[0][0], count, self.kind)
        )

    def fit(self, x: NDArray, y: NDArray) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        torch.manual_seed(0)
        self.example_ = self._inputs(x[:2])
        self.net_ = self._untrained([tuple(own.shape[1:]) for own in self.example_])

        def loss(rng: np.random.Generator) -> Tensor:
            first, *rest = self._inputs(x[rows := rng.integers(len(x), size=_BATCH)])
            if "rgb" in self.parts:
                first = _varied_colours(first)
            elif self.parts:
                first = first.roll(rng.integers(-1, 2, 2).tolist(), (-2, -1))
            else:
                first = first + 0.2 * torch.randn_like(first)
            return functional.cross_entropy(
                self.net_(first, *rest), torch.from_numpy(y[rows]), label_smoothing=0.03
            )

        steps = int(np.clip(_EPOCHS * len(x) / _BATCH, _MIN_STEPS, _MAX_STEPS))
        fit(self.net_, loss, steps, rate=self.rate, decay=self.decay)
        return self

    @torch.no_grad()
    def decision_function(self, x: NDArray) -> NDArray:
        parts = np.array_split(x, len(x) // 256 + 1)
        return torch.cat([self.net_(*self._inputs(part)) for part in parts]).numpy()

    def exported(self) -> Exported:
        runner = Exported(self.parts)
        runner.classes_ = self.classes_
        runner.onnx_ = np.frombuffer(as_onnx(self.net_, self.example_, (0,)), np.uint8)
        return runner
