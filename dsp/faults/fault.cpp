#include "faults/fault.h"

#include <array>

namespace dualmic::faults {
namespace {

struct Wording {
  const char* name;
  const char* symptom;  // follows "Channel 1" or "The input"
  const char* repair;
  const char* cause;  // true of a finished recording as well as of a live device
};

constexpr const char* other_is_used = "the other microphone is used";

constexpr std::array<Wording, fault_kinds> wordings{{
    {"none", "is healthy", "", "none"},
    {"dead", "carries no sound from the room, or drops out", other_is_used,
     "a muted input, a loose cable or a broken microphone"},
    {"duplicated", "is one microphone twice", "it is denoised as one",
     "a mono source or a downmix before it became two channels"},
    {"hissing", "has far more noise than the other", other_is_used,
     "too much boost, a bad cable, or wind or a finger on one microphone"},
    {"weak", "has far less of the voice than the other", "the other microphone makes up for it",
     "a covered microphone, unequal capture gains, or a talker at the microphone that is not "
     "primary-channel"},
    {"clipping", "is clipping", other_is_used, "too much capture gain or microphone boost"},
    {"inverted", "has opposite polarity in its two channels", "one is inverted",
     "swapped signal wires on one microphone"},
    {"late", "has more delay between its channels than their spacing explains", "one microphone is used",
     "a wrong mic-spacing, or channels from different devices"},
    {"offset", "has a DC offset", "that is removed", "a recorder with no high-pass filter"},
}};

}  // namespace

const char* Fault::name() const { return wordings.at(static_cast<std::size_t>(kind)).name; }

std::string Fault::text() const {
  const Wording& wording = wordings.at(static_cast<std::size_t>(kind));
  const std::string subject = channel == both_channels ? "The input" : "Channel " + std::to_string(channel);
  return subject + " " + wording.symptom + (repaired ? std::string(", so ") + wording.repair : "") +
         ". Likely cause: " + wording.cause;
}

}  // namespace dualmic::faults
