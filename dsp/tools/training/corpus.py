"""Gather the training material into one file of 16-bit samples at 16 kHz, with an index."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy.io import loadmat
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.signal import resample_poly
from vocalise import RATE, Random, performance

BLOCK = 320
LEAST_PAUSE_DEPTH_DB = 37  # noisier speech would teach the network to keep noise
# Playing a recording faster or slower makes a new voice, or a new noise, of it. In twentieths.
SPEECH_SPEEDS = (17, 18, 19, 20, 20, 20, 20, 20, 21, 22, 23)
NOISE_SPEEDS = (14, 17, 20, 24, 29)
FULL_WEIGHT_SECONDS = 300  # a speaker with more than this is not drawn more often
PERFORMERS = 80
PERFORMANCE_SECONDS = 40
RESPONSE_SECONDS = 0.7
RESPONSE_LEAD = 64  # samples before the direct sound, as in the simulator's responses


@dataclass(frozen=True)
class Clip:
    kind: str  # a member of Sources, in sources.h
    samples: np.ndarray
    weight: float = 1


def folders_of_sound(root: Path) -> list[list[Path]]:
    folders: dict[Path, list[Path]] = {}
    for path in sorted(root.rglob("*")):
        if path.suffix.lower() in (".wav", ".flac", ".ogg"):
            folders.setdefault(path.parent, []).append(path)
    if not folders:
        raise SystemExit(f"{root}: no WAV, FLAC or Ogg files")
    return list(folders.values())


def read(path: Path, speed: int) -> np.ndarray:
    sound, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return resample_poly(sound[:, 0] - sound[:, 0].mean(), 20 * RATE, speed * rate)


def cleaned(speech: np.ndarray) -> np.ndarray | None:
    """At unit level, with its pauses silenced and its ends trimmed; None if it is too noisy."""
    blocks = speech[: len(speech) // BLOCK * BLOCK].reshape(-1, BLOCK)
    if len(blocks) < 25:
        return None
    levels = 10 * np.log10(blocks.var(axis=1) + 1e-12)
    pause, loud = np.quantile(levels, [0.05, 0.9])
    if loud - pause < LEAST_PAUSE_DEPTH_DB or loud < -60:
        return None
    sounding = maximum_filter1d(levels > max(pause + 7, loud - 50), 5)
    gate = uniform_filter1d(sounding.astype(np.float32), 3)
    first, last = np.flatnonzero(sounding)[[0, -1]]
    gated = blocks.ravel() * np.interp(np.arange(blocks.size) / BLOCK - 0.5, np.arange(len(gate)), gate)
    return (gated[max(first - 4, 0) * BLOCK : (last + 6) * BLOCK] / 10 ** (loud / 20)).astype(np.float32)


def voices(root: Path, random: Random) -> Iterator[Clip]:
    folders = folders_of_sound(root)
    for paths in folders:
        speeds = random.choice(SPEECH_SPEEDS, 2)
        for half, speed in enumerate(speeds):
            parts = [part for path in paths[half::2] if (part := cleaned(read(path, speed))) is not None]
            seconds = sum(map(len, parts)) / RATE
            if seconds < 3:
                continue
            speech = np.concatenate(parts)
            yield Clip("speakers", speech, min(seconds, FULL_WEIGHT_SECONDS) ** 0.7)
            if random.random() < PERFORMERS / len(folders) / len(speeds):
                yield Clip("performers", performance(speech, PERFORMANCE_SECONDS, random))


def noises(root: Path, random: Random) -> Iterator[Clip]:
    for paths in folders_of_sound(root):
        for path in paths:
            for speed in NOISE_SPEEDS:
                sound = np.trim_zeros(read(path, speed))
                seconds = len(sound) / RATE
                if seconds < 1.5:  # it is looped, so a single knock needs a pause
                    sound = np.pad(sound, (0, int(RATE * random.uniform(0.05, 0.8))))
                if sound.any():
                    yield Clip("noises", sound, (min(seconds, 20) / len(paths)) ** 0.5)


def responses(root: Path) -> Iterator[Clip]:
    """The Aachen database's binaural pairs, interleaved. Its files are named ..._ROOM_CHANNEL_HEAD_PLACE."""
    for path in sorted(root.glob("air_binaural_*.mat")):
        room, is_right, place = path.name.partition("_0_")
        if is_right and not room[-1].isdigit():
            files = path, path.with_name(f"{room}_1_{place}")
            pair = resample_poly(np.stack([loadmat(file)["h_air"][0] for file in files], axis=1), 1, 3)
            direct = int(np.argmax(abs(pair).max(axis=1) > 0.3 * abs(pair).max()))
            pair = np.pad(pair, ((RESPONSE_LEAD, 0), (0, 0)))[direct:][: int(RESPONSE_SECONDS * RATE)]
            yield Clip("responses", (pair * np.minimum(1, np.linspace(5, 0, len(pair)))[:, None]).ravel())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, required=True, help="holds a folder for each speaker")
    parser.add_argument("--noise", type=Path, required=True, help="holds a folder for each kind of noise")
    parser.add_argument("--rooms", type=Path, required=True, help="holds the air_binaural_*.mat files")
    parser.add_argument("--work", type=Path, required=True, help="the trainer's folder")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    index = []
    with (arguments.work / "corpus.raw").open("wb") as file:
        for clips in (
            responses(arguments.rooms),
            noises(arguments.noise, random),
            voices(arguments.speech, random),
        ):
            for clip in clips:
                index.append((clip.kind, file.tell() // 2, len(clip.samples), clip.weight))
                file.write((clip.samples * (32767 / abs(clip.samples).max())).round().astype("<i2").tobytes())
    (arguments.work / "corpus.json").write_text(json.dumps(index))
    for kind in ("noises", "performers", "responses", "speakers"):
        lengths = [entry[2] for entry in index if entry[0] == kind]
        if not lengths:
            raise SystemExit(f"no usable {kind} were found")
        print(f"{kind}: {len(lengths)} clips, {sum(lengths) / RATE / 60:.0f} minutes")


if __name__ == "__main__":
    main()
