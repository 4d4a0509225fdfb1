# The main job, by each way in: enhance $work/scene.mix.wav, and require that the noise falls.
# shellcheck shell=bash disable=SC2154

# Usage: decode FILE, to raw floats on the standard output
decode() {
  gst-launch-1.0 -q filesrc location="$1" ! wavparse ! audioconvert ! audio/x-raw,format=F32LE ! fdsink
}

# The scene's speech is 5 dB above its noise. Takes the output as raw floats on the standard input.
require_cleaner() {
  paste <(od -An -v -f -w4) <(decode "$work/scene.speech.wav" | od -An -v -f -w8) | awk '
    NF != 3 { uneven = 1 }
    { speech += $2 * $2; error += ($1 - $2) ^ 2 }
    END {
      db = 10 * log(speech / error) / log(10)
      printf "speech over error: %.1f dB\n", db
      exit uneven || !(db > 8)
    }'
}

use_command() {
  dualmic enhance "$work/scene.mix.wav" command.wav
  decode command.wav >command.f32
  require_cleaner <command.f32
}

# Usage: use_plugin LAUNCHER
use_plugin() {
  "$1" filesrc location="$work/scene.mix.wav" ! wavparse ! dualmic-mvdr profile=laptop ! filesink location=plugin.f32
  require_cleaner <plugin.f32
}

# Usage: use_library PROGRAM, built from docs/examples/library.c
use_library() {
  decode "$work/scene.mix.wav" | "$1" 16000 laptop >library.f32
  require_cleaner <library.f32
}
