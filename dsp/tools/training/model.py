"""The network of postfilter/learned. Activations are [scene, frame, channel, band]."""

import copy
import ctypes
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

BANDS = 64
FEATURES = 16
CHANNELS = 16
SUMMARY_CHANNELS = 2
FRAME_UNITS = 48
OUTPUTS = 3
CELL_TAPS = 5

State = tuple[Tensor, Tensor, Tensor]


def _run_stage(library: ctypes.CDLL, arrays: list[Tensor | None], *, backward: bool) -> None:
    """`arrays` are the pointers of the struct Arrays in stage_gradient.cpp."""
    assert arrays[1] is not None and all(array is None or array.is_contiguous() for array in arrays)
    words = [*arrays[1].shape[:2], *(0 if array is None else array.data_ptr() for array in arrays)]
    library.stage_run((ctypes.c_ssize_t * len(words))(*words), ctypes.c_bool(backward))


class FastStage(torch.autograd.Function):
    """Stage.plain, by the product's own kernels and a gradient written for them."""

    @staticmethod
    def forward(
        ctx: Any, library: ctypes.CDLL, weights: Tensor, x: Tensor, side: Tensor | None, state: Tensor
    ) -> tuple[Tensor | None, Tensor, Tensor]:
        scenes, frames = x.shape[:2]
        states = x.new_empty(scenes, frames + 1, CHANNELS, BANDS)
        states[:, 0] = state
        output = torch.empty_like(x) if side is None else None
        readout = x.new_empty(scenes, frames, SUMMARY_CHANNELS if side is None else OUTPUTS, BANDS)
        _run_stage(library, [weights, x, side, states, output, readout], backward=False)
        ctx.library = library
        ctx.save_for_backward(weights, x, side, states)
        ctx.set_materialize_grads(False)
        return output, readout, states[:, -1].clone()

    @staticmethod
    def backward(ctx: Any, output: Tensor | None, readout: Tensor, _: None) -> tuple[Tensor | None, ...]:
        weights, x, side, states = ctx.saved_tensors
        of_x, of_side = (None, None) if side is None else (torch.empty_like(x), torch.empty_like(side))
        of_weights = torch.empty_like(weights)
        arrays = [weights, x, side, states, output, readout.contiguous(), of_x, of_side, of_weights]
        _run_stage(ctx.library, arrays, backward=True)
        return None, of_weights, of_x, of_side, None


def _pairs(weight: Tensor) -> Tensor:
    """The weights of a PackedDense."""
    return weight.bfloat16().view(torch.float32).T


def _in_each_band(layer: nn.Linear, x: Tensor) -> Tensor:
    return layer(x.transpose(-1, -2)).transpose(-1, -2)


class Stage(nn.Module):
    def __init__(self, inputs: int, readouts: int) -> None:
        super().__init__()
        self.band_bias = nn.Parameter(0.3 + 0.3 * torch.randn(CHANNELS, 1) * torch.linspace(-1, 1, BANDS))
        self.entry = nn.Linear(inputs, CHANNELS)
        self.across_bands = nn.Parameter(
            0.2 * torch.randn(CHANNELS, CELL_TAPS) + 0.8 * (torch.arange(CELL_TAPS) == CELL_TAPS // 2)
        )
        self.cell = nn.Linear(CHANNELS, 2 * CHANNELS)
        self.cell.bias.data[:CHANNELS] = torch.linspace(-3, 2, CHANNELS)  # memories from 20 frames to one
        self.readout = nn.Linear(CHANNELS, readouts)

    def packed(self) -> Tensor:
        """The struct StageWeights."""
        parts = [self.band_bias, self.entry.weight.T, self.entry.bias, self.across_bands]
        parts += [self.cell.weight.T, self.cell.bias, self.readout.weight.T, self.readout.bias]
        return torch.cat([part.flatten() for part in parts])

    def plain(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        entered = (_in_each_band(self.entry, x) + self.band_bias).relu()
        spread = functional.conv1d(
            entered.flatten(0, 1), self.across_bands[:, None], padding="same", groups=CHANNELS
        )
        gate, candidate = _in_each_band(self.cell, spread.view_as(entered)).chunk(2, dim=2)
        states = []
        for frame in range(x.shape[1]):
            state = torch.lerp(state, candidate[:, frame], gate[:, frame].sigmoid())
            states.append(state)
        output = entered + torch.stack(states, dim=1)
        return output, _in_each_band(self.readout, output), state

    def forward(
        self, x: Tensor, side: Tensor | None, state: Tensor, library: ctypes.CDLL | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        if library is None:
            return self.plain(x if side is None else torch.cat([x, side], dim=2), state)
        output, readout, state = FastStage.apply(library, self.packed(), x, side, state)
        return output, readout, state


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = Stage(FEATURES, SUMMARY_CHANNELS)
        self.frame_gru = nn.GRU(SUMMARY_CHANNELS * BANDS, FRAME_UNITS, batch_first=True)
        self.frame_output = nn.Linear(FRAME_UNITS, SUMMARY_CHANNELS * BANDS)
        self.second = Stage(CHANNELS + SUMMARY_CHANNELS, OUTPUTS)

    @staticmethod
    def first_state(scenes: int) -> State:
        stage = torch.zeros(scenes, CHANNELS, BANDS)
        return stage, torch.zeros(1, scenes, FRAME_UNITS), stage

    def forward(
        self, features: Tensor, state: State, library: ctypes.CDLL | None = None
    ) -> tuple[Tensor, State]:
        """Talker, beam share and voice. With no library, in plain PyTorch."""
        x, summary, first = self.first(features, None, state[0], library)
        remembered, frame = self.frame_gru(summary.flatten(2), state[1])
        side = self.frame_output(remembered).unflatten(2, (SUMMARY_CHANNELS, BANDS))
        _, outputs, second = self.second(x, side, state[2], library)
        return outputs.sigmoid(), (first.detach(), frame.detach(), second.detach())

    def rounded(self) -> "Network":
        """A copy with the precision of the packed weights."""
        network = copy.deepcopy(self)
        for weight in (
            network.frame_gru.weight_ih_l0,
            network.frame_gru.weight_hh_l0,
            network.frame_output.weight,
        ):
            weight.data = weight.data.bfloat16().float()
        return network

    @torch.no_grad()
    def packed(self) -> Tensor:
        """The struct Weights."""
        gru = self.frame_gru
        parts = [_pairs(gru.weight_ih_l0), gru.bias_ih_l0, _pairs(gru.weight_hh_l0), gru.bias_hh_l0]
        parts += [_pairs(self.frame_output.weight), self.frame_output.bias]
        parts += [self.first.packed(), self.second.packed()]
        return torch.cat([part.flatten() for part in parts])


def check_fast_stages(library: ctypes.CDLL) -> None:
    """Stops unless the C++ gradient agrees with autograd's."""
    network, features, direction = (
        Network(),
        torch.randn(2, 6, FEATURES, BANDS),
        torch.randn(2, 6, OUTPUTS, BANDS),
    )
    plain, fast = (
        torch.autograd.grad(
            (network(features, network.first_state(2), by)[0] * direction).sum(), list(network.parameters())
        )
        for by in (None, library)
    )
    torch.testing.assert_close(fast, plain, rtol=1e-2, atol=2e-3)
