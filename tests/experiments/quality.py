"""Scores the default elements beside other denoisers: prints the tables of docs/quality.md."""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean

import soundfile
from measures import aligned, sound_quality, transcript, word_errors
from peers import run_peer
from scenes import (
    BACK_TO_BACK,
    CARDS,
    NOVEL,
    RATE,
    Figures,
    Scene,
    Sound,
    dualmic,
    first_channel,
    print_table,
    scratch_folder,
    simulate,
)

DEVICES = {
    "Phone at the ear": "close-talk",
    "Phone in the hand": "far-talk",
    "Laptop": "laptop",
    "Microphones 2 cm apart": "narrow",
    "Across a room": "laptop --spacing 0.08 --distance 1.6 --t60 0.5",
    "Back to back": "back-to-back",
}
RECOGNISED = ["Laptop", "Across a room"]  # the recogniser is slow

PROMPTS = Path("/usr/share/asterisk/sounds/en_US_f_Allison")
SPEECH = [
    [NOVEL[0], NOVEL[4]],
    [PROMPTS / "vm-intro.g722", PROMPTS / "agent-user.g722"],
    [Path("/usr/share/codec2/raw/speech_orig_16k.wav")],
    CARDS,
]
SOUNDS = "/usr/share/games/lincity-ng/sounds"
NOISES = [
    "steady",
    "babble",
    f"{SOUNDS}/MarketFull1.wav",
    f"{SOUNDS}/TraficHigh2.wav --field point",
]
SNRS_DB = [0, 5, 10]

PEERS = ["webrtcdsp", "RNNoise", "DeepFilterNet3"]
SYSTEMS = ["Microphone", *PEERS, "dualmic, one microphone", "dualmic", "dualmic, recognition"]

Results = dict[tuple[str, str], list[Figures]]  # by device and system


def make_scene(device: str, index: int, snr: int, noise: str) -> Scene:
    kind, *options = DEVICES[device].split()
    speech = SPEECH[(index + index // len(NOISES)) % len(SPEECH)]
    seed = 100 * list(DEVICES).index(device) + index
    return simulate("scene", kind, seed, speech, "--snr", snr, "--noise", *noise.split(), *options)


def output_of(system: str, device: str, scene: Scene) -> Sound:
    microphone = first_channel(scene.mix)
    if system == "Microphone":
        return microphone
    if system in PEERS:
        return aligned(microphone, run_peer(system, microphone))
    source, options = scene.mix, ["--element", BACK_TO_BACK] if device == "Back to back" else []
    if system.endswith("one microphone"):
        source = "mono.wav"
        soundfile.write(source, microphone, RATE, "FLOAT")
    if system.endswith("recognition"):
        options += ["--preset", "recognition"]
    dualmic("enhance", "--force", *options, source, "output.wav")
    return first_channel("output.wav")


def measure() -> Results:
    results: Results = defaultdict(list)
    for device in DEVICES:
        print(device, file=sys.stderr)
        for index, (snr, noise) in enumerate(product(SNRS_DB, NOISES)):
            scene = make_scene(device, index, snr, noise)
            reference = first_channel(scene.early)
            truth = transcript(reference) if device in RECOGNISED else ""
            for system in SYSTEMS:
                output = output_of(system, device, scene)
                words = word_errors(truth, output) if truth else {}
                results[device, system].append(sound_quality(reference, output) | words)
    return results


def print_results(results: Results) -> None:
    def mean(key: str, system: str, devices: list[str]) -> float:
        return fmean(figures[key] for device in devices for figures in results[device, system])

    def gain(key: str, system: str, devices: list[str]) -> float:
        return mean(key, system, devices) - mean(key, "Microphone", devices)

    every = list(DEVICES)
    print_table(
        "All devices",
        ["", "PESQ", "Gain", "STOI", "DNSMOS", "Word errors"],
        [
            [
                system,
                f"{mean('pesq', system, every):.2f}",
                f"{gain('pesq', system, every):+.2f}",
                f"{mean('stoi', system, every):.3f}",
                f"{mean('dnsmos', system, every):.2f}",
                f"{100 * mean('errors', system, RECOGNISED) / mean('words', system, RECOGNISED):.1f} %",
            ]
            for system in SYSTEMS
        ],
    )
    compared = [*PEERS, "dualmic"]
    print_table(
        "Each device: gain in PESQ / gain in STOI / DNSMOS",
        ["", *compared],
        [
            [
                device,
                *(
                    f"{gain('pesq', system, [device]):+.2f} / {gain('stoi', system, [device]):+.3f}"
                    f" / {mean('dnsmos', system, [device]):.2f}"
                    for system in compared
                ),
            ]
            for device in DEVICES
        ],
    )


if __name__ == "__main__":
    with scratch_folder():
        print_results(measure())
