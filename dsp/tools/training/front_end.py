"""Scenes and features, from the C++ simulator and front end."""

import ctypes
import os
from pathlib import Path

import numpy as np
import soundfile
import torch
from model import BANDS
from scipy.signal import resample_poly
from torch import Tensor

RATE = 16000
BINS = 257
PRODUCTS = 7  # the rows of Products in front_end.cpp
# Playing a recording faster or slower makes a new voice, or a new noise, of it. In twentieths.
SPEECH_SPEEDS = (17, 18, 19, 20, 20, 21, 22, 24)
NOISE_SPEEDS = (14, 17, 20, 20, 24, 29)
SECONDS_PER_ENTRY = 6  # longer recordings are drawn more often


def _pointer(tensor: Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


class FrontEnd:
    def __init__(self, library: Path, seed: int) -> None:
        # Bound deeply, or PyTorch's maths library would stand in for FFTW.
        self.library = ctypes.CDLL(str(library.resolve()), os.RTLD_DEEPBIND)
        self.library.front_end_new.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(self.library.front_end_new(ctypes.c_uint64(seed)))

    def add_folder(self, folder: Path, *, speech: bool) -> None:
        paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".wav", ".flac", ".ogg"))
        if not paths:
            raise SystemExit(f"{folder}: no WAV, FLAC or Ogg files")
        for path in paths:
            recording, rate = soundfile.read(path, dtype="float32", always_2d=True)
            entries = min(2, 1 + len(recording) // (rate * SECONDS_PER_ENTRY)) if speech else 1
            for speed in SPEECH_SPEEDS if speech else NOISE_SPEEDS:
                played = resample_poly(recording[:, 0], 20 * RATE, speed * rate)
                samples = torch.from_numpy(played.astype(np.float32))
                for _ in range(entries):
                    self.library.front_end_add(
                        self._handle, ctypes.c_bool(speech), _pointer(samples), ctypes.c_size_t(len(samples))
                    )

    def run(self, weights: Tensor, features: Tensor, products: Tensor) -> None:
        """Fills in one new scene. Both arrays are contiguous, and [frame, row, band]."""
        frames = ctypes.c_size_t(len(features))
        self.library.front_end_run(
            self._handle, _pointer(weights), frames, _pointer(features), _pointer(products)
        )

    def bands(self) -> tuple[Tensor, Tensor]:
        """As [band, bin]: each bin's share of a band's gain, and whether it lies in the band."""
        shares, members = torch.empty(BANDS, BINS), torch.empty(BANDS, BINS)
        self.library.front_end_bands(_pointer(shares), _pointer(members))
        return shares, members
