/* libdualmic: speech from two microphones, without GStreamer.
 * Build with `pkg-config --cflags --libs dualmic`.
 *
 * An instance is for one thread at a time; different instances are independent. A call that fails returns
 * NULL, false or -1, changes nothing, and leaves its reason for dualmic_error(). */
#ifndef DUALMIC_H
#define DUALMIC_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct Dualmic Dualmic;

/* `method` is an element's name: "dualmic-mvdr" or "backtoback-spatialfilter". `rate` is from 8000 to
 * 192000 Hz. `output_channels` is 1 or 2; the two are the same unless stereo-image is set or look is
 * "both". */
Dualmic* dualmic_new(const char* method, int rate, int output_channels);
/* Accepts NULL. */
void dualmic_free(Dualmic* dualmic);

/* Sets one of the element's signal-processing properties, spelt as for gst-launch-1.0 in any locale:
 * ("post-filter", "omlsa"), ("max-attenuation", "12.5"), ("bypass", "true").
 *
 * Changes take effect at the next hop and keep what has been learned. The exceptions are frame-duration,
 * overlap, input-channels, stereo-image, a preset that changes those, and a profile: they start the instance
 * afresh, and fail while it holds audio, that is, between dualmic_process() and dualmic_drain() or
 * dualmic_reset(). */
bool dualmic_set(Dualmic* dualmic, const char* name, const char* value);
bool dualmic_set_number(Dualmic* dualmic, const char* name, double value);
/* "paper", "recognition" or "music". It undoes the previous preset, and leaves alone what has been set. */
bool dualmic_load_preset(Dualmic* dualmic, const char* name);
/* A file from `dualmic calibrate` or a built-in profile's name; NULL for none. */
bool dualmic_load_profile(Dualmic* dualmic, const char* file_or_name);

/* Later versions may add members at the end. */
typedef struct DualmicParameter {
  const char* name;
  const char* help;
  const char* unit;
  const char* value;       /* the one in effect, as dualmic_set() takes it */
  const char* choices;     /* as in "none|omlsa|learned", or "" for a number */
  double minimum, maximum; /* of a number */
  bool live;               /* whether it can change while audio is held */
} DualmicParameter;

/* Lists what dualmic_set() takes, from index 0 until it returns NULL. Valid until the next call of it for
 * this instance. It allocates. */
const DualmicParameter* dualmic_parameter(Dualmic* dualmic, size_t index);

/* How many channels the input has: any number from 1. It is 2 at first, and may change at any time. One is
 * denoised as one; of more than two, input-channels picks the pair among the first eight, and must name
 * channels that are there. */
bool dualmic_set_input_channels(Dualmic* dualmic, int channels);

/* Takes any number of frames of interleaved input with a full scale of 1, and returns the number of frames
 * written to `output`, which needs room for `frames` and must not overlap `input`. Output frame i is
 * input frame i, enhanced: the first dualmic_latency() frames are held back, and from then on as many come
 * out as go in. It does not allocate, lock or block, so an audio callback may call it. */
ptrdiff_t dualmic_process(Dualmic* dualmic, const float* input, size_t frames, float* output);
/* For callbacks that must fill their buffer: these always write `frames` frames, dualmic_latency() frames
 * late and starting with zeros. `output` may be `input`, unless that is interleaved and has fewer channels.
 * The planar call takes one pointer for each channel. Neither allocates, locks or blocks. */
bool dualmic_process_block(Dualmic* dualmic, const float* input, size_t frames, float* output);
bool dualmic_process_planar(Dualmic* dualmic, const float* const* inputs, size_t frames,
                            float* const* outputs);
/* At the end of the input or a break in it: writes the frames still held, at most dualmic_latency(), and
 * returns their number. Keeps what has been learned about the talker and the noise. */
ptrdiff_t dualmic_drain(Dualmic* dualmic, float* output);
/* Discards held audio and all that has been learned. Keeps the settings and the profile. */
bool dualmic_reset(Dualmic* dualmic);

/* In frames. It follows frame-duration and overlap, which a preset or a profile may set too. */
ptrdiff_t dualmic_latency(const Dualmic* dualmic);

/* What is wrong with the microphones and its likely cause, as one line for the user, or "" while they
 * are healthy. Valid until the next call for this instance. It allocates. */
const char* dualmic_fault(Dualmic* dualmic);

/* Why this thread's latest failed call failed, as one line for the user. Valid until the next failure. */
const char* dualmic_error(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
