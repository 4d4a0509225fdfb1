"""Batches from the GPU, for train.py."""

from collections.abc import Callable

import numpy as np
import torch
from trainer import Trainer, robust_mean

from .chunks import CHUNK_SIZE, Pool
from .gradient import SPAN, STREAMS, BatchGradient

CHECKED_CHUNKS = 16
LARGEST_DISAGREEMENT = 0.1  # of the gradient's length; most activations here have 8 bits of precision


class GpuBatches:
    def __init__(
        self, make_trainer: Callable[[int, int], Trainer], weights: np.ndarray, seed: int, threads: int
    ) -> None:
        sources = [make_trainer(1, seed * threads + thread) for thread in range(threads)]
        self._layout, self._weights = sources[0].layout, weights
        self._pool = Pool()
        self._batch = BatchGradient(self._layout, self._pool.chunks)
        self._check(make_trainer(CHECKED_CHUNKS, 0), make_trainer(CHECKED_CHUNKS, 0))
        self._pool.keep_filling(sources, lambda: self._layout.to_file(weights))
        self._walks = [self._pool.walk() for _ in range(STREAMS)]
        self._batch.start(weights, self._next_places())

    def next_gradient(self) -> tuple[np.ndarray, np.ndarray]:
        """It is one step old, so that the GPU works while the optimiser does."""
        places = self._next_places()
        gradient = robust_mean(self._batch.gradients).cpu().numpy()
        terms = self._batch.terms.mean(0).cpu().numpy()
        self._batch.start(self._weights, places)
        return gradient, terms

    def _next_places(self) -> list[list[tuple[int, bool]]]:
        return [[next(walk) for _ in range(SPAN)] for walk in self._walks]

    def _check(self, reference: Trainer, twin: Trainer) -> None:
        """The network and the loss are written out again here, so they must be seen to agree with the C++."""
        expected = reference.run(self._weights, range(CHECKED_CHUNKS))[0]
        twin.load_weights(self._layout.to_file(self._weights))
        chunk = torch.zeros(CHUNK_SIZE)
        for row in range(CHECKED_CHUNKS):
            twin.export_chunk(row, chunk.numpy())
            self._pool.chunks[row] = chunk
        self._batch.start(self._weights, [[(row % CHECKED_CHUNKS, False)] * SPAN for row in range(STREAMS)])
        errors = self._batch.gradients[:CHECKED_CHUNKS].cpu().numpy() - expected
        disagreement = np.median(np.linalg.norm(errors, axis=1) / np.linalg.norm(expected, axis=1))
        print(f"the GPU's gradient differs from the processor's by {disagreement:.1%}", flush=True)
        if not disagreement < LARGEST_DISAGREEMENT:
            raise SystemExit("gpu/ no longer follows the C++ network and loss")
