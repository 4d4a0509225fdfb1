"""Makes scenes with the dualmic command, and scores what is made of them."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import soundfile
from pesq import pesq

ROOT = Path(__file__).resolve().parents[2]
RATE = 16000
BACK_TO_BACK = "backtoback-spatialfilter"

# Debian's pocketsphinx-testdata: one reader of a novel, and another voice that names playing cards.
DATA = Path("/usr/share/pocketsphinx/test/data")
NOVEL = sorted(DATA.glob("librivox/*.wav"))
CARDS = sorted(DATA.glob("cards/*.wav"))
TRAINING_SPEECH = [NOVEL[1], NOVEL[4]]
TEST_SPEECH = [[NOVEL[0], NOVEL[2]], CARDS, [NOVEL[3], NOVEL[0]]]

Figures = dict[str, float]
Sound = np.ndarray


@dataclass(frozen=True)
class Scene:
    name: str

    @property
    def mix(self) -> str:
        return f"{self.name}.mix.wav"

    @property
    def speech(self) -> str:
        return f"{self.name}.speech.wav"

    @property
    def early(self) -> str:
        return f"{self.name}.early.wav"


@contextmanager
def scratch_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield


def dualmic(*words: object) -> str:
    command = [str(word) for word in (ROOT / "build/dsp/tools/cli/dualmic", *words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def report(command: str, *words: object) -> Any:
    return json.loads(dualmic(command, "--json", *words))


def simulate(name: str, device: str, seed: int, speech: Sequence[object], *options: object) -> Scene:
    dualmic("simulate", "--force", "-o", name, "--device", device, "--seed", seed, *options, *speech)
    return Scene(name)


def noise_options(noise: str, speech: Sequence[Path]) -> list[object]:
    """`noise` is "talker", for the voice that `speech` is not, or what follows --noise."""
    if noise != "talker":
        return ["--noise", *noise.split()]
    return ["--noise", TRAINING_SPEECH[0] if speech == CARDS else CARDS[-1], "--field", "point"]


def calibrate(device: str) -> str:
    """Trains a profile on words and rooms that no test scene has."""
    takes = [
        simulate(f"take-{i}", device, 1000 + i, TRAINING_SPEECH, "--noise", "none", "--t60", t60).mix
        for i, t60 in enumerate([0.15, 0.2, 0.3, 0.3, 0.4, 0.5])
    ]
    profile = f"{device}.profile"
    dualmic("calibrate", "--force", "-o", profile, *takes)
    return profile


def first_channel(path: str) -> Sound:
    return soundfile.read(path, always_2d=True)[0][:, 0]


def mean_pesq(scenes: Sequence[Scene], files: Sequence[str]) -> float:
    """Wideband, against the talker as the primary microphone hears them."""
    return fmean(
        pesq(RATE, first_channel(scene.speech), first_channel(file), "wb")
        for scene, file in zip(scenes, files, strict=True)
    )


def mixes(scenes: Sequence[Scene]) -> list[str]:
    return [scene.mix for scene in scenes]


def evaluate(scenes: Sequence[Scene], *options: object) -> Figures:
    """The last row of `dualmic evaluate`: the means."""
    return report("evaluate", *options, *mixes(scenes))["scenes"][-1]


def enhance(scenes: Sequence[Scene], *options: object) -> list[str]:
    """Returns the enhanced files, which the next call replaces."""
    Path("enhanced").mkdir(exist_ok=True)
    dualmic("enhance", "--force", "--into", "enhanced", *options, *mixes(scenes))
    return [f"enhanced/{mix}" for mix in mixes(scenes)]


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
