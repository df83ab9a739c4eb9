"""A hybrid quantum CNN, whose two-qubit circuits are simulated exactly.

A pair of inputs is encoded by RY rotations, which leaves the four amplitudes real. So all that a
circuit can measure is a real 4 x 4 quadratic form, and only those forms need complex numbers.
"""

import torch
from torch import Tensor, nn

_X = torch.tensor([[0, 1], [1, 0]], dtype=torch.cfloat)
_Y = torch.tensor([[0, -1j], [1j, 0]])
_Z = torch.tensor([[1, 0], [0, -1]], dtype=torch.cfloat)
_ONE = torch.eye(2, dtype=torch.cfloat)
_OFF, _ON = (_ONE + _Z) / 2, (_ONE - _Z) / 2
_INPUTS, _KERNELS, _BLOCKS = 33, 6, 2


def _rotation(axis: Tensor, angles: Tensor) -> Tensor:
    half = angles[..., None, None] / 2
    return half.cos() * _ONE - 1j * half.sin() * axis


def _both(first: Tensor, second: Tensor) -> Tensor:
    """Return gates on qubit 0 and on qubit 1 as one. Qubit 0 is the higher bit."""
    return (
        (first[..., :, None, :, None] * second[..., None, :, None, :]).flatten(-4, -3).flatten(-2)
    )


def kernel_circuit(angles: Tensor) -> Tensor:
    """Return unitaries for angles (..., blocks, qubits, [RY, RZ]). A CNOT ends each block."""
    circuit = _both(_ONE, _ONE)
    for number, block in enumerate(angles.unbind(-3)):
        turns = _rotation(_Z, block[..., 1]) @ _rotation(_Y, block[..., 0])
        cnot = (
            _both(_ONE, _OFF) + _both(_X, _ON) if number % 2 else _both(_OFF, _ONE) + _both(_ON, _X)
        )
        circuit = cnot @ _both(*turns.unbind(-3)) @ circuit
    return circuit


def pooling_circuit(angles: Tensor) -> Tensor:
    """Return unitaries for angles (..., 2): qubit 1 gets RY if qubit 0 is 1, and RX if it is 0."""
    return _both(_ON, _rotation(_Y, angles[..., 0])) + _both(_OFF, _rotation(_X, angles[..., 1]))


def observables(circuit: Tensor) -> Tensor:
    """Return the forms (..., qubits, 4, 4) that give each qubit's expected Z after a circuit."""
    circuit = circuit[..., None, :, :]
    return (circuit.mH @ torch.stack([_both(_Z, _ONE), _both(_ONE, _Z)]) @ circuit).real


def expectation(forms: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """Return (n, forms, places) for forms (forms, 4, 4) and angles (n, forms or 1, places)."""
    one, other = (
        torch.stack([(own / 2).cos(), (own / 2).sin()], dim=-1) for own in (first, second)
    )
    state = (one[..., :, None] * other[..., None, :]).flatten(-2)
    return (state @ forms * state).sum(dim=-1)


class QuantumNet(nn.Module):
    """Maps features to logits: angles, a quantum convolution along them, pooling, a dense layer."""

    def __init__(self, measures: int, classes: int, pooling: str) -> None:
        super().__init__()
        self.pooling = pooling
        self.encode = nn.Sequential(nn.Linear(measures, _INPUTS), nn.BatchNorm1d(_INPUTS))
        self.kernels = nn.Parameter(torch.randn(_KERNELS * _BLOCKS * 4))
        self.pools = nn.Parameter(torch.randn(_KERNELS * 4), requires_grad=pooling == "quantum")
        self.head = nn.Sequential(
            nn.Flatten(), nn.Dropout(0.1), nn.Linear(_KERNELS * (_INPUTS - 1), classes)
        )
        self._forms: tuple[Tensor, Tensor] | None = None

    def _measured(self) -> tuple[Tensor, Tensor]:
        kernels = observables(kernel_circuit(self.kernels.view(_KERNELS, _BLOCKS, 2, 2)))
        return kernels.flatten(0, 1), observables(pooling_circuit(self.pools.view(-1, 2)))[:, 1]

    def train(self, mode: bool = True) -> "QuantumNet":
        """Once trained, the forms are constants, so the network exports as real numbers."""
        with torch.no_grad():
            self._forms = None if mode else self._measured()
        return super().train(mode)

    def forward(self, features: Tensor) -> Tensor:
        kernels, pools = self._forms or self._measured()
        angles = torch.pi / 2 * (1 + (self.encode(features) / 2).tanh())[:, None]
        seen = expectation(kernels, angles[..., :-1], angles[..., 1:])
        left, right = seen[..., ::2], seen[..., 1::2]
        if self.pooling == "quantum":
            return self.head(
                expectation(pools, torch.pi / 2 * (1 - left), torch.pi / 2 * (1 - right))
            )
        return self.head(
            torch.maximum(left, right) if self.pooling == "max" else (left + right) / 2
        )
