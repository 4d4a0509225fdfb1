"""mask/neural/network.cpp for many frames at once. Each stream has its own copy of the weights, and so gets
its own gradient. Activations are indexed by stream, frame, band and channel."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from .recurrences import gru, leaky_sum

CHANNELS, SUMMARY_CHANNELS, OUTPUTS = 32, 2, 2
LARGEST_INPUT = 32  # of a layer that the bands share
NARROW = torch.bfloat16

Tensors = dict[str, Tensor]


def dense(bands: Tensor, weights: Tensor) -> Tensor:
    spare = -bands.shape[-1] % 8  # the matrix units want whole rows of 16 bytes
    inputs = pad(bands.clamp(-LARGEST_INPUT, LARGEST_INPUT), (0, spare)).flatten(1, 2)
    return (inputs.to(NARROW) @ pad(weights, (0, 0, 0, spare)).to(NARROW)).unflatten(1, bands.shape[1:3])


class Network:
    def __init__(self, weights: Tensors, memory: Tensors, carry: Tensor, log_pace: Tensor) -> None:
        """`carry` is 0 in the frames that start an example, and otherwise 1."""
        self._weights, self._carry, self._log_pace = weights, carry, log_pace
        self.memory = dict(memory)

    def run(self, presence_features: Tensor, gain_features: Tensor) -> tuple[Tensor, Tensor]:
        """The masks, and the gains and beam shares."""
        channels, aim = presence_features.to(NARROW).split(CHANNELS, -1)
        channels, masks = self._half("presence", channels, aim)
        return masks, self._half("gain", channels, gain_features)[1]

    def _half(self, name: str, channels: Tensor, side: Tensor) -> tuple[Tensor, Tensor]:
        channels = self._block(f"{name}.first", channels, side)
        channels = self._block(f"{name}.second", channels, self._gru(f"{name}.gru", channels))
        weights, bias = self._weights[f"{name}.readout"], self._weights[f"{name}.readout_bias"]
        logits = (channels.flatten(1, 2) @ weights[..., :8].to(NARROW)).unflatten(1, channels.shape[1:3])
        return channels, torch.sigmoid(logits[..., :OUTPUTS].float() + bias[:, None, :, :OUTPUTS])

    def _block(self, name: str, channels: Tensor, side: Tensor) -> Tensor:
        entry, band_bias, taps, cell, cell_bias = (
            self._weights[f"{name}.{part}"]
            for part in ("entry", "band_bias", "convolution", "cell", "cell_bias")
        )
        inputs = torch.cat([channels, side.to(NARROW)], -1)
        entered = torch.relu(dense(inputs, entry) + band_bias[:, None].to(NARROW))
        reach, bands = taps.shape[1] // 2, channels.shape[2]
        padded = pad(entered, (0, 0, reach, reach))
        terms = [
            padded[:, :, tap : tap + bands] * taps[:, None, tap, None].to(NARROW)
            for tap in range(2 * reach + 1)
        ]
        outputs = dense(sum(terms[1:], terms[0]), cell) + cell_bias[:, None].to(NARROW)
        candidate, logit = outputs.split(CHANNELS, -1)
        share = torch.sigmoid(logit + self._log_pace[..., None, None]).to(NARROW)
        forget = torch.where(self._carry[..., None, None] > 0, share, 1)
        states = leaky_sum(forget, share.repeat(1, 1, 1, 2) * candidate, self.memory[name], False)
        self.memory[name] = states[:, -1].detach().float()
        return channels + entered + states

    def _gru(self, name: str, channels: Tensor) -> Tensor:
        summary = channels[..., -SUMMARY_CHANNELS:].flatten(2).float()
        reset, keep, candidate = (
            summary @ self._weights[f"{name}.input"] + self._weights[f"{name}.bias"]
        ).chunk(3, -1)
        fresh = torch.cat([reset, keep - self._log_pace[..., None], candidate], -1)
        states = gru(fresh, self._weights[f"{name}.recurrent"], self._carry, self.memory[name], False)
        self.memory[name] = states[:, -1].detach().clone()
        return (states @ self._weights[f"{name}.output"]).unflatten(2, (channels.shape[2], -1))


def empty_memory(weights: Tensors) -> Tensors:
    """For each block and GRU."""
    memory = {}
    for name, array in weights.items():
        layer, _, part = name.rpartition(".")
        if part in ("band_bias", "recurrent"):
            memory[layer] = array.new_zeros(array.shape if part == "band_bias" else array.shape[:2])
    return memory
