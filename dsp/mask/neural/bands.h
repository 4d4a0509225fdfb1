#pragma once

#include <vector>

#include "core/bins.h"
#include "core/shared_table.h"
#include "mask/neural/matrix.h"

namespace dualmic::neural {

// 40 bands of 31.25 Hz, which resolve the harmonics of a voice, then 24 that widen up to 8 kHz.
inline constexpr int band_count = 64;
inline constexpr double narrow_band_hz = 31.25;

double band_centre_hz(int band);

template <int Count>
using BandRows = Matrix<Count, band_count>;

// Several quantities for each speech bin.
template <int Count>
class BinRows {
public:
  explicit BinRows(int bins) : step_(padded(bins)), values_(Count * step_) {}

  float* operator[](std::ptrdiff_t row) { return values_.data() + row * step_; }
  const float* operator[](std::ptrdiff_t row) const { return values_.data() + row * step_; }
  View<float> view() { return {values_.data(), step_}; }
  View<const float> view() const { return {values_.data(), step_}; }

private:
  int step_;
  Bins values_;
};

// A linear map between bins and bands. Each output depends on a few neighbouring inputs, so only a strip
// along the diagonal is stored.
class BandedMatrix {
public:
  // The mean over each band's bins.
  static BandedMatrix bins_to_bands(const Framing& framing);
  // Linear interpolation between the bands' centres.
  static BandedMatrix bands_to_bins(const Framing& framing);
  BandedMatrix transposed() const;

  // Maps each of Rows rows. Those of the output are padded.
  template <int Rows>
  void apply(View<const float> input, View<float> output) const {
    dispatch([this, input, output](auto lanes) {
      float* target = output.start;
      for (const Strip& strip : strips_) {
        multiply<decltype(lanes)::value, Rows, max_lanes, Store::replace, float>(
            {input.start + strip.first_input, input.row_step}, {weights_.data() + strip.offset, max_lanes},
            strip.inputs, {target, output.row_step});
        target += max_lanes;
      }
    });
  }

private:
  struct Entry {
    int input, output;
    float weight;
  };
  // The weights for one vector of outputs.
  struct Strip {
    int first_input, inputs;
    std::size_t offset;
  };

  BandedMatrix(int inputs, int outputs, std::vector<Entry> entries);

  int inputs_, outputs_;
  std::vector<Entry> entries_;
  std::vector<Strip> strips_;
  std::vector<float, VectorAligned<float>> weights_;
};

// For shared_table().
struct BandMaps {
  explicit BandMaps(const Framing& framing)
      : to_bands(BandedMatrix::bins_to_bands(framing)), to_bins(BandedMatrix::bands_to_bins(framing)) {}

  BandedMatrix to_bands, to_bins;
};

}  // namespace dualmic::neural
