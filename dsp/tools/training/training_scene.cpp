#include "tools/training/training_scene.h"

#include <algorithm>
#include <array>

#include "core/fast_math.h"

namespace dualmic::training {
namespace {

using offline::convolve;
using offline::Room;
using Kind = SimulatedDevice::Kind;
using Role = Voice::Role;

constexpr double scene_seconds = static_cast<double>(scene_frames) / rate;

Stereo at_unit_power(Stereo sound) {
  sound.scale(1 / std::sqrt(sound.power(0) + tiny_power));
  return sound;
}

// The direct sound and the early reflections, then a decay as quick as a small, dry room's. Where that would
// leave little of the voice, the decay is slower.
Stereo early_part(const Stereo& response) {
  constexpr std::size_t whole = samples_in(offline::response_lead_seconds + 0.032);
  constexpr double least_share = 0.42;
  for (double t60 = 0.22;; t60 *= 1.3) {
    Stereo early = response;
    early.samples.resize(2 * std::min(response.frames(), whole + samples_in(0.8 * t60)));
    const auto decay = static_cast<float>(amplitude_from_db(-60 / (t60 * rate)));
    float gain = 1;
    for (std::size_t i = whole; i < early.frames(); ++i) {
      early.at(i, 0) *= gain *= decay;
    }
    const double energy = early.power(0) * static_cast<double>(early.frames());
    if (energy > least_share * response.power(0) * static_cast<double>(response.frames())) {
      return early;
    }
  }
}

enum class Occasion {
  everyday,
  hall,     // one talker, far across it
  meeting,  // the device has been calibrated on every seat
  office,   // the user speaks briefly, and then somebody further off holds forth
};

std::vector<Voice> cast(const SimulatedDevice& device, bool aimed, Occasion occasion, Random& random) {
  Place user = device.user_place(random.chance(aimed ? 0.28 : 0.2), random);
  if (occasion == Occasion::hall) {
    return {
        {Role::user, {user.degrees, aimed ? random.uniform(2, 4) : random.uniform(across_hall_metres, 6)}}};
  }
  if (occasion == Occasion::meeting) {
    std::vector<Voice> voices{{Role::user, user}};
    for (std::size_t guests = 1 + random.index(2); guests > 0; --guests) {
      voices.push_back({Role::guest, device.other_place(0.7, 2.6, random.chance(0.75), random)});
    }
    return voices;
  }
  if (occasion == Occasion::office) {
    user = device.user_place(false, random);
    const double nearest = std::clamp(2.2 * user.metres, 1.1, 2.4);
    return {{Role::user, user}, {Role::guest, device.other_place(nearest, nearest + 1, true, random)}};
  }
  if (aimed && device.kind() != Kind::back_to_back && random.chance(0.17)) {
    user = random.chance(0.75) ? device.other_place(0.3, 0.8, random.chance(0.6), random)
                               : device.other_place(1, 2.5, true, random);
  }
  std::vector<Voice> voices{{Role::user, user}};
  for (int guests = random.chance(0.45) ? (random.chance(0.38) ? 2 : 1) : 0; guests > 0; --guests) {
    const bool peer = random.chance(0.35) && user.metres > 0.25;
    const double nearest = peer ? 0.8 * user.metres : std::clamp(1.9 * user.metres, 0.8, 2.0);
    const Place place =
        device.other_place(nearest, peer ? 1.3 * user.metres : 2.8, random.chance(peer ? 0.4 : 0.65), random);
    voices.push_back({Role::guest, aimed && random.chance(0.12) ? device.user_place(true, random) : place});
  }
  if (voices.size() < 3 && random.chance(aimed ? 0.6 : 0.5)) {
    const double nearest = device.kind() == Kind::back_to_back && random.chance(0.3) ? 0.4 : 1;
    const bool apart = random.chance(device.kind() == Kind::narrow ? 0.4 : 0.85);
    voices.push_back(
        {Role::bystander, device.other_place(nearest, 2.4, apart, random), {{0, scene_seconds}}});
  }
  return voices;
}

void plan_turns(std::vector<Voice>& voices, Occasion occasion, bool chatter, Random& random) {
  if (occasion == Occasion::office) {
    const Span first{random.uniform(0, 0.6), random.uniform(2.2, 4.5)};
    voices[0].turns = {first};
    voices[1].turns = {{first.to + random.log_uniform(0.1, 1.2), scene_seconds}};
    if (random.chance(0.5)) {
      voices[0].turns.push_back({random.uniform(11, 15), scene_seconds});
    }
    return;
  }
  const auto talkers = static_cast<std::size_t>(
      std::ranges::count_if(voices, [](const Voice& voice) { return voice.role != Role::bystander; }));
  // Chatter is hardest to tell from a voice before anybody has spoken.
  const double opening = random.uniform(chatter && random.chance(0.45) ? 0.72 : 0, 1);
  double time = opening < 0.25 ? 0 : (opening < 0.72 ? random.uniform(0.1, 1.5) : random.uniform(1.5, 7));
  const double end = random.chance(0.15) ? time + random.uniform(2, 7) : scene_seconds;
  const bool guest_holds_forth = random.chance(occasion == Occasion::meeting ? 0.6 : 0.3);
  const double longest_pause = random.chance(0.3) ? 3 : 0.8;
  for (std::size_t who = random.chance(0.8) ? 0 : random.index(talkers); time < end - 0.3;) {
    double seconds = talkers == 1 ? random.log_uniform(1.5, 14) : random.log_uniform(0.8, 5);
    if (who > 0) {
      seconds = guest_holds_forth ? random.uniform(4, 12) : random.log_uniform(0.4, 3);
    }
    voices[who].turns.push_back({time, std::min(time + seconds, end)});
    time +=
        seconds + random.log_uniform(0.1, longest_pause) - (talkers > 1 && random.chance(0.15) ? 0.35 : 0);
    who = talkers == 1 ? 0 : (who + 1 + random.index(talkers - 1)) % talkers;
  }
}

Mono dry_speech(const Voice& voice, const Sources& sources, Random& random) {
  const bool performs = voice.role != Role::bystander && random.chance(0.08);
  const auto speaker = (performs ? sources.performers : sources.speakers).draw(random);
  Mono dry(scene_frames);
  for (const Span& turn : voice.turns) {
    const std::size_t start = samples_in(turn.from);
    const Mono words =
        Sources::utterance(speaker, std::min(samples_in(turn.to), scene_frames) - start, random);
    std::ranges::copy(words, dry.begin() + static_cast<std::ptrdiff_t>(start));
  }
  return dry;
}

// Somewhere that a near user can lean or walk to, and an aim should follow.
Place place_after_moving(const SimulatedDevice& device, Place from, Random& random) {
  for (int tries = device.kind() == Kind::close_talk ? 0 : 8; tries > 0; --tries) {
    const double aside = (random.chance(0.5) ? 1 : -1) * random.uniform(25, 48);
    const Place leaning{from.degrees + aside, from.metres * random.uniform(0.85, 1.15)};
    if (device.standing(leaning) == device.standing(from)) {
      return leaning;
    }
  }
  return {from.degrees + random.uniform(-3, 3), from.metres * random.uniform(1, 1.2)};
}

// After a pause a move is hardest to tell from another person, so many happen in one.
std::size_t next_move(const Voice& voice, std::size_t after, Random& random) {
  const auto pause = std::ranges::find_if(
      voice.turns, [after](const Span& turn) { return samples_in(turn.to) > after + samples_in(1.5); });
  const bool soon = pause != voice.turns.end() && samples_in(pause->to) < after + samples_in(8);
  return soon && random.chance(0.8) ? samples_in(pause->to) : after + samples_in(random.log_uniform(2, 7));
}

// Shares the speech out between the usual place and one on each side. The talker goes to and fro, so that
// most excerpts of the scene hold a move, and also straight from one side to the other.
std::array<Mono, 3> share_between_places(const Mono& dry, const Voice& voice, Random& random) {
  std::array<Mono, 3> parts;
  parts.fill(Mono(scene_frames));
  for (std::size_t from = 0, here = 0; from < scene_frames;) {
    const std::size_t there = here == 0 ? 1 : (random.chance(0.5) ? 0 : 3 - here);
    const std::size_t when =
        there == 0 ? from + samples_in(random.uniform(4, 12)) : next_move(voice, from, random);
    const std::size_t takes = samples_in(random.chance(0.65) ? 0.05 : random.log_uniform(0.05, 2));
    for (; from < std::min(when + takes, scene_frames); ++from) {
      const float gone =
          ramp(static_cast<float>(from), static_cast<float>(when), static_cast<float>(when + takes));
      parts.at(there)[from] = dry[from] * gone;
      parts.at(here)[from] = dry[from] * (1 - gone);
    }
    here = there;
  }
  return parts;
}

void render(Voice& voice, const SimulatedDevice& device, const Room& room, bool moves, const Sources& sources,
            Random& random) {
  voice.heard = {rate, Mono(2 * scene_frames)};
  Stereo early = voice.heard;
  const Random colouring(random.index(1U << 30U));
  const auto add = [&](const Mono& dry, Place place) {
    Stereo response = device.response(room, place, random);
    Random same = colouring;
    colour(response, same.uniform(0, 9), same);
    voice.heard.add(convolve(dry, response, scene_frames));
    early.add(convolve(dry, early_part(response), scene_frames));
  };
  const Mono dry = dry_speech(voice, sources, random);
  if (moves) {
    const std::array parts = share_between_places(dry, voice, random);
    const Place aside = place_after_moving(device, voice.place, random);
    const Place opposite{2 * voice.place.degrees - aside.degrees, aside.metres};
    add(parts[0], voice.place);
    add(parts[1], aside);
    add(parts[2], device.standing(opposite) == device.standing(voice.place) ? opposite : aside);
  } else {
    add(dry, voice.place);
  }

  double speaking = 0;
  for (const Span& turn : voice.turns) {
    speaking += (turn.to - turn.from) / scene_seconds;
  }
  const double gain = std::sqrt(speaking / (voice.heard.power(0) + tiny_power));
  voice.heard.scale(gain);
  early.scale(gain);
  voice.early = early.channel(0);
}

// Several people at once, so that no one of them is in the foreground.
Mono crowd(std::size_t people, const Sources& sources, Random& random) {
  Mono sum(scene_frames);
  for (; people > 0; --people) {
    const Mono words = Sources::utterance(sources.speakers.draw(random), scene_frames, random);
    const auto gain = static_cast<float>(random.uniform(0.6, 1));
#pragma omp simd
    for (std::size_t i = 0; i < scene_frames; ++i) {
      sum[i] += gain * words[i];
    }
  }
  return sum;
}

Stereo render_surrounding_noise(const SimulatedDevice& device, const Sources& sources, Random& random) {
  const bool babble = random.chance(0.2);
  const Mono sound = babble ? Mono{} : sources.noise(scene_frames, random);
  const Random colouring(random.index(1U << 30U));
  Stereo sum{rate, Mono(2 * scene_frames)};
  for (std::size_t parts = (babble ? 2 : 1) + random.index(3); parts > 0; --parts) {
    Stereo response = device.diffuse_response(random);
    Random same = colouring;
    colour(response, same.uniform(0, 12), same);
    sum.add(offline::point_noise(babble ? crowd(3 + random.index(2), sources, random) : sound, response,
                                 scene_frames, random));
  }
  return at_unit_power(std::move(sum));
}

Stereo render_point_noise(const SimulatedDevice& device, const Room& room, Place user, bool chatter,
                          const Sources& sources, Random& random) {
  Stereo sum{rate, Mono(2 * scene_frames)};
  const std::size_t places = chatter ? 4 + random.index(4) : 1;
  for (std::size_t part = 0; part < places; ++part) {
    Place place = device.other_place(chatter ? 1.6 : 0.8, chatter ? 3.5 : 2.5, false, random);
    if (!chatter && random.chance(0.2)) {  // keys under the microphones, or a cup in the user's hand
      place = {random.chance(0.5) ? user.degrees : place.degrees, random.log_uniform(0.2, 0.9)};
    }
    Stereo response = device.response(room, place, random);
    colour(response, random.uniform(0, chatter ? 6 : 12), random);
    // Six people at the least.
    const std::size_t people = part + places < 6 || random.chance(0.2) ? 2 : 1;
    const Mono sound = chatter ? crowd(people, sources, random) : sources.noise(scene_frames, random);
    sum.add(offline::point_noise(sound, response, scene_frames, random));
  }
  return at_unit_power(std::move(sum));
}

Stereo render_microphone_noise(const Sources& sources, Random& random) {
  Stereo sound{rate, Mono(2 * scene_frames)};
  const Mono source = random.chance(0.6) ? wind(scene_frames, random) : sources.noise(scene_frames, random);
  for (const int channel : {0, 1}) {
    const Mono own = offline::excerpt(source, scene_frames, random);
    const auto gain = static_cast<float>(random.chance(0.6) ? 1 : random.log_uniform(0.1, 1.5));
    for (std::size_t i = 0; i < scene_frames; ++i) {
      sound.at(i, channel) = gain * own[i];
    }
  }
  return sound;
}

}  // namespace

TrainingScene::TrainingScene(const Sources& sources, Random& random) : device(sources, random) {
  const bool aimed =
      device.kind() == Kind::back_to_back ||
      (device.kind() != Kind::measured && random.chance(device.kind() == Kind::ordinary ? 0.62 : 0.45));
  const bool hall = aimed ? device.kind() == Kind::ordinary && random.chance(0.09)
                          : device.kind() != Kind::close_talk && random.chance(0.13);
  const bool meeting = aimed && !hall && device.kind() == Kind::ordinary && random.chance(0.27);
  // With an aim, this would teach that whoever speaks after the first pause is not the user leaning aside.
  const bool office = !aimed && !hall && device.kind() == Kind::ordinary && random.chance(0.35);
  const Room room = hall ? Room::random(random.uniform(0.5, aimed ? 1 : 1.4), random) : device.room(random);
  const Occasion usual = office ? Occasion::office : Occasion::everyday;
  const Occasion occasion = hall ? Occasion::hall : (meeting ? Occasion::meeting : usual);
  chatter = room.t60 > 0.12 && random.chance(0.38);
  voices = cast(device, aimed, occasion, random);
  plan_turns(voices, occasion, chatter, random);
  std::erase_if(voices, [](const Voice& voice) { return voice.role != Role::user && voice.turns.empty(); });
  std::vector<Place> seats;
  for (Voice& voice : voices) {
    const bool moves = voice.role == Role::user && !office && random.chance(aimed ? 0.7 : 0.2);
    leaning |= moves && aimed && !meeting && device.kind() == Kind::ordinary && voice.place.metres < 0.8 &&
               device.standing(voice.place) == SimulatedDevice::Standing::inside;
    render(voice, device, room, moves, sources, random);
    if (meeting && voice.role == Role::guest) {
      seats.push_back(voice.place);
    }
  }
  if (aimed) {
    device.choose_aim(seats, random);
  }
  surrounding_noise = render_surrounding_noise(device, sources, random);
  point_noise = render_point_noise(device, room, voices[0].place, chatter, sources, random);
  if (random.chance(0.14)) {
    microphone_noise = render_microphone_noise(sources, random);
  }
}

}  // namespace dualmic::training
