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

constexpr std::array table{
    Parameter{.name = "mic-spacing",
              .help = "Distance between the capsules",
              .unit = "metres",
              .field = field<&Settings::mic_spacing>(),
              .minimum = 0.002,
              .maximum = 0.2,
              .default_value = 0.0096},
    Parameter{.name = "look", .help = "Which side to keep", .field = own<&Tuning::look>, .choices = looks},
};

}  // namespace

std::span<const Parameter> own_parameters() { return table; }
std::span<const Preset> own_presets() { return {}; }

}  // namespace dualmic::backtoback
