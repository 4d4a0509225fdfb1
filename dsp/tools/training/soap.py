"""Adam in the eigenbasis of each matrix's gradient covariances: Vyas et al., "SOAP: Improving and Stabilizing
Shampoo using Adam". The matrices here are so small that this costs next to nothing."""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
MEMORY = 0.99
REFRESH_STEPS = 20
WEIGHT_DECAY = 0.01


class Moments:
    """The optimiser's state for one parameter. A vector counts as a matrix of one row."""

    def __init__(self, parameter: Tensor) -> None:
        self.mean = torch.zeros_like(torch.atleast_2d(parameter))
        self.variance = torch.zeros_like(self.mean)
        self.covariances = [torch.zeros(size, size) for size in self.mean.shape]
        self.bases = [torch.eye(size) for size in self.mean.shape]

    def direction(self, gradient: Tensor, step: int) -> Tensor:
        left, right = self.bases
        self.mean.lerp_(gradient, 1 - MOMENTUM)
        self.variance.lerp_((left.T @ gradient @ right).square(), 1 - MEMORY)
        deviation = (self.variance / (1 - MEMORY**step)).sqrt() + 1e-8
        direction = left @ ((left.T @ self.mean @ right) / deviation).clamp(-1, 1) @ right.T
        self.covariances[0].lerp_(gradient @ gradient.T, 1 - MEMORY)
        self.covariances[1].lerp_(gradient.T @ gradient, 1 - MEMORY)
        if step % REFRESH_STEPS == 0:
            self._refresh()
        return direction

    def _refresh(self) -> None:
        """One power iteration, with the variances kept in the order of their vectors."""
        for side, (covariance, basis) in enumerate(zip(self.covariances, self.bases, strict=True)):
            image = covariance @ basis
            order = (basis * image).sum(0).argsort(descending=True)
            self.variance = self.variance.index_select(side, order)
            self.bases[side] = torch.linalg.qr(image[:, order] + 1e-20 * basis[:, order]).Q


class Soap:
    def __init__(self, parameters: Iterable[Tensor]) -> None:
        self.parameters = list(parameters)
        self.moments = [Moments(parameter.detach()) for parameter in self.parameters]
        self.steps = 0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.steps += 1
        for parameter, moments in zip(self.parameters, self.moments, strict=True):
            direction = moments.direction(torch.atleast_2d(parameter.grad), self.steps)
            parameter.mul_(1 - rate * WEIGHT_DECAY).sub_(direction.view_as(parameter), alpha=rate)
            parameter.grad = None
