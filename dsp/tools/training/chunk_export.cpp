#include "tools/training/chunk_export.h"

namespace dualmic::training {

void export_chunk(const Chunk& chunk, ExportedChunk& exported) {
  using neural::band_count;
  const int bins = chunk.framing.speech_bins();
  const int stride = (bins + exported_bins - 1) / exported_bins;
  const auto fill = [bins, stride](float* target, const auto& value_at) {
    for (int i = 0; i < exported_bins; ++i) {
      target[i] = i * stride < bins ? value_at(i * stride) : 0;
    }
  };

  for (int t = 0; t < chunk_frames; ++t) {
    ExportedFrame& frame = exported.frames.at(t);
    const FrameTruth& truth = chunk.truth[t];
    frame.presence_features = chunk.presence[t + 1].first_input;
    for (int b = 0; b < band_count; ++b) {
      std::copy_n(&chunk.gain[t + 1].first_input[b][neural::channels], neural::side_channels,
                  frame.gain_features[b]);
    }
    for (int row = 0; const Spectrum* spectrum : {&truth.input, &truth.cancelled, &truth.wanted}) {
      fill(frame.spectra[row++], [spectrum](int k) { return (*spectrum)[k].re; });
      fill(frame.spectra[row++], [spectrum](int k) { return (*spectrum)[k].im; });
    }
    fill(frame.voices_amplitude.values, [&](int k) { return std::sqrt(norm(truth.voices[k])); });
    std::ranges::transform(chunk.loss->band_powers(truth).values, frame.band_amplitudes.values,
                           [](float power) { return std::sqrt(power); });
  }

  const auto maps = shared_table<neural::BandMaps>(chunk.framing);
  Bins spread(bins);
  for (int b = 0; b < band_count; ++b) {
    neural::BandRows<1> one_band{};
    one_band[0][b] = 1;
    maps->to_bins.apply<1>({one_band.values, 0}, {spread.data(), 0});
    fill(exported.bands_to_bins[b], [&](int k) { return spread[k]; });
  }
  const auto share = static_cast<float>(stride);
  fill(exported.emphasis.values, [&](int k) { return share * chunk.loss->emphasis()[k]; });
  fill(exported.audible.values, [&](int k) { return share * chunk.loss->audible()[k]; });
  exported.band_emphasis = chunk.loss->band_emphasis();
  exported.log_pace = {{chunk.log_pace}};
}

}  // namespace dualmic::training
