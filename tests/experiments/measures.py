"""Outside judges of a denoiser's output. None can be trusted alone."""

import re
from functools import cache
from typing import Any

import jiwer
import numpy as np
import transformers
from pesq import pesq
from pystoi import stoi
from scenes import RATE, Figures, Sound
from scipy.signal import correlate
from speechmos import dnsmos

RECOGNISER = "openai/whisper-base"
DNSMOS_WINDOW = 144160  # 9.01 s; only the first is scored
LEVEL = 10 ** (-26 / 20)  # DNSMOS depends on the level, so every output gets this one


def aligned(reference: Sound, output: Sound) -> Sound:
    """Without its delay, and as long as the reference."""
    delay = np.argmax(correlate(output, reference)[len(reference) - 1 :][: RATE // 10])
    return np.pad(output[delay:], (0, len(reference)))[: len(reference)]


def sound_quality(reference: Sound, output: Sound) -> Figures:
    levelled = np.resize(np.clip(output * LEVEL / output.std(), -1, 1), DNSMOS_WINDOW)
    return {
        "pesq": pesq(RATE, reference, output, "wb"),
        "stoi": stoi(reference, output, RATE),
        "dnsmos": dnsmos.run(levelled, RATE)["ovrl_mos"],
    }


@cache
def recogniser() -> Any:
    transformers.logging.set_verbosity_error()
    return transformers.pipeline("automatic-speech-recognition", RECOGNISER)


def transcript(sound: Sound) -> str:
    options = {"language": "en", "num_beams": 1, "max_new_tokens": 80}
    text = recogniser()(0.5 * sound / abs(sound).max(), generate_kwargs=options)["text"]
    return re.sub(r"[^a-z0-9']", " ", text.lower())


def word_errors(truth: str, output: Sound) -> Figures:
    """At most as many as there are words, so that one made-up transcript cannot decide."""
    words = len(truth.split())
    return {"words": words, "errors": min(jiwer.wer(truth, transcript(output)), 1) * words}
