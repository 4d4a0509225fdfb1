"""The network's weights as one flat array, and their file. mask/neural/weights.h describes both."""

import numpy as np

FORMAT = b"dualmic weights 1\n"
SCALES = {8: 128, 16: 4096}  # by bits


def aligned_zeros(count: int) -> np.ndarray:
    """The C++ kernels need 64-byte alignment."""
    memory = np.zeros(count + 16, np.float32)
    return memory[-memory.ctypes.data % 64 // 4 :][:count]


class Layout:
    def __init__(self, description: str) -> None:
        lines = (line.split() for line in description.splitlines())
        self._arrays = {name: tuple(map(int, numbers)) for name, *numbers in lines}
        self.size = max(rows * columns + offset for rows, columns, _, offset in self._arrays.values())
        self._scales, self.limits = aligned_zeros(self.size), aligned_zeros(self.size)
        for name, (_, _, bits, _) in self._arrays.items():
            self.split(self._scales)[name][:] = SCALES[bits]
            self.split(self.limits)[name][:] = (2 ** (bits - 1) - 1) / SCALES[bits]

    def split(self, flat: np.ndarray) -> dict[str, np.ndarray]:
        """A view of each array."""
        return {
            name: flat[offset : offset + rows * columns].reshape(rows, columns)
            for name, (rows, columns, _, offset) in self._arrays.items()
        }

    def _format(self, name: str) -> tuple[bytes, np.dtype]:
        """An array's heading in the file, and the type of its numbers."""
        rows, columns, bits, _ = self._arrays[name]
        return f"{name} {rows} {columns} {bits}\n".encode(), np.dtype(f"<i{bits // 8}")

    def to_file(self, flat: np.ndarray) -> bytes:
        parts = [FORMAT]
        for name, array in self.split(np.rint(flat * self._scales)).items():
            heading, kind = self._format(name)
            parts += [heading, array.astype(kind).tobytes()]
        return b"".join(parts)

    def from_file(self, file: bytes) -> np.ndarray:
        flat, position = aligned_zeros(self.size), len(FORMAT)
        for name, array in self.split(flat).items():
            heading, kind = self._format(name)
            if not file.startswith(heading, position):
                raise SystemExit(f"the weights lack {heading!r}")
            position += len(heading)
            stored = np.frombuffer(file, kind, array.size, position).reshape(array.shape)
            array[:] = stored / SCALES[8 * kind.itemsize]
            position += kind.itemsize * array.size
        return flat

    def initial(self, random: np.random.Generator) -> np.ndarray:
        flat = aligned_zeros(self.size)
        for name, array in self.split(flat).items():
            rows, columns = array.shape
            kind = name.rpartition(".")[2]
            if kind == "band_bias":
                array[:] = 0.2 + 0.3 * np.outer(np.linspace(-1, 1, rows), random.standard_normal(columns))
            elif kind == "convolution":
                array[:] = 0.2 * random.standard_normal(array.shape)
                array[rows // 2] += 0.8
            elif kind == "cell_bias":
                array[0, 2 * columns // 3 :] = np.linspace(
                    -3.5, 2.5, columns // 3
                )  # memories from 30 frames to one
            elif kind == "bias":
                array[0, columns // 3 : 2 * columns // 3] = np.linspace(
                    -1, 4.5, columns // 3
                )  # the GRU's, to 90
            elif rows > 1:
                array[:] = (
                    random.uniform(-1, 1, array.shape) / np.sqrt(rows) * (0.4 if kind == "readout" else 1)
                )
        return flat
