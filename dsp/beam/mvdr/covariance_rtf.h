// The estimators that the eKF paper compares with. Each takes something from the input covariance so that
// what is left has rank one, and reads the RTF from that.
#pragma once

#include "core/covariance.h"
#include "settings/mvdr_tuning.h"

namespace dualmic::mvdr {

// For evd, cw and cs. The RTF moves to the new estimate by the share `gate`.
void estimate_rtf_from_covariances(RtfEstimatorKind kind, int bins, const CovarianceBins& input,
                                   const CovarianceBins& noise, const Bins& gate, ComplexBins& rtf);

}  // namespace dualmic::mvdr
