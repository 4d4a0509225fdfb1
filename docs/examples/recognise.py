#!/usr/bin/env python3
"""Usage: recognise.py WAV RECOGNISER [ARGUMENT...]

Cleans a 16-bit WAV file with libdualmic, and streams it to the standard input of a speech recogniser as
mono 32-bit floats at the file's rate. DUALMIC_LIBRARY gives the library's path if it is not installed.
"""

import ctypes
import os
import subprocess
import sys
import wave
from array import array
from collections.abc import Iterator
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_ssize_t, c_void_p

library = ctypes.CDLL(os.environ.get("DUALMIC_LIBRARY", "libdualmic.so.0"))
for name, result, arguments in (
    ("dualmic_new", c_void_p, (c_char_p, c_int, c_int)),
    ("dualmic_free", None, (c_void_p,)),
    ("dualmic_load_preset", c_bool, (c_void_p, c_char_p)),
    ("dualmic_set_input_channels", c_bool, (c_void_p, c_int)),
    ("dualmic_process", c_ssize_t, (c_void_p, c_void_p, c_size_t, c_void_p)),
    ("dualmic_drain", c_ssize_t, (c_void_p, c_void_p)),
    ("dualmic_error", c_char_p, ()),
):
    getattr(library, name).restype, getattr(library, name).argtypes = result, arguments


def cleaned(sound: wave.Wave_read) -> Iterator[bytes]:
    rate, channels = sound.getframerate(), sound.getnchannels()
    if sound.getsampwidth() != 2:
        sys.exit("the file must have 16-bit samples")
    dualmic = library.dualmic_new(b"dualmic-mvdr", rate, 1)
    if not (
        dualmic
        and library.dualmic_load_preset(dualmic, b"recognition")
        and library.dualmic_set_input_channels(dualmic, channels)
    ):
        sys.exit(library.dualmic_error().decode())
    output = (ctypes.c_float * (rate // 10))()  # longer than the latency, so the drain fits too
    while block := array("f", (sample / 32768 for sample in array("h", sound.readframes(len(output))))):
        count = library.dualmic_process(dualmic, block.buffer_info()[0], len(block) // channels, output)
        yield bytes(output)[: 4 * count]
    count = library.dualmic_drain(dualmic, output)
    yield bytes(output)[: 4 * count]
    library.dualmic_free(dualmic)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with wave.open(sys.argv[1]) as file, subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE) as recogniser:
        assert recogniser.stdin
        recogniser.stdin.writelines(cleaned(file))
    sys.exit(recogniser.returncode)
