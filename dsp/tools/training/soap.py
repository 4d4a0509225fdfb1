"""Adam in the eigenbasis of each matrix's gradient covariances: Vyas et al., "SOAP: Improving and Stabilizing
Shampoo using Adam". The matrices here are so small that this costs little."""

import numpy as np

MOMENTUM = 0.95
MEMORY = 0.99
COVARIANCE_STEPS = 2
REFRESH_STEPS = 40


class Soap:
    """The optimiser's state for one matrix."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.mean = np.zeros(shape, np.float32)  # this and the variance are in the eigenbasis
        self.variance = np.zeros(shape, np.float32)
        self.covariances = [np.zeros((size, size), np.float32) for size in shape]
        self.bases = [np.eye(size, dtype=np.float32) for size in shape]

    def direction(self, gradient: np.ndarray, step: int) -> np.ndarray:
        """`step` counts from 1."""
        left, right = self.bases
        rotated = left.T @ gradient @ right
        self.mean += (1 - MOMENTUM) * (rotated - self.mean)
        self.variance += (1 - MEMORY) * (rotated**2 - self.variance)
        deviation = np.sqrt(self.variance / (1 - MEMORY**step)) + 1e-8
        direction = left @ (self.mean / deviation).clip(-1, 1) @ right.T
        if step % COVARIANCE_STEPS == 0:
            for covariance, sample in zip(self.covariances, (gradient, gradient.T), strict=True):
                covariance += (1 - MEMORY) * (sample @ sample.T - covariance)
        if step % REFRESH_STEPS == 0:
            self._refresh()
        return direction

    def _refresh(self) -> None:
        """One power iteration, with the variances kept in the order of their vectors."""
        mean = self.bases[0] @ self.mean @ self.bases[1].T
        for side, (covariance, basis) in enumerate(zip(self.covariances, self.bases, strict=True)):
            image = covariance @ basis
            order = np.argsort(-(basis * image).sum(0))
            self.variance = self.variance.take(order, side)
            self.bases[side] = np.linalg.qr(image[:, order] + 1e-12 * basis[:, order])[0]
        self.mean = self.bases[0].T @ mean @ self.bases[1]
