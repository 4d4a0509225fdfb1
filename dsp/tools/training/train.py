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
from trainer import LOSS_TERMS, Trainer
from weights import aligned_zeros

STEPS = 120_000
STREAMS = 64  # examples under way; each step takes the next chunk of a few
BATCH = 16
HIGHEST_RATE = 0.002
WARM_UP_STEPS = 200
WEIGHT_DECAY = 0.015
OUTLIER = 2.5  # a chunk's gradient counts for at most this many times the batch's median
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
    cpu_seconds: float = 0


def rate_share(step: int, steps: int) -> float:
    """Steady, then falling to nothing over the last three fifths."""
    return min(1, step / WARM_UP_STEPS, (1 - step / steps) / 0.6)


def take_step(trainer: Trainer, state: Checkpoint, steps: int, highest_rate: float) -> np.ndarray:
    """Returns the terms of the loss."""
    state.step += 1
    gradients, terms = trainer.run(state.weights, [(state.step * BATCH + i) % STREAMS for i in range(BATCH)])
    lengths = np.sqrt([row @ row for row in gradients])
    if not np.isfinite(lengths).all():
        raise SystemExit(f"step {state.step}: the gradient is not finite")
    shares = np.minimum(1, OUTLIER * np.median(lengths) / (lengths + 1e-12)) / BATCH
    gradient = trainer.layout.split(shares.astype(np.float32) @ gradients)
    rate = highest_rate * rate_share(state.step, steps)
    for name, array in trainer.layout.split(state.weights).items():
        array *= 1 - rate * WEIGHT_DECAY * (len(array) > 1)
        array -= rate * state.optimisers[name].direction(gradient[name], state.step)
    np.clip(state.weights, -trainer.layout.limits, trainer.layout.limits, out=state.weights)
    state.average += (state.weights - state.average) / min(AVERAGE_STEPS, 1 + state.step / 10)
    return terms.mean(0)


def save(path: Path, contents: bytes) -> None:
    """Whole or not at all, wherever the run is stopped."""
    path.with_suffix(".new").write_bytes(contents)
    path.with_suffix(".new").replace(path)


def train(arguments: argparse.Namespace) -> None:
    checkpoint = arguments.work / "checkpoint.pickle"
    state = pickle.loads(checkpoint.read_bytes()) if checkpoint.exists() else None
    if state and arguments.start:
        raise SystemExit(f"{checkpoint} would be resumed; remove it, or leave out --start")
    trainer = Trainer(
        arguments.library, arguments.work, STREAMS, state.step if state else 0, arguments.threads
    )
    layout = trainer.layout
    if state is None:
        start = arguments.start
        first = layout.from_file(start.read_bytes()) if start else layout.initial(np.random.default_rng(0))
        state = Checkpoint(
            0, first, first.copy(), {name: Soap(x.shape) for name, x in layout.split(first).items()}
        )
    weights, state.weights = state.weights, aligned_zeros(layout.size)
    state.weights[:] = weights

    while state.step < arguments.steps:
        started = time.process_time()
        count = min(SAVE_STEPS, arguments.steps - state.step)
        terms = np.mean(
            [take_step(trainer, state, arguments.steps, arguments.rate) for _ in range(count)], axis=0
        )
        state.cpu_seconds += time.process_time() - started
        save(checkpoint, pickle.dumps(state))
        save(arguments.work / "weights.bin", layout.to_file(state.average))
        parts = ", ".join(f"{name} {term:.3f}" for name, term in zip(LOSS_TERMS, terms, strict=True))
        print(
            f"step {state.step}, {state.cpu_seconds / 60:.1f} CPU minutes: {terms.sum():.3f} ({parts})",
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
    parser.add_argument("--threads", type=int, default=1, help="the result does not depend on this")
    train(parser.parse_args())


if __name__ == "__main__":
    main()
