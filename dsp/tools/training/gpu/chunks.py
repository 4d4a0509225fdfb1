"""The chunks that the C++ side exports, and a pool of the latest ones in the GPU's memory."""

import math
import random
import threading
from collections import deque
from collections.abc import Callable, Iterator

import torch
from torch import Tensor
from trainer import Trainer

# The layout in chunk_export.h.
FRAMES, BANDS, BINS = 128, 64, 272
FRAME_FIELDS = {
    "presence_features": (BANDS, 48),
    "gain_features": (BANDS, 16),
    "spectra": (6, BINS),
    "voices_amplitude": (1, BINS),
    "band_amplitudes": (3, BANDS),
}
CHUNK_FIELDS = {
    "frames": (FRAMES, sum(map(math.prod, FRAME_FIELDS.values()))),
    "bands_to_bins": (BANDS, BINS),
    "emphasis": (1, BINS),
    "audible": (1, BINS),
    "band_emphasis": (1, BANDS),
    "log_pace": (1, 16),
}
CHUNK_SIZE = sum(map(math.prod, CHUNK_FIELDS.values()))
LONGEST_EXAMPLE = 24  # chunks, as training_example.cpp allows
LEAST_EXAMPLES = 300  # before any is drawn


def unpack(chunks: Tensor) -> dict[str, Tensor]:
    """A view of each field, for a row of numbers from each chunk."""

    def split(flat: Tensor, fields: dict[str, tuple[int, int]]) -> dict[str, Tensor]:
        parts = flat.split([math.prod(shape) for shape in fields.values()], -1)
        return {name: part.unflatten(-1, fields[name]) for name, part in zip(fields, parts, strict=True)}

    fields = split(chunks, CHUNK_FIELDS)
    return split(fields.pop("frames"), FRAME_FIELDS) | fields


class Pool:
    """The GPU takes chunks faster than the processor makes them, so each is used several times."""

    def __init__(self) -> None:
        capacity = torch.cuda.mem_get_info()[0] // 2 // (2 * CHUNK_SIZE)
        self.chunks = torch.zeros(capacity, CHUNK_SIZE, dtype=torch.half, device="cuda")
        self._made = 0
        self._examples: deque[range] = deque()
        self._changed = threading.Condition()

    def keep_filling(self, sources: list[Trainer], weights_file: Callable[[], bytes]) -> None:
        for source in sources:
            threading.Thread(target=self._fill, args=(source, weights_file), daemon=True).start()

    def walk(self) -> Iterator[tuple[int, bool]]:
        """Through random examples without end: a row of `chunks`, and whether it continues the last."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: len(self._examples) >= LEAST_EXAMPLES)
                example = random.choice(self._examples)
            for number in example:
                yield number % len(self.chunks), number != example.start

    def _fill(self, source: Trainer, weights_file: Callable[[], bytes]) -> None:
        staged = torch.zeros(LONGEST_EXAMPLE, CHUNK_SIZE, pin_memory=True)
        stream = torch.cuda.Stream()
        while True:
            source.load_weights(weights_file())
            count = 1
            while not source.export_chunk(0, staged[count - 1].numpy()):
                count += 1
            with self._changed:
                example = range(self._made, self._made + count)
                self._made += count
                # Long before it is overwritten, so that a walk through it can finish.
                while self._examples and self._made - self._examples[0].start > 0.9 * len(self.chunks):
                    self._examples.popleft()
            with torch.cuda.stream(stream):
                rows = torch.arange(example.start, example.stop, device="cuda") % len(self.chunks)
                self.chunks.index_copy_(0, rows, staged[:count].cuda(non_blocking=True).half())
            stream.synchronize()
            with self._changed:
                self._examples.append(example)
                self._changed.notify()
