"""Scores the default elements beside GStreamer's webrtcdsp."""

import subprocess
from itertools import product
from statistics import fmean

from scenes import (
    BACK_TO_BACK,
    RATE,
    TEST_SPEECH,
    Figures,
    Scene,
    calibrate,
    enhance,
    mean_pesq,
    mixes,
    noise_options,
    print_table,
    report,
    scratch_folder,
    simulate,
)

DEVICES = ["close-talk", "far-talk", "laptop", "narrow", "back-to-back"]
SNRS_DB = [0, 5, 10, 15]
NOISES = ["steady", "babble"]


def noisy_scenes(device: str) -> list[Scene]:
    scenes = []
    for i, (snr, noise) in enumerate(product(SNRS_DB, NOISES)):
        speech = TEST_SPEECH[(i + i // len(NOISES)) % len(TEST_SPEECH)]
        source = noise_options(noise, speech)
        scenes.append(simulate(f"scene-{i}", device, i, speech, "--snr", snr, *source))
    return scenes


def run_webrtcdsp(scene: Scene) -> str:
    """Its noise suppressor alone, on the primary microphone."""
    output = f"{scene.name}.webrtc.wav"
    pipeline = (
        f"filesrc location={scene.mix} ! wavparse ! deinterleave name=split split.src_0 ! audioconvert"
        f" ! audio/x-raw,format=S16LE,rate={RATE} ! webrtcdsp echo-cancel=false gain-control=false"
        f" high-pass-filter=false noise-suppression-level=high ! wavenc ! filesink location={output}"
    )
    subprocess.run(["gst-launch-1.0", "-q", *pipeline.split()], check=True)
    return output


def score(scenes: list[Scene], files: list[str]) -> Figures:
    pairs = zip(scenes, files, strict=True)
    stoi = fmean(
        report("evaluate", "--clean", scene.speech, file)["files"][0]["stoi"] for scene, file in pairs
    )
    return {"pesq": mean_pesq(scenes, files), "stoi": stoi}


def gain(after: Figures, before: Figures) -> str:
    return f"{after['pesq'] - before['pesq']:+.2f} / {after['stoi'] - before['stoi']:+.3f}"


def row(device: str) -> list[str]:
    scenes = noisy_scenes(device)
    element = BACK_TO_BACK if device == "back-to-back" else "dualmic-mvdr"
    noisy = score(scenes, mixes(scenes))
    results = [
        score(scenes, [run_webrtcdsp(scene) for scene in scenes]),
        score(scenes, enhance(scenes, "--element", element)),
        score(scenes, enhance(scenes, "--element", element, "--profile", calibrate(device, element))),
    ]
    return [device, f"{noisy['pesq']:.2f} / {noisy['stoi']:.3f}", *(gain(each, noisy) for each in results)]


if __name__ == "__main__":
    with scratch_folder():
        print_table(
            "Mean PESQ / STOI of the primary microphone, and the gain on it",
            ["Device", "Input", "webrtcdsp", "dualmic, no profile", "dualmic, calibrated"],
            map(row, DEVICES),
        )
