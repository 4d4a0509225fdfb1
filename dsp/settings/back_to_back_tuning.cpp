#include <array>

#include "settings/parameters.h"
#include "settings/presets.h"

namespace dualmic::backtoback {
namespace {

template <auto Member>
constexpr Field own = field<&Settings::back_to_back, Member>();

constexpr std::array looks{
    Choice{"front", "The primary microphone's side"},
    Choice{"rear", "The other side"},
    Choice{"both", "Both sides: mixed for mono, front left and rear right for stereo"},
};

constexpr Parameter feature_gain(const char* name, const char* help, Field field, double default_value) {
  return {.name = name,
          .help = help,
          .unit = "amplitude ratio",
          .field = field,
          .maximum = 1,
          .default_value = default_value};
}

constexpr Parameter time_constant(const char* name, const char* help, Field field) {
  return {.name = name,
          .help = help,
          .unit = "seconds",
          .field = field,
          .minimum = 0.1,
          .maximum = 60,
          .default_value = 5};
}

constexpr std::array table{
    Parameter{.name = "look", .help = "Which side to keep", .field = own<&Tuning::look>, .choices = looks},
    Parameter{.name = "mic-spacing",
              .help = "Distance between the capsules",
              .unit = "metres",
              .field = field<&Settings::mic_spacing>(),
              .minimum = 0.002,
              .maximum = 0.2,
              .default_value = 0.0096},
    Parameter{.name = "pattern",
              .help =
                  "The a of each capsule's pattern a + (1 - a) cos(angle): 0.5 cardioid, 0.7 sub-cardioid, "
                  "1 omni. A profile overrides it",
              .unit = "omnidirectional share",
              .field = own<&Tuning::pattern>,
              .minimum = 0.25,
              .maximum = 1,
              .default_value = 0.7},
    Parameter{
        .name = "pattern-corner",
        .help = "Below this the capsules lose directivity, as they do in a small body; 0 if they keep it",
        .unit = "Hz",
        .field = own<&Tuning::pattern_corner>,
        .maximum = 4000,
        .default_value = 400},
    Parameter{
        .name = "beam-width",
        .help = "Full angle of the sector that each beam keeps, and of the opposite one that it rejects",
        .unit = "degrees",
        .field = own<&Tuning::beam_width>,
        .minimum = 10,
        .maximum = 180,
        .default_value = 60},
    Parameter{
        .name = "max-noise-gain",
        .help = "The most that a beam may amplify wind, hiss and capsule mismatch; higher rejects more bass",
        .unit = "dB",
        .field = own<&Tuning::max_noise_gain>,
        .maximum = 30,
        .default_value = 8},
    Parameter{.name = "match-capsules",
              .help = "Learn how far the capsules differ in sensitivity, and allow for it",
              .field = own<&Tuning::match_capsules>,
              .default_value = 1},
    Parameter{.name = "spatial-filter",
              .help = "Turn down what does not come from the look direction; false leaves the beam alone",
              .field = own<&Tuning::spatial_filter>,
              .default_value = 1},
    feature_gain("frame-level-gain",
                 "Least gain from the level difference of the frame; 1 disables the feature",
                 own<&Tuning::frame_level_gain>, 0.3),
    feature_gain("bin-level-gain", "Least gain from the level difference of each bin; 1 disables the feature",
                 own<&Tuning::bin_level_gain>, 0.1),
    feature_gain("frame-delay-gain", "Least gain from the delay of the frame; 1 disables the feature",
                 own<&Tuning::frame_delay_gain>, 1),
    feature_gain("bin-delay-gain", "Least gain from the delay of each bin; 1 disables the feature",
                 own<&Tuning::bin_delay_gain>, 1),
    time_constant("frame-level-time-constant", "Memory of the model of the frame's level difference",
                  own<&Tuning::frame_level_time_constant>),
    time_constant("bin-level-time-constant", "Memory of the models of each bin's level difference",
                  own<&Tuning::bin_level_time_constant>),
    time_constant("frame-delay-time-constant", "Memory of the model of the frame's delay",
                  own<&Tuning::frame_delay_time_constant>),
    time_constant("bin-delay-time-constant", "Memory of the models of each bin's delay",
                  own<&Tuning::bin_delay_time_constant>),
    Parameter{
        .name = "level-smoothing",
        .help = "Time over which the beams' levels are averaged; longer is steadier, and slower to react",
        .unit = "seconds",
        .field = own<&Tuning::level_smoothing>,
        .maximum = 1,
        .default_value = 0.04},
    Parameter{.name = "talker-weight",
              .help = "Prior odds of the look direction against noise; higher keeps more of both",
              .unit = "ratio",
              .field = own<&Tuning::talker_weight>,
              .minimum = 0.1,
              .maximum = 100,
              .default_value = 3.5},
};

constexpr std::array paper{
    PresetValue{"post-filter", "none"},    PresetValue{"frame-duration", "0.032"},
    PresetValue{"spatial-filter", "true"}, PresetValue{"frame-level-gain", "0"},
    PresetValue{"bin-level-gain", "0.19"}, PresetValue{"frame-delay-gain", "1"},
    PresetValue{"bin-delay-gain", "1"},    PresetValue{"level-smoothing", "0"},
    PresetValue{"talker-weight", "1"},     PresetValue{"match-capsules", "false"},
};
constexpr std::array recognition{PresetValue{"max-attenuation", "12"}};
constexpr std::array music{PresetValue{"post-filter", "none"}, PresetValue{"frame-level-gain", "1"},
                           PresetValue{"bin-level-gain", "0.25"}, PresetValue{"level-smoothing", "0.15"},
                           PresetValue{"talker-weight", "8"}};

constexpr std::array all_presets{
    Preset{"paper", "The published chain and its constants", paper},
    Preset{"recognition", "Gentler denoising, which gives speech recognisers the fewest errors", recognition},
    Preset{"music", "The beam and a slow, gentle spatial filter, with no speech model", music},
};

}  // namespace

std::span<const Parameter> own_parameters() { return table; }
std::span<const Preset> own_presets() { return all_presets; }

}  // namespace dualmic::backtoback
