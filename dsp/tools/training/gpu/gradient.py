"""One batch's gradients, compiled and replayed as a CUDA graph."""

import numpy as np
import torch
from torch import Tensor
from weights import Layout

from .chunks import FRAMES, unpack
from .loss import of_gains, of_masks
from .network import Network, Tensors, empty_memory

STREAMS = 64
SPAN = 3  # chunks of each stream in a batch; the gradient goes back through them all


def loss_terms(weights: Tensors, memory: Tensors, batch: Tensor, continues: Tensor) -> tuple[Tensor, Tensors]:
    """A row of terms for each stream, and the network's memory after the batch."""
    streams, span = continues.shape
    chunks = unpack(batch)
    later = torch.arange(FRAMES, device=batch.device) > 0
    carry = (later | (continues[..., None] > 0)).flatten(1).float()
    log_pace = chunks["log_pace"][:, :, 0].float().expand(-1, FRAMES).reshape(streams, -1)
    network = Network(weights, memory, carry, log_pace)
    features = [
        chunks[f"{half}_features"].unflatten(0, (streams, span)).flatten(1, 2)
        for half in ("presence", "gain")
    ]
    masks, gains = (rows.unflatten(1, (span, FRAMES)).flatten(0, 1) for rows in network.run(*features))
    terms = torch.stack([*of_gains(chunks, gains), of_masks(chunks, masks)], 1)
    return terms.unflatten(0, (streams, span)).mean(1), network.memory


class BatchGradient:
    """start() returns at once. `gradients` and `terms` get a row for each stream."""

    def __init__(self, layout: Layout, chunks: Tensor) -> None:
        torch.set_float32_matmul_precision("high")
        self._layout, self._chunks = layout, chunks
        self._weights = torch.zeros(layout.size, device="cuda")
        self._places = torch.zeros(STREAMS, SPAN, 2, dtype=torch.long, device="cuda")
        self._memory = empty_memory(self._copies())
        self._loss_terms = torch.compile(loss_terms, dynamic=False, fullgraph=True)
        self._graph = torch.cuda.CUDAGraph()
        stream = torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            self._compute()  # compiling cannot be captured
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self.gradients, self.terms = self._compute()

    def start(self, weights: np.ndarray, places: list[list[tuple[int, bool]]]) -> None:
        """Each stream's `places` are rows of the chunks, and whether each continues the one before."""
        self._weights.copy_(torch.from_numpy(self._layout.rounded(weights)))
        self._places.copy_(torch.from_numpy(np.array(places)))
        self._graph.replay()

    def _copies(self) -> Tensors:
        arrays = self._layout.split(self._weights)
        return {name: array.repeat(STREAMS, 1, 1).requires_grad_() for name, array in arrays.items()}

    def _compute(self) -> tuple[Tensor, Tensor]:
        weights = self._copies()
        batch = self._chunks.view(torch.long)[self._places[..., 0].flatten()].view(torch.half)
        terms, memory = self._loss_terms(weights, self._memory, batch, self._places[..., 1])
        parts = torch.autograd.grad(terms.sum(), list(weights.values()))
        for name, state in memory.items():
            self._memory[name].copy_(state)
        return torch.cat([part.flatten(1) for part in parts], 1), terms.detach()
