#include "mask/neural/bands.h"

namespace dualmic::neural {
namespace {

constexpr int narrow_bands = 40;

double lower_edge_hz(int band) {
  constexpr double knee_hz = (narrow_bands + 0.5) * narrow_band_hz;
  const double above_knee = static_cast<double>(band - narrow_bands) / (band_count - narrow_bands);
  return band < narrow_bands ? (band + 0.5) * narrow_band_hz
                             : knee_hz * std::pow(top_speech_hz / knee_hz, above_knee);
}

}  // namespace

double band_centre_hz(int band) { return (lower_edge_hz(band) + lower_edge_hz(band + 1)) / 2; }

BandedMatrix BandedMatrix::bins_to_bands(const Framing& framing) {
  const int bins = framing.speech_bins();
  std::vector<Entry> entries;
  for (int band = 0; band < band_count; ++band) {
    auto first = static_cast<int>(std::ceil(lower_edge_hz(band) / framing.bin_hz()));
    auto end = static_cast<int>(std::ceil(lower_edge_hz(band + 1) / framing.bin_hz()));
    if (first == end) {  // narrower than a bin
      first = static_cast<int>(std::lround(band_centre_hz(band) / framing.bin_hz()));
      end = first + 1;
    }
    for (int k = first; k < std::min(end, bins); ++k) {
      entries.push_back({k, band, 1 / static_cast<float>(end - first)});
    }
  }
  return {bins, band_count, std::move(entries)};
}

BandedMatrix BandedMatrix::bands_to_bins(const Framing& framing) {
  const int bins = framing.speech_bins();
  std::vector<Entry> entries;
  // The padding is filled too, since at higher rates it holds real bins.
  for (int k = 0, below = 0; k < padded(bins); ++k) {
    const double hz = k * framing.bin_hz();
    while (below < band_count - 2 && band_centre_hz(below + 1) <= hz) {
      ++below;
    }
    const float share = ramp(static_cast<float>(hz), static_cast<float>(band_centre_hz(below)),
                             static_cast<float>(band_centre_hz(below + 1)));
    entries.push_back({below, k, 1 - share});
    entries.push_back({below + 1, k, share});
  }
  return {band_count, padded(bins), std::move(entries)};
}

BandedMatrix BandedMatrix::transposed() const {
  std::vector<Entry> entries = entries_;
  for (Entry& entry : entries) {
    std::swap(entry.input, entry.output);
  }
  return {outputs_, inputs_, std::move(entries)};
}

BandedMatrix::BandedMatrix(int inputs, int outputs, std::vector<Entry> entries)
    : inputs_(inputs), outputs_(outputs), entries_(std::move(entries)) {
  for (int vector = 0; vector < padded(outputs) / max_lanes; ++vector) {
    int first = inputs;
    int end = 0;
    for (const Entry& entry : entries_) {
      if (entry.output / max_lanes == vector) {
        first = std::min(first, entry.input);
        end = std::max(end, entry.input + 1);
      }
    }
    first = std::min(first, end);
    const std::size_t offset = weights_.size();
    strips_.push_back({first, end - first, offset});
    weights_.resize(offset + static_cast<std::size_t>(end - first) * max_lanes);
    for (const Entry& entry : entries_) {
      if (entry.output / max_lanes == vector) {
        weights_[offset + (entry.input - first) * max_lanes + entry.output % max_lanes] = entry.weight;
      }
    }
  }
}

}  // namespace dualmic::neural
