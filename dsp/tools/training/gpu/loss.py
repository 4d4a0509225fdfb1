"""loss.cpp, which gives the reasons, with the gradient left to PyTorch. Each row is a chunk."""

import torch
from torch import Tensor

FAINT = 1e-8
GAIN_FLOOR = 0.006
MAGNITUDE_WEIGHT, SHORTFALL_WEIGHT, PHASE_WEIGHT = 100, 25, 40
ENERGY_WEIGHT, NEGLIGIBLE_ERROR = 1.2, 0.002
MASK_WEIGHT, MASK_SHORTFALL_RATIO, CLEAR_CHOICE_RATIO = 7, 1.6, 3.5
SYLLABLE_FRAMES, NEGLIGIBLE_VOICE = 16, 0.006
LOST_WEIGHT, CLEAR_VOICE_WEIGHT, ENOUGH_KEPT = 2, 22, 0.9
MUTED_WEIGHT, BARELY_KEPT = 25, 0.55
LEAST_CLARITY, FULL_CLARITY = 0.25, 0.7


def compressed(power: Tensor) -> Tensor:
    return (power + FAINT) ** 0.15


def floored(gain: Tensor) -> Tensor:
    return GAIN_FLOOR + (1 - GAIN_FLOOR) * gain


def clarity(share: Tensor) -> Tensor:
    return ((share - LEAST_CLARITY) / (FULL_CLARITY - LEAST_CLARITY)).clamp(0, 1)


def of_masks(chunks: dict[str, Tensor], masks: Tensor) -> Tensor:
    voices, chosen, heard = (chunks["band_amplitudes"].float() ** 2).unbind(2)
    emphasis = chunks["band_emphasis"].float() + 0.5 / heard.shape[-1]

    def term(mask: Tensor, wanted: Tensor, choice_ratio: float) -> Tensor:
        error = compressed(floored(mask) ** 2 * heard) - compressed(wanted)
        shortfall_ratio = MASK_SHORTFALL_RATIO + choice_ratio * clarity(wanted / (heard + FAINT))
        return (emphasis * torch.where(error < 0, shortfall_ratio, 1) * error**2).sum(2).mean(1)

    return MASK_WEIGHT * (term(masks[..., 0], voices, 0) + term(masks[..., 1], chosen, CLEAR_CHOICE_RATIO))


def of_gains(chunks: dict[str, Tensor], gains: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The terms `spectral`, `energy` and `lost`."""
    emphasis, audible, to_bins = (chunks[name].float() for name in ("emphasis", "audible", "bands_to_bins"))
    gain, share = floored(gains[..., 0] @ to_bins), gains[..., 1] @ to_bins
    y_re, y_im, c_re, c_im, x_re, x_im = chunks["spectra"].float().unbind(2)
    z_re, z_im = y_re - share * c_re, y_im - share * c_im
    zz, xx, zx = z_re**2 + z_im**2 + FAINT, x_re**2 + x_im**2, z_re * x_re + z_im * x_im

    magnitude, target = compressed(gain**2 * zz), compressed(xx)
    error = magnitude - target
    spectral = (
        MAGNITUDE_WEIGHT * error**2
        + SHORTFALL_WEIGHT * error.clamp(max=0) ** 2
        + PHASE_WEIGHT * magnitude * target * (1 - zx * torch.rsqrt(zz) * torch.rsqrt(xx + FAINT))
    )
    error_energy = (emphasis * ((gain * z_re - x_re) ** 2 + (gain * z_im - x_im) ** 2)).sum(2).mean(1)

    def by_syllable(power: Tensor) -> Tensor:
        return (audible * power).sum(2).unflatten(1, (-1, SYLLABLE_FRAMES)).mean(2)

    wanted, heard, kept = by_syllable(xx), by_syllable(y_re**2 + y_im**2), by_syllable(gain * zx)
    voices = by_syllable(chunks["voices_amplitude"][:, :, 0].float() ** 2)
    lost, muted = (
        torch.relu(enough * wanted - kept) / (wanted + NEGLIGIBLE_VOICE)
        for enough in (ENOUGH_KEPT, BARELY_KEPT)
    )
    weight = LOST_WEIGHT + CLEAR_VOICE_WEIGHT * clarity((wanted * voices).sqrt() / (heard + NEGLIGIBLE_VOICE))
    return (
        (emphasis * spectral).sum(2).mean(1),
        ENERGY_WEIGHT * torch.log10(error_energy + NEGLIGIBLE_ERROR),
        (weight * lost**2 + MUTED_WEIGHT * muted**2).mean(1),
    )
