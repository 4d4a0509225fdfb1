"""Sung notes, laughter and whispers, made from speech: freely licensed recordings of them are scarce."""

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

RATE = 16000
ORDER = 18  # of the linear prediction that stands for a vocal tract
WINDOW = 480

Random = np.random.Generator


def vocal_tract(frame: np.ndarray) -> np.ndarray:
    """The denominator of an all-pole filter with the frame's spectral envelope."""
    windowed = frame * np.hanning(len(frame))
    lags = np.correlate(windowed, windowed, "full")[len(frame) - 1 :][: ORDER + 1]
    lags *= np.exp(-0.5 * (2 * np.pi * 40 / RATE * np.arange(ORDER + 1)) ** 2)  # blurs the harmonics
    lags[0] = lags[0] * (1 + 1e-7) + 1e-12
    return np.concatenate([[1], -solve_toeplitz(lags[:-1], lags[1:])])


def vowel(speech: np.ndarray, random: Random) -> np.ndarray:
    """A vocal tract: from a loud moment of the speech, from random formants, or nearly closed."""
    kind = random.random()
    if kind < 0.25:  # as for "ee", "oo" or a hum, where one low harmonic can hold nearly all the power
        formants = random.uniform([240, 700, 2300], [430, 2500, 3300])
        poles = np.exp((2j * formants - random.uniform([35, 100, 150], [90, 400, 500])) * np.pi / RATE)
        return np.poly([*poles, *poles.conj(), 0.97, random.uniform(0, 0.6)]).real
    if kind < 0.75:
        starts = random.integers(len(speech) - WINDOW, size=8)
        return vocal_tract(max((speech[at : at + WINDOW] for at in starts), key=lambda x: x[1:] @ x[:-1]))
    formants = random.uniform([280, 850, 2200, 3200], [900, 2200, 3100, 4200])
    poles = np.exp((2j * formants - random.uniform(60, 260, 4)) * np.pi / RATE)
    return np.poly([*poles, *poles.conj(), random.uniform(0.5, 0.97)]).real


def drift(length: int, seconds: float, random: Random) -> np.ndarray:
    """A smooth random curve of about unit size."""
    points = random.standard_normal(int(length / RATE / seconds) + 2)
    return np.interp(np.arange(length) / RATE / seconds, np.arange(len(points)), points)


def glottal_pulses(hz: np.ndarray, breath: float, random: Random) -> np.ndarray:
    """Equal harmonics up to the Nyquist frequency, with breath noise that pulses along."""
    phase = 2 * np.pi * np.cumsum(hz) / RATE
    harmonics = int(0.49 * RATE / hz.max())
    pulses = np.sin((harmonics + 0.5) * phase) / (2 * np.sin(phase / 2) + 1e-12) - 0.5
    noise = lfilter([1, -0.7], [1], random.standard_normal(len(hz))) * (1 + 0.7 * np.cos(phase))
    return pulses / np.sqrt(harmonics / 2) + breath * noise


def voiced(tract: np.ndarray, excitation: np.ndarray) -> np.ndarray:
    sound = lfilter([1], tract, excitation)
    return sound / (sound.std() + 1e-9)


def faded(sound: np.ndarray, attack: float, release: float) -> np.ndarray:
    time = np.arange(len(sound)) / RATE
    return sound * np.minimum(1, np.minimum(time / attack, time[::-1] / release))


def sung_phrase(speech: np.ndarray, random: Random) -> np.ndarray:
    """One held note, or a few that glide into each other."""
    notes = 1 if random.random() < 0.5 else random.integers(2, 7)
    lengths = (RATE * (random.uniform(1.5, 8, 1) if notes == 1 else random.uniform(0.3, 1.8, notes))).astype(
        int
    )
    octaves = np.repeat(np.cumsum(random.integers(-4, 5, notes)) / 12, lengths)
    octaves = lfilter([0.002], [1, -0.998], octaves - octaves[0])
    length = len(octaves)
    vibrato = np.sin(
        2 * np.pi * random.uniform(4.5, 7) * np.arange(length) / RATE + 0.5 * drift(length, 0.5, random)
    )
    octaves += random.uniform() ** 2 * 0.06 * vibrato
    octaves += random.uniform(0.001, 0.02) * drift(length, random.uniform(0.05, 0.4), random)
    octaves += random.uniform(0, 0.005) * drift(length, 0.008, random)
    hz = np.clip(85 * 2 ** (random.uniform(0, 2.7) + octaves), 70, 900)
    excitation = glottal_pulses(hz, 10 ** random.uniform(-3.2, -0.8), random)
    change = np.clip(0.5 + drift(length, 1, random), 0, 1) * (random.random() < 0.6)
    first, second = (voiced(vowel(speech, random), excitation) for _ in range(2))
    sound = (first + change * (second - first)) * np.exp(
        random.uniform(0.02, 0.25) * drift(length, 0.3, random)
    )
    return faded(sound, random.uniform(0.02, 0.15), random.uniform(0.04, 0.3))


def laugh(speech: np.ndarray, random: Random) -> np.ndarray:
    """Breathy calls, about five a second, that fall in pitch and level."""
    tract, hz, period = vowel(speech, random), random.uniform(150, 480), random.uniform(0.16, 0.27)
    calls = []
    for call in range(random.integers(3, 10)):
        length = int(RATE * period * random.uniform(0.9, 1.1))
        time = np.linspace(0, 1, length)
        contour = hz * 0.96**call * (1 + random.uniform(0.05, 0.3) * np.sin(np.pi * time**1.5))
        excitation = glottal_pulses(contour * (1 + 0.015 * drift(length, 0.006, random)), 0.3, random)
        excitation *= np.exp(-(((time - 0.55) / random.uniform(0.14, 0.25)) ** 2))
        excitation += 0.2 * np.sin(np.pi * time) * lfilter([1, -0.9], [1], random.standard_normal(length))
        calls.append(faded(voiced(tract, excitation), 0.01, 0.02) * 0.9**call)
    return np.concatenate(calls)


def whisper(speech: np.ndarray, random: Random) -> np.ndarray:
    """Three seconds of the speech, with noise in place of the vocal folds."""
    length = min(3 * RATE, len(speech))
    start = random.integers(len(speech) - length + 1)
    emphasised = lfilter([1, -0.95], [1], speech[start : start + length])
    sound = np.zeros(length)
    for at in range(0, length - WINDOW, WINDOW // 2):
        frame = emphasised[at : at + WINDOW]
        noise = voiced(vocal_tract(frame), random.standard_normal(WINDOW))
        sound[at : at + WINDOW] += frame.std() * noise * np.sqrt(np.hanning(WINDOW))
    return 0.5 * sound / (sound.std() + 1e-9)


def performance(speech: np.ndarray, seconds: float, random: Random) -> np.ndarray:
    """Singing, laughing and whispering by one speaker, with some of their speech in between."""
    parts: list[np.ndarray] = []
    while sum(map(len, parts)) < seconds * RATE:
        make = (sung_phrase, sung_phrase, sung_phrase, laugh, laugh, whisper)[random.integers(6)]
        parts += [make(speech, random), np.zeros(int(RATE * random.uniform(0.05, 0.5)))]
        if random.random() < 0.4:
            words = np.roll(speech, random.integers(len(speech)))[: int(RATE * random.uniform(0.7, 2.5))]
            parts.append(faded(words / speech.std(), 0.02, 0.02))
    return np.concatenate(parts)
