"""Model folders: `NAME.json` describes each model, and `NAME.onnx` holds a network's weights."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from videoproc.errors import UsageError
from videoproc.models.network import Network
from videoproc.records.results import STROKE_TYPES

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "shipped"
NAMES = ("view", "pose", "shuttle", "board", "hits", "strokes", "ending", "last_stroke")


@cache
def _digest(path: Path, _changed_ns: int) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@cache
def _description(path: Path, _changed_ns: int) -> dict[str, Any]:
    try:
        description = json.loads(path.read_bytes())
        version, _ = description["format_version"], description["kind"]
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path}: not a videoproc model description") from error
    if version != FORMAT_VERSION:
        raise UsageError(f"{path}: model format {version}; this release reads {FORMAT_VERSION}")
    return description


@cache
def _arrays(path: Path, _changed_ns: int) -> dict[str, NDArray]:
    with np.load(path, allow_pickle=False) as stored:
        return dict(stored)


@cache
def _network(path: Path, _changed_ns: int, device: str) -> Network:
    return Network(path, device)


@dataclass(frozen=True, slots=True)
class Models:
    """The models in a folder; the shipped ones stand in for any that it lacks."""

    folder: Path = SHIPPED
    device: str = "cpu"

    def _file(self, name: str, suffix: str) -> tuple[Path, int]:
        folder = self.folder if (self.folder / f"{name}.json").exists() else SHIPPED
        path = folder / f"{name}{suffix}"
        if not path.exists():
            raise UsageError(f"{path}: missing from the model folder")
        return path, path.stat().st_mtime_ns

    @staticmethod
    def checked(folder: str | Path | None, device: str = "cpu") -> "Models":
        """Return a user's models, unless there are none or this release cannot use one of them."""
        if folder is None:
            return Models(device=device)
        models = Models(Path(folder).absolute(), device)
        own = [name for name in (*NAMES, "classifier") if (models.folder / f"{name}.json").exists()]
        if not own:
            raise UsageError(f"{folder}: holds no model")
        for name in own:
            if models.description(name)["kind"] == "onnx":
                _network(*models._file(name, ".onnx"), "cpu")
        return models

    def stroke_types(self) -> tuple[str, ...]:
        """Return the shipped types, which corrections may always use, and a user's own."""
        own = self.own_classifier()
        return tuple(
            dict.fromkeys([*STROKE_TYPES, *(own["classes"] if own.get("label") == "type" else ())])
        )

    def own_classifier(self) -> dict[str, Any]:
        """Return the description of a user's trained classifier; nothing if there is none."""
        return self.description("classifier") if (self.folder / "classifier.json").exists() else {}

    def check_device(self) -> None:
        """Refuse a device that this machine cannot run networks on."""
        if self.device != "cpu":
            self.network("shuttle")

    def key(self, *names: str) -> str:
        """Return a text that changes with the device or any of the named models; all by default."""
        digest = hashlib.sha256(self.device.encode())
        for name in names or (*NAMES, *["classifier"] * bool(self.own_classifier())):
            digest.update(_digest(*self._file(name, ".json")))
            if (kind := self.description(name)["kind"]) in ("onnx", "npz"):
                digest.update(_digest(*self._file(name, f".{kind}")))
        return digest.hexdigest()

    def description(self, name: str) -> dict[str, Any]:
        return _description(*self._file(name, ".json"))

    def arrays(self, name: str) -> dict[str, NDArray]:
        return _arrays(*self._file(name, ".npz"))

    def network(self, name: str) -> Network:
        return _network(*self._file(name, ".onnx"), self.device)


def described(kind: str, **facts: object) -> bytes:
    """Return the content of a model's JSON file."""
    return (
        json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **facts}, indent=1) + "\n"
    ).encode()


def describe(folder: Path, name: str, kind: str, **facts: object) -> None:
    """Write a model's description into a model folder."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_bytes(described(kind, **facts))
