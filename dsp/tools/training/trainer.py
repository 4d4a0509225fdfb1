"""The C++ side of training: scenes, the product's own stages, the loss and its gradient."""

import ctypes
import itertools
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from weights import Layout, aligned_zeros

CLIP_KINDS = ("speakers", "performers", "noises", "responses")
LOSS_TERMS = ("spectral", "energy", "lost", "masks")
STREAMS = 64  # examples under way; each step takes the next chunk of a few
BATCH = 16
OUTLIER = 2.5  # a stream's gradient counts for at most this many times the batch's median


def _pointer(array: np.ndarray) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def robust_mean(gradients: Any) -> Any:
    """Of the rows of an array, from NumPy or from PyTorch."""
    lengths = (gradients[:, None, :] @ gradients[:, :, None]).ravel() ** 0.5
    median = lengths[lengths.argsort()[len(lengths) // 2]]
    return (OUTLIER * median / (lengths + 1e-12)).clip(max=1) @ gradients / len(lengths)


class Trainer:
    def __init__(self, library: Path, work: Path, streams: int, seed: int, threads: int) -> None:
        # Bound deeply, so that no library that Python has loaded stands in for FFTW.
        self._library = ctypes.CDLL(str(library.resolve()), os.RTLD_DEEPBIND)
        self._library.trainer_new.restype = ctypes.c_void_p
        self._library.trainer_arrays.restype = ctypes.c_char_p
        self._library.trainer_export_chunk.restype = ctypes.c_bool
        self._handle = ctypes.c_void_p(self._library.trainer_new(streams, ctypes.c_uint64(seed)))
        self._pool = ThreadPoolExecutor(threads)
        self._gradients = np.zeros((0, 0))
        self.layout = Layout(self._library.trainer_arrays().decode())
        self._samples = np.memmap(work / "corpus.raw", "<i2", "r")
        for kind, start, length, weight in json.loads((work / "corpus.json").read_text()):
            clip = _pointer(self._samples[start:]), ctypes.c_size_t(length), ctypes.c_double(weight)
            self._library.trainer_add_clip(self._handle, CLIP_KINDS.index(kind), *clip)

    def load_weights(self, file: bytes) -> None:
        self._library.trainer_load_weights(self._handle, file, ctypes.c_size_t(len(file)))

    def export_chunk(self, stream: int, chunk: np.ndarray) -> bool:
        """Fills an ExportedChunk, and returns whether it is the last of its example."""
        return self._library.trainer_export_chunk(self._handle, stream, _pointer(chunk))

    def run(self, weights: np.ndarray, streams: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The gradient for the next chunk of each stream, and the terms of its loss: a row for each."""
        self.load_weights(self.layout.to_file(weights))
        if len(self._gradients) != len(streams):
            self._gradients = aligned_zeros(len(streams) * len(weights)).reshape(len(streams), -1)
        terms = np.zeros((len(streams), len(LOSS_TERMS)), np.float32)

        def run_chunk(row: int) -> None:
            self._gradients[row] = 0
            arrays = weights, self._gradients[row], terms[row]
            self._library.trainer_run_chunk(self._handle, streams[row], *map(_pointer, arrays))

        list(self._pool.map(run_chunk, range(len(streams))))
        return self._gradients, terms


class Batches:
    """Batches from the processor, for `weights` as they are at each call."""

    def __init__(self, make_trainer: Callable[[int, int], Trainer], weights: np.ndarray, seed: int) -> None:
        self._trainer, self._weights = make_trainer(STREAMS, seed), weights
        self._streams = itertools.cycle(range(STREAMS))

    def next_gradient(self) -> tuple[np.ndarray, np.ndarray]:
        """With the terms of the loss."""
        gradients, terms = self._trainer.run(self._weights, list(itertools.islice(self._streams, BATCH)))
        return robust_mean(gradients), terms.mean(0)
