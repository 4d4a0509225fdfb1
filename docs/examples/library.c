// The library without GStreamer: raw 32-bit float stereo on standard input, mono on standard output.
// Usage: library RATE [PROFILE]
// Build: cc library.c $(pkg-config --cflags --libs dualmic) -o library
#include <dualmic.h>
#include <stdio.h>
#include <stdlib.h>

enum { block_frames = 480 };

static bool write_frames(const float* samples, ptrdiff_t frames) {
  return frames >= 0 && fwrite(samples, sizeof(float), (size_t)frames, stdout) == (size_t)frames;
}

static bool enhance(Dualmic* dualmic) {
  float input[2 * block_frames];
  // Big enough for a block, and for what is drained at the end.
  float* output = malloc(sizeof(float) * (size_t)(block_frames + dualmic_latency(dualmic)));
  bool ok = output != NULL;
  size_t frames = 0;
  while (ok && (frames = fread(input, 2 * sizeof(float), block_frames, stdin)) > 0) {
    ok = write_frames(output, dualmic_process(dualmic, input, frames, output));
  }
  ok = ok && !ferror(stdin) && write_frames(output, dualmic_drain(dualmic, output)) && fflush(stdout) == 0;
  free(output);
  return ok;
}

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    fprintf(stderr, "Usage: %s RATE [PROFILE] < stereo.f32 > mono.f32\n", argv[0]);
    return 2;
  }
  int status = 1;
  Dualmic* dualmic = dualmic_new("dualmic-mvdr", (int)strtol(argv[1], NULL, 10), 1);
  if (dualmic == NULL || !dualmic_load_profile(dualmic, argc == 3 ? argv[2] : NULL) ||
      !dualmic_set(dualmic, "max-attenuation", "30")) {
    fprintf(stderr, "%s\n", dualmic_error());
  } else if (!enhance(dualmic)) {
    perror(argv[0]);
  } else {
    status = 0;
  }
  dualmic_free(dualmic);
  return status;
}
