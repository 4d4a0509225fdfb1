// The values of all parameters. Their names, units, ranges and defaults are in the table of parameters.h.
#pragma once

#include <array>

#include "settings/back_to_back_tuning.h"
#include "settings/mvdr_tuning.h"

namespace dualmic {

enum class Method { mvdr, back_to_back };
enum class PostFilterKind { none, omlsa, learned };
enum class FaultHandling { repair, warn, off };

inline constexpr int most_input_channels = 8;
// A source takes the first of these that it can give. A sound server gives any number, by remixing its
// device's channels, so the numbers that devices have come before the rest.
inline constexpr std::array preferred_channel_counts{2, 4, 6, 8, 3, 5, 7, 1};

// Two of the input's channels. As a parameter's value it is one number, whose two digits are the channels.
struct ChannelPair {
  constexpr ChannelPair(int first_channel, int second_channel)
      : first(first_channel), second(second_channel) {}
  constexpr ChannelPair() = default;
  constexpr explicit ChannelPair(double digits)
      : first(static_cast<int>(digits) / 10), second(static_cast<int>(digits) % 10) {}
  constexpr explicit operator double() const { return 10 * first + second; }
  constexpr std::array<int, 2> both() const { return {first, second}; }
  // The fewest channels that will do. A single one stands for both of the first two.
  constexpr int channels_needed() const {
    return first < 2 && second < 2 ? 1 : (first > second ? first : second) + 1;
  }

  int first = 0;
  int second = 1;
};

// Where a value came from. Each of these overrides those before it.
enum class Origin : unsigned char { built_in, profile, preset, user };

struct Settings {
  static constexpr int most_parameters = 32;

  static Settings defaults(Method method);

  Method method;
  PostFilterKind post_filter;
  double max_attenuation;
  int primary_channel;
  ChannelPair input_channels;
  bool stereo_image;
  FaultHandling fault_handling;
  double mic_spacing;
  bool bypass;
  double frame_duration;
  double overlap;
  mvdr::Tuning mvdr;
  backtoback::Tuning back_to_back;
  std::array<Origin, most_parameters> origins;  // in the order of the table
};

inline bool looks(const Settings& settings, backtoback::Look look) {
  return settings.method == Method::back_to_back && settings.back_to_back.look == look;
}

// What mvdr.voices comes to: never `automatic`, and `aimed` only if something says where the talker is.
inline mvdr::Voices voices_kept(const Settings& settings, bool profile_has_talker) {
  using enum mvdr::Voices;
  if (settings.mvdr.voices == all || settings.mvdr.voices == nearest) {
    return settings.mvdr.voices;
  }
  return profile_has_talker || (settings.mic_spacing > 0 && settings.mvdr.direction >= 0) ? aimed : all;
}

}  // namespace dualmic
