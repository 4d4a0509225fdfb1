"""Train the learned post-filter. Run it again with the same --work folder to resume."""

import argparse
import time
from pathlib import Path

import torch
from front_end import PRODUCTS, FrontEnd
from loss import Loss
from model import BANDS, FEATURES, Network, check_fast_stages
from soap import Soap
from torch import Tensor

SCENE_FRAMES = 512
CHUNK_FRAMES = 128  # gradients go back this far; the state carries on
BATCH_SCENES = 16
NEW_SCENES = 3  # for each batch; the rest are replayed
REPLAY_SCENES = 600
WARM_UP_STEPS = 200
REPORT_STEPS = 500
CHECK_FRAMES = 24


class Replay:
    """Recent scenes. The front end feeds the network's output back, so they are made with recent weights."""

    def __init__(self, front_end: FrontEnd) -> None:
        self.front_end = front_end
        self.features = torch.empty(REPLAY_SCENES, SCENE_FRAMES, FEATURES, BANDS)
        self.products = torch.empty(REPLAY_SCENES, SCENE_FRAMES, PRODUCTS, BANDS)
        self.made = 0

    def renew(self, network: Network, scenes: int) -> None:
        weights = network.packed()
        for _ in range(scenes):
            slot = self.made % REPLAY_SCENES
            self.front_end.run(weights, self.features[slot], self.products[slot])
            self.made += 1

    def draw(self) -> list[int]:
        return [int(scene) for scene in torch.randperm(min(self.made, REPLAY_SCENES))[:BATCH_SCENES]]


def learning_rate(step: int, arguments: argparse.Namespace) -> float:
    """Steady, then falling to nothing over the last half."""
    return float(arguments.rate * min(1, (step + 1) / WARM_UP_STEPS, 2 * (1 - step / arguments.steps)))


@torch.no_grad()
def export(network: Network, features: Tensor, folder: Path) -> None:
    """weights.bin, and network-check.bin for the C++ test: each frame's features, then its outputs."""
    (folder / "weights.bin").write_bytes(network.packed().numpy().tobytes())
    outputs, _ = network.rounded()(features[None], network.first_state(1))
    rows = torch.cat([features, outputs[0]], dim=1)
    (folder / "network-check.bin").write_bytes(rows.numpy().tobytes())


def train(arguments: argparse.Namespace) -> None:
    torch.manual_seed(arguments.seed)
    network = Network()
    optimiser = Soap(network.parameters())
    checkpoint = arguments.work / "checkpoint.pt"
    if checkpoint.exists():
        network, optimiser = torch.load(checkpoint, weights_only=False)
    torch.manual_seed(arguments.seed + optimiser.steps)

    front_end = FrontEnd(arguments.library, arguments.seed + optimiser.steps)
    check_fast_stages(front_end.library)
    for folder in arguments.speech:
        front_end.add_folder(folder, speech=True)
    for folder in arguments.noise:
        front_end.add_folder(folder, speech=False)
    loss = torch.compile(Loss(*front_end.bands()))
    replay = Replay(front_end)
    replay.renew(network, REPLAY_SCENES // 4)

    started, terms = time.monotonic(), []
    while optimiser.steps < arguments.steps:
        replay.renew(network, NEW_SCENES)
        scenes, state = replay.draw(), network.first_state(BATCH_SCENES)
        for features, products in zip(
            *(x.split(CHUNK_FRAMES, 1) for x in (replay.features, replay.products)), strict=True
        ):
            outputs, state = network(
                torch.stack([features[scene] for scene in scenes]), state, front_end.library
            )
            step_terms = loss(outputs, torch.stack([products[scene] for scene in scenes]))
            step_terms.sum().backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 3, error_if_nonfinite=True)
            optimiser.step(learning_rate(optimiser.steps, arguments))
            terms.append(step_terms.detach())
        if optimiser.steps % REPORT_STEPS == 0 or optimiser.steps >= arguments.steps:
            means = torch.stack(terms).mean(0)
            parts = " ".join(f"{term:.3f}" for term in means)
            print(
                f"step {optimiser.steps} {time.monotonic() - started:.0f} s loss {means.sum():.3f} = {parts}",
                flush=True,
            )
            terms.clear()
            torch.save((network, optimiser), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            export(network, replay.features[0, :CHECK_FRAMES], arguments.work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, nargs="+", required=True, help="folders of clean speech")
    parser.add_argument("--noise", type=Path, nargs="+", required=True, help="folders of noise")
    parser.add_argument("--work", type=Path, required=True, help="folder for the checkpoint and the weights")
    parser.add_argument("--library", type=Path, default=Path("build/dsp/training/libfront-end.so"))
    parser.add_argument("--steps", type=int, default=35000)
    parser.add_argument("--rate", type=float, default=2.2e-3, help="the highest learning rate")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    train(arguments)


if __name__ == "__main__":
    main()
