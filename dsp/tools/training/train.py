"""Train the network on what corpus.py has gathered. Run it again with the same --work folder to resume."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the optimiser's matrices are too small to share out

import argparse
import pickle
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from soap import Soap
from trainer import LOSS_TERMS, Batches, Trainer
from weights import Layout, aligned_zeros

STEPS = 120_000
HIGHEST_RATE = 0.002
WARM_UP_STEPS = 200
WEIGHT_DECAY = 0.015
AVERAGE_STEPS = (
    500  # the saved weights are a running mean, which is better than the latest while the rate is high
)
SAVE_STEPS = 500


@dataclass
class Checkpoint:
    step: int
    weights: np.ndarray
    average: np.ndarray
    optimisers: dict[str, Soap]
    seconds: float = 0


def rate_share(step: int, steps: int) -> float:
    """Steady, then falling to nothing over the last three fifths."""
    return min(1, step / WARM_UP_STEPS, (1 - step / steps) / 0.6)


def take_step(layout: Layout, state: Checkpoint, gradient: np.ndarray, rate: float) -> None:
    if not np.isfinite(gradient).all():
        raise SystemExit(f"step {state.step}: the gradient is not finite")
    gradients = layout.split(gradient)
    for name, array in layout.split(state.weights).items():
        array *= 1 - rate * WEIGHT_DECAY * (len(array) > 1)
        array -= rate * state.optimisers[name].direction(gradients[name], state.step)
    np.clip(state.weights, -layout.limits, layout.limits, out=state.weights)
    state.average += (state.weights - state.average) / min(AVERAGE_STEPS, 1 + state.step / 10)


def save(path: Path, contents: bytes) -> None:
    """Whole or not at all, wherever the run is stopped."""
    path.with_suffix(".new").write_bytes(contents)
    path.with_suffix(".new").replace(path)


def train(arguments: argparse.Namespace) -> None:
    checkpoint = arguments.work / "checkpoint.pickle"
    state = pickle.loads(checkpoint.read_bytes()) if checkpoint.exists() else None
    if state and arguments.start:
        raise SystemExit(f"{checkpoint} would be resumed; remove it, or leave out --start")

    def make_trainer(streams: int, seed: int) -> Trainer:
        return Trainer(arguments.library, arguments.work, streams, seed, arguments.threads)

    layout = make_trainer(0, 0).layout
    if state is None:
        start = arguments.start
        first = layout.from_file(start.read_bytes()) if start else layout.initial(np.random.default_rng(0))
        state = Checkpoint(
            0, first, first.copy(), {name: Soap(x.shape) for name, x in layout.split(first).items()}
        )
    weights, state.weights = state.weights, aligned_zeros(layout.size)
    state.weights[:] = weights
    if arguments.gpu:
        from gpu.batches import GpuBatches

        next_gradient = GpuBatches(make_trainer, state.weights, state.step, arguments.threads).next_gradient
    else:
        next_gradient = Batches(make_trainer, state.weights, state.step).next_gradient

    while state.step < arguments.steps:
        started = time.monotonic()
        history = []
        for _ in range(min(SAVE_STEPS, arguments.steps - state.step)):
            state.step += 1
            gradient, terms = next_gradient()
            take_step(layout, state, gradient, arguments.rate * rate_share(state.step, arguments.steps))
            history.append(terms)
        terms = np.mean(history, axis=0)
        state.seconds += time.monotonic() - started
        save(checkpoint, pickle.dumps(state))
        save(arguments.work / "weights.bin", layout.to_file(state.average))
        parts = ", ".join(f"{name} {term:.3f}" for name, term in zip(LOSS_TERMS, terms, strict=True))
        print(
            f"step {state.step}, {state.seconds / 60:.2f} minutes: {terms.sum():.3f} ({parts})",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work", type=Path, required=True, help="folder of the corpus, checkpoint and weights"
    )
    parser.add_argument("--library", type=Path, default=Path("build/dsp/tools/training/libtrainer.so"))
    parser.add_argument("--start", type=Path, help="weights to start from, in place of random ones")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--rate", type=float, default=HIGHEST_RATE, help="the highest learning rate")
    parser.add_argument("--threads", type=int, default=1, help="that make the scenes")
    parser.add_argument(
        "--gpu", action="store_true", help="take the gradient on a CUDA GPU, in larger batches"
    )
    train(parser.parse_args())


if __name__ == "__main__":
    main()
