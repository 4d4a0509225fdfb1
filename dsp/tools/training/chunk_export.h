// A chunk as plain arrays, for a gradient that is taken elsewhere. gpu/chunks.py reads this layout.
#pragma once

#include "tools/training/training_stream.h"

namespace dualmic::training {

// The default framing's, padded. Of longer frames every other bin is taken.
inline constexpr int exported_bins = 272;

struct ExportedFrame {
  neural::BlockInput presence_features;
  neural::Matrix<neural::band_count, neural::side_channels> gain_features;
  neural::Matrix<6, exported_bins> spectra;  // the two parts of input, cancelled and wanted
  neural::Matrix<1, exported_bins> voices_amplitude;
  neural::BandRows<3> band_amplitudes;  // the roots of Loss::band_powers()
};

struct ExportedChunk {
  std::array<ExportedFrame, chunk_frames> frames;
  neural::Matrix<neural::band_count, exported_bins> bands_to_bins;
  neural::Matrix<1, exported_bins> emphasis, audible;
  neural::BandRows<1> band_emphasis;
  neural::Matrix<1, max_lanes> log_pace;  // in the first place
};

void export_chunk(const Chunk& chunk, ExportedChunk& exported);

}  // namespace dualmic::training
