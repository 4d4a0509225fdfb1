# The main job, by each way in. Each must turn $work/scene.mix.wav into $work/scene.expected.wav, which the
# checkout's own build made; that build's quality is for the other tests to judge.
# shellcheck shell=bash disable=SC2154

# Usage: decode FILE, to raw floats on the standard output
decode() {
  gst-launch-1.0 -q filesrc location="$1" ! wavparse ! audioconvert ! audio/x-raw,format=F32LE ! fdsink
}

# Usage: require_expected FILE, of raw floats
require_expected() {
  paste <(od -An -v -f -w4 "$1") <(decode "$work/scene.expected.wav" | od -An -v -f -w4) | awk '
    NF != 2 { uneven = 1 }
    { power += $2 * $2; error += ($1 - $2) ^ 2 }
    END {
      printf "relative error: %g\n", error / power
      exit uneven || !(error < 1e-6 * power)
    }'
}

# Usage: enhance COMMAND OUTPUT, with the settings of docs/examples/library.c
enhance() { "$1" enhance --force --profile laptop --max-attenuation 30 "$work/scene.mix.wav" "$2"; }

use_command() {
  enhance dualmic command.wav
  decode command.wav >command.f32
  require_expected command.f32
}

# Usage: use_plugin LAUNCHER
use_plugin() {
  "$1" filesrc location="$work/scene.mix.wav" ! wavparse ! dualmic-mvdr profile=laptop max-attenuation=30 \
    ! filesink location=plugin.f32
  require_expected plugin.f32
}

# Usage: use_library PROGRAM, built from docs/examples/library.c
use_library() {
  decode "$work/scene.mix.wav" | "$1" 16000 laptop >library.f32
  require_expected library.f32
}
