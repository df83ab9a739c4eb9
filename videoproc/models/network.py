"""Running a network with ONNX Runtime."""

import os
from pathlib import Path
from types import ModuleType

from numpy.typing import NDArray

from videoproc.errors import UsageError

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
DEVICES = tuple(_PROVIDERS)


def runtime() -> ModuleType:
    """Return ONNX Runtime without its telemetry, which would report each session to its makers."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as it loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a caller who had loaded it already
    return onnxruntime


class Network:
    """A network that takes its inputs in order and returns all of its outputs."""

    def __init__(self, source: Path | bytes, device: str = "cpu") -> None:
        onnxruntime, provider = runtime(), _PROVIDERS[device]
        if provider not in onnxruntime.get_available_providers():
            raise UsageError(
                "there is no CUDA provider: install onnxruntime-gpu in place of onnxruntime"
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Dask supplies the parallelism
        # Both hold memory for each shape of input, and a long video has many.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(source, options, providers=[provider])
        except Exception as error:  # ONNX Runtime's errors have no common base
            name = source if isinstance(source, Path) else "the classifier"
            raise UsageError(f"{name}: not a network that ONNX Runtime can load") from error
        # If the GPU fails, at the start or later, ONNX Runtime would quietly use the CPU.
        if provider not in self._session.get_providers():
            raise UsageError(
                f"ONNX Runtime could not start on {device}; check the driver, CUDA and cuDNN"
            )
        self._session.disable_fallback()
        self._inputs = [given.name for given in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray) -> list[NDArray]:
        return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))
