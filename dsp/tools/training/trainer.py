"""The C++ side of training: scenes, the product's own stages, the loss and its gradient."""

import ctypes
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from weights import Layout, aligned_zeros

CLIP_KINDS = ("speakers", "performers", "noises", "responses")
LOSS_TERMS = ("spectral", "energy", "lost", "masks")


def _pointer(array: np.ndarray) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


class Trainer:
    def __init__(self, library: Path, work: Path, streams: int, seed: int, threads: int) -> None:
        # Bound deeply, so that no library that Python has loaded stands in for FFTW.
        self._library = ctypes.CDLL(str(library.resolve()), os.RTLD_DEEPBIND)
        self._library.trainer_new.restype = ctypes.c_void_p
        self._library.trainer_arrays.restype = ctypes.c_char_p
        self._handle = ctypes.c_void_p(self._library.trainer_new(streams, ctypes.c_uint64(seed)))
        self._pool = ThreadPoolExecutor(threads)
        self._gradients = np.zeros((0, 0))
        self.layout = Layout(self._library.trainer_arrays().decode())
        self._samples = np.memmap(work / "corpus.raw", "<i2", "r")
        for kind, start, length, weight in json.loads((work / "corpus.json").read_text()):
            clip = _pointer(self._samples[start:]), ctypes.c_size_t(length), ctypes.c_double(weight)
            self._library.trainer_add_clip(self._handle, CLIP_KINDS.index(kind), *clip)

    def run(self, weights: np.ndarray, streams: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The gradient for the next chunk of each stream, and the terms of its loss: a row for each."""
        file = self.layout.to_file(weights)
        self._library.trainer_load_weights(self._handle, file, ctypes.c_size_t(len(file)))
        if len(self._gradients) != len(streams):
            self._gradients = aligned_zeros(len(streams) * len(weights)).reshape(len(streams), -1)
        terms = np.zeros((len(streams), len(LOSS_TERMS)), np.float32)

        def run_chunk(row: int) -> None:
            self._gradients[row] = 0
            arrays = weights, self._gradients[row], terms[row]
            self._library.trainer_run_chunk(self._handle, streams[row], *map(_pointer, arrays))

        list(self._pool.map(run_chunk, range(len(streams))))
        return self._gradients, terms
