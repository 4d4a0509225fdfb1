#include <array>

#include "settings/parameters.h"
#include "settings/presets.h"

namespace dualmic::mvdr {
namespace {

template <auto Member>
constexpr Field own = field<&Settings::mvdr, Member>();

constexpr std::array voices{
    Choice{"auto", "aimed with a profile or a direction, otherwise all"},
    Choice{"all", "Every voice in the foreground"},
    Choice{"nearest", "The nearest talker, and anyone about as near"},
    Choice{"aimed", "Whoever is where the profile or the direction says"},
};

constexpr std::array rtf_estimators{
    Choice{"ekf", "Extended Kalman filter"},
    Choice{"evd", "Principal eigenvector of the speech covariance"},
    Choice{"cw", "Covariance whitening"},
    Choice{"cs", "Covariance subtraction"},
    Choice{"fixed", "The prior's mean as it is"},
};

constexpr std::array noise_estimators{
    Choice{"guarded", "Also learns other voices, and recovers from a rise in noise"},
    Choice{"mc-spp", "Multichannel speech presence probability, as published"},
};

constexpr std::array table{
    Parameter{
        .name = "voices", .help = "Whose voices to keep", .field = own<&Tuning::voices>, .choices = voices},
    Parameter{
        .name = "mic-spacing",
        .help = "Distance between the microphones, or 0 if unknown; with direction, it places the talker",
        .unit = "metres",
        .field = field<&Settings::mic_spacing>(),
        .maximum = 1},
    Parameter{.name = "direction",
              .help =
                  "Where the talker is: 0 along the axis on the primary's side, 90 broadside; -1 finds them. "
                  "Needs mic-spacing, and a profile overrides it",
              .unit = "degrees",
              .field = own<&Tuning::direction>,
              .minimum = -1,
              .maximum = 180,
              .default_value = -1},
    Parameter{.name = "rtf-estimator",
              .help = "How the talker's relative transfer function (RTF) is tracked",
              .field = own<&Tuning::rtf_estimator>,
              .choices = rtf_estimators},
    Parameter{.name = "noise-estimator",
              .help = "How the noise covariance is tracked",
              .field = own<&Tuning::noise_estimator>,
              .choices = noise_estimators},
    Parameter{.name = "noise-time-constant",
              .help = "Memory of the noise covariance; guarded uses 1.6 times this with the learned "
                      "post-filter, and a fifth without",
              .unit = "seconds",
              .field = own<&Tuning::noise_time_constant>,
              .minimum = 0.05,
              .maximum = 60,
              .default_value = 0.3},
    Parameter{.name = "signal-time-constant",
              .help = "Memory of the input covariance, for mc-spp, evd, cw and cs",
              .unit = "seconds",
              .field = own<&Tuning::signal_time_constant>,
              .minimum = 0.05,
              .maximum = 60,
              .default_value = 0.5},
    Parameter{.name = "talker-time-constant",
              .help = "Memory of where the talker is",
              .unit = "seconds",
              .field = own<&Tuning::talker_time_constant>,
              .minimum = 0.1,
              .maximum = 60,
              .default_value = 1},
    Parameter{
        .name = "gate-threshold",
        .help = "With mc-spp, the RTF is updated only where beta exceeds this; 30 is about 15 dB of SNR",
        .unit = "dB",
        .field = own<&Tuning::gate_threshold>,
        .maximum = 80,
        .default_value = 30},
    Parameter{.name = "process-noise",
              .help = "The Kalman filter's Q for each update; higher follows faster. The learned post-filter "
                      "multiplies it by 20",
              .unit = "multiples of the RTF's variance within an utterance",
              .field = own<&Tuning::process_noise>,
              .maximum = 10,
              .default_value = 0.0003},
    Parameter{.name = "prior-pull",
              .help = "How fast the Kalman filter returns to its prior, which keeps it off other talkers. "
                      "The learned post-filter multiplies it by 20, and the others by 250 if there is no aim",
              .unit = "per second",
              .field = own<&Tuning::prior_pull>,
              .maximum = 10,
              .default_value = 0.1},
    Parameter{.name = "leak-compensation",
              .help =
                  "Allowance for talker sound that no RTF describes; at 0 the beam can cancel the talker. "
                  "The learned post-filter's beam takes 0.15 of it",
              .unit = "multiples of the prior's leak",
              .field = own<&Tuning::leak_compensation>,
              .maximum = 10,
              .default_value = 1},
};

constexpr std::array paper{
    PresetValue{"post-filter", "none"},
    PresetValue{"frame-duration", "0.025"},
    PresetValue{"overlap", "0.75"},
    PresetValue{"rtf-estimator", "ekf"},
    PresetValue{"noise-estimator", "mc-spp"},
    PresetValue{"noise-time-constant", "0.192"},  // 0.92 at a hop of 16 ms
    PresetValue{"signal-time-constant", "0.192"},
    PresetValue{"gate-threshold", "30"},
    PresetValue{"process-noise", "2"},
    PresetValue{"prior-pull", "0"},
    PresetValue{"leak-compensation", "0"},
};
constexpr std::array recognition{PresetValue{"max-attenuation", "12"}};
constexpr std::array music{PresetValue{"post-filter", "none"}, PresetValue{"rtf-estimator", "fixed"},
                           PresetValue{"noise-time-constant", "15"}, PresetValue{"leak-compensation", "3"}};

constexpr std::array all_presets{
    Preset{"paper", "The published chain and its constants", paper},
    Preset{"recognition", "Gentler denoising, which gives speech recognisers the fewest errors", recognition},
    Preset{"music", "A slow, steady beam with no speech model", music},
};

}  // namespace

std::span<const Parameter> own_parameters() { return table; }
std::span<const Preset> own_presets() { return all_presets; }

}  // namespace dualmic::mvdr
