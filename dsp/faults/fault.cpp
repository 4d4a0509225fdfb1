#include "faults/fault.h"

#include <array>

namespace dualmic::faults {
namespace {

struct Wording {
  const char* name;
  const char* symptom;  // follows "Channel 1" or "The input"
  const char* remedy;
};

constexpr std::array<Wording, fault_kinds> wordings{{
    {"none", "is healthy", "nothing needs to change"},
    {"dead", "carries no sound, so only the other microphone is used",
     "unmute it in the mixer, check its cable, or capture from the device that has both microphones"},
    {"duplicated", "is one microphone twice, so it is denoised as one",
     "capture two channels from the device itself, with no mono source or downmix upstream"},
    {"crackling", "crackles or drops out, so only the other microphone is used",
     "check its cable and connector"},
    {"clipping", "is clipping", "lower the capture gain or the microphone boost"},
    {"wind", "has wind, rubbing or hum that the other lacks",
     "shield that microphone, and keep fingers off it"},
    {"hissing", "has far more noise than the other, so only the other microphone is used",
     "check its boost setting and cable, and that a microphone is connected to it"},
    {"weak", "is far quieter than the other",
     "uncover it and set equal capture gains; if the talker is nearer the other one, make that "
     "primary-channel"},
    {"inverted", "has opposite polarity in its two channels, which is being corrected",
     "swap the signal wires of one microphone"},
    {"late", "lags the other by more than the geometry explains, so only one microphone is used",
     "check mic-spacing and direction, and capture both channels from one device"},
    {"offset", "has a DC offset, which is being removed",
     "turn on the device's high-pass filter to regain headroom"},
}};

}  // namespace

const char* Fault::name() const { return wordings.at(static_cast<std::size_t>(kind)).name; }

std::string Fault::text() const {
  const Wording& wording = wordings.at(static_cast<std::size_t>(kind));
  const std::string subject = channel == both_channels ? "The input" : "Channel " + std::to_string(channel);
  return subject + " " + wording.symptom + ": " + wording.remedy;
}

}  // namespace dualmic::faults
