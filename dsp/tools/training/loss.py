"""How far the output is from the target. Powers are [scene, frame, band]; the talker's is about one a bin."""

import torch
from front_end import BINS, RATE
from torch import Tensor, nn

GAIN_FLOOR = 10 ** (-35 / 20)  # the default max-attenuation
FAINT = 3e-8
HZ = torch.linspace(0, RATE / 2, BINS)
BLOCK = 8  # frames; intelligibility is judged over three blocks, 384 ms


def band_matrix(edges: Tensor, scale: Tensor) -> Tensor:
    """[bin, band], for the bands that hold a bin."""
    bands = ((scale[:, None] >= edges[:-1]) & (scale[:, None] < edges[1:])).float()
    return bands[:, bands.sum(0) > 0]


def power_of(base: Tensor, exponent: float) -> Tensor:
    return (exponent * base.log()).exp()


def segment_sums(x: Tensor) -> Tensor:
    blocks = x.unflatten(1, (-1, BLOCK)).sum(2)
    return blocks[:, :-2] + blocks[:, 1:-1] + blocks[:, 2:]


class Loss(nn.Module):
    def __init__(self, shares: Tensor, members: Tensor) -> None:
        super().__init__()
        widths = members.sum(1)
        self.blending = shares @ members.T / widths  # a band's mean gain, once gains are interpolated
        self.bin_share = widths / widths.sum()
        emphasis = members @ (HZ + 1000) ** -0.9
        self.emphasis = emphasis / emphasis.mean()
        self.third_octaves = members @ band_matrix(150 * 2 ** ((torch.arange(16) - 0.5) / 3), HZ)
        bark = 13 * torch.atan(0.00076 * HZ) + 3.5 * torch.atan((HZ / 7500) ** 2)
        barks = band_matrix(torch.linspace(0.5, 21.5, 45), bark)
        self.barks = members @ barks
        centres = HZ @ barks / barks.sum(0)
        self.hearing_threshold = 1e-6 * (1 + (400 / centres) ** 4)
        self.importance = (centres / 1000) ** -0.2

    def disturbance(self, power: Tensor, target: Tensor) -> Tensor:
        """Audible differences in loudness, with added sound counting for more: after the model of P.862."""
        heard, wanted = power @ self.barks, target @ self.barks
        loud, right = (4.7 * power_of(x + self.hearing_threshold, 0.23) for x in (heard, wanted))
        audible = ((loud - right).abs() - 0.25 * torch.minimum(loud, right)).relu() * self.importance
        excess = (heard + 2e-5) / (wanted + 2e-5)
        added = power_of(excess, 1.2).clamp(max=12) * (excess - 1.5).clamp(0, 1)
        level = 21 * power_of(wanted.sum(2) / 12 + 0.01, -0.04)
        any_kind = level * (audible.square().mean(2) + FAINT).sqrt()
        additions = level * (audible * added).mean(2)

        def over_time(frames: Tensor) -> Tensor:
            limited = 60 * torch.tanh(frames / 60)
            syllables = (limited.unflatten(1, (-1, 16)) ** 4).mean(2) + FAINT
            return syllables.sqrt().mean(1).sqrt()

        return (0.12 * over_time(any_kind) + 0.0309 * over_time(additions)).mean()

    def envelopes(self, power: Tensor, target: Tensor) -> Tensor:
        """One less the correlation of band envelopes in segments with speech, as in STOI; for each scene."""
        speech = (target @ self.bin_share > 1e-3).float()[..., None]
        heard, wanted = ((x @ self.third_octaves + FAINT).sqrt() * speech for x in (power, target))
        count = segment_sums(speech)

        def covariance(a: Tensor, b: Tensor) -> Tensor:
            return segment_sums(a * b) - segment_sums(a) * segment_sums(b) / count.clamp(min=1)

        spread = (covariance(heard, heard).relu() + FAINT) * (covariance(wanted, wanted).relu() + FAINT)
        weight = count * (count > 1.5 * BLOCK) / (3 * BLOCK)
        return ((1 - covariance(heard, wanted) * spread.rsqrt()) * weight).mean((1, 2))

    def forward(self, outputs: Tensor, products: Tensor) -> Tensor:
        """The weighted terms. The products are named as in front_end.cpp."""
        yy, yc, cc, yx, cx, xx, vv = products.unbind(2)
        talker, share, voice = (outputs @ self.blending).unbind(2)
        gain = talker + GAIN_FLOOR * (1 - talker) ** 8
        beam = (yy - share * (2 * yc - share * cc)).relu() + FAINT
        agreement = yx - share * cx
        power, target = gain.square() * beam + FAINT, xx + FAINT

        # Magnitudes to the power 0.3; the complex error is the magnitudes' plus a term for the phase.
        magnitude, wanted = power_of(power, 0.15), power_of(target, 0.15)
        error = magnitude - wanted
        phase = magnitude.detach() * wanted * (1 - agreement * (beam * target).rsqrt())
        spectral = 100 * error.square() + 40 * error.clamp(max=0).square() + 60 * phase
        missed = (power - 2 * gain * agreement + 1.003 * target).relu().mean(1) @ self.bin_share
        # The logarithm above would rather give up on a hard scene than risk its noise; this forbids that.
        wanted_level = target.mean(1) @ self.bin_share
        lost = (0.88 * wanted_level - (gain * agreement).mean(1) @ self.bin_share).relu() / (
            wanted_level + 0.02
        )
        garbled = self.envelopes(power, target)
        worse_than_input = (garbled - self.envelopes(yy + FAINT, target)).relu()
        any_voice = power_of(voice.square() * yy + FAINT, 0.15) - power_of(vv + FAINT, 0.15)
        return torch.stack(
            [
                0.5 * (spectral * self.emphasis).mean(),
                0.6 * torch.log10(missed + 0.002).mean() + 7 * lost.square().mean(),
                1.2 * self.disturbance(power, target),
                (8 * garbled + 25 * worse_than_input).mean(),
                12 * (any_voice.square() + any_voice.clamp(max=0).square()).mean(),
            ]
        )
