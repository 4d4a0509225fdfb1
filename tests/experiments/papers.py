"""Repeats both papers' experiments: prints the tables of docs/papers.md, and redraws its pictures."""

from itertools import product

from matplotlib.figure import Figure
from scenes import (
    BACK_TO_BACK,
    ROOT,
    TEST_SPEECH,
    TRAINING_SPEECH,
    Figures,
    Scene,
    calibrate,
    dualmic,
    enhance,
    evaluate,
    mean_pesq,
    mixes,
    noise_options,
    print_table,
    report,
    scratch_folder,
    simulate,
)

PICTURES = ROOT / "docs/images"

POSITIONS = ["close-talk", "far-talk"]
# The estimator, and whether it is given the trained prior. In the paper only the eKF has one.
ESTIMATORS = {
    "EVD": ("evd", False),
    "CW": ("cw", False),
    "eKF": ("ekf", True),
    "EVD from the prior": ("evd", True),
    "The prior alone": ("fixed", True),
}
PUBLISHED = {"EVD": "s-", "CW": "x--", "eKF": "o-"}  # with their line styles
SNRS_DB = [20, 15, 10, 5, 0, -5]
# From no reverberation to much, each with its own noise, as in the eKF paper.
SURROUNDINGS = [
    "--t60 0 --noise steady",
    "--t60 0.15 --noise steady --field point",
    "--t60 0.3 --noise babble",
    "--t60 0.5 --noise babble",
]

# The back-to-back paper's table 1.
COMBINATIONS = [
    "frame-level,bin-level,frame-delay,bin-delay",
    "frame-level,bin-level,frame-delay",
    "frame-level,bin-level",
    "bin-level,frame-delay",
    "frame-level",
    "bin-level",
    "frame-delay",
    "bin-delay",
]

Results = dict[tuple[int, str], Figures]  # by SNR and estimator


def score(scenes: list[Scene], *options: str) -> Figures:
    return evaluate(scenes, *options) | {"pesq": mean_pesq(scenes, enhance(scenes, *options))}


def compare_estimators(position: str) -> Results:
    profile = calibrate(position)
    results = {}
    for snr in SNRS_DB:
        scenes = [
            simulate(
                f"scene-{i}", position, i, TEST_SPEECH[i % len(TEST_SPEECH)], "--snr", snr, *room.split()
            )
            for i, room in enumerate(SURROUNDINGS)
        ]
        for label, (estimator, has_prior) in ESTIMATORS.items():
            options = ["--preset", "paper", "--rtf-estimator", estimator, *["--profile", profile] * has_prior]
            results[snr, label] = score(scenes, *options)
        results[snr, "noisy"] = {
            "pesq": mean_pesq(scenes, mixes(scenes)),
            "stoi": results[snr, "eKF"]["stoi_before"],
        }
    return results


def draw_gain_and_distortion(results: dict[str, Results]) -> None:
    measures = {"segmental_snr_gain_db": "Segmental ΔSNR (dB)", "distortion_percent": "Speech distortion (%)"}
    figure = Figure(figsize=(9, 6), layout="constrained")
    for i, (measure, position) in enumerate(product(measures, POSITIONS)):
        axes = figure.add_subplot(2, 2, i + 1, title=position, xlabel="SNR (dB)", ylabel=measures[measure])
        for label, style in PUBLISHED.items():
            axes.plot(
                SNRS_DB, [results[position][snr, label][measure] for snr in SNRS_DB], style, label=label
            )
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(PICTURES / "ekf-paper.png", dpi=100)


def ekf_paper() -> None:
    results = {position: compare_estimators(position) for position in POSITIONS}
    for position, figures in results.items():
        print_table(
            f"eKF paper, table I, {position}: PESQ / STOI",
            ["SNR (dB)", "Noisy", *ESTIMATORS],
            [
                [
                    snr,
                    *(
                        "{pesq:.2f} / {stoi:.3f}".format(**figures[snr, name])
                        for name in ["noisy", *ESTIMATORS]
                    ),
                ]
                for snr in SNRS_DB
            ],
        )
    draw_gain_and_distortion(results)


def design_beams() -> str:
    """As in section 3 of the paper: a chirp from one metre, every 10 degrees, with no room."""
    dualmic("design-beams", "--write-chirp", "chirp.wav")
    chamber = "--t60 0 --distance 1 --noise none --lead-in 0 --rate 16000 --keep-level".split()
    turns = [
        simulate(f"turn-{angle}", "back-to-back", angle, ["chirp.wav"], "--direction", angle, *chamber).mix
        for angle in range(0, 360, 10)
    ]
    picture = PICTURES / "back-to-back-beams.png"
    print("\n" + dualmic("design-beams", "--force", "-o", "beams.profile", "--plot", picture, *turns))
    return "beams.profile"


def back_to_back_scenes(for_tuning: bool) -> list[Scene]:
    noises = ["steady", "babble", "steady --noise-direction 120", "talker"]
    scenes = []
    for i, (snr, noise) in enumerate(product([0, 10], noises)):
        speech = TRAINING_SPEECH * 2 if for_tuning else TEST_SPEECH[i % len(TEST_SPEECH)]
        source = noise_options(noise, speech)
        seed = i + 2000 * for_tuning
        # The paper adds ambient noise to anechoic speech. One source is ambient only in a room.
        t60 = 0 if noise in ("steady", "babble") else 0.3
        scenes.append(
            simulate(f"scene-{seed}", "back-to-back", seed, speech, "--snr", snr, "--t60", t60, *source)
        )
    return scenes


def back_to_back_paper() -> None:
    paper = ["--element", BACK_TO_BACK, "--preset", "paper", "--profile", design_beams()]
    tuning, test = back_to_back_scenes(for_tuning=True), back_to_back_scenes(for_tuning=False)

    def tuned_row(features: str) -> list[str]:
        fit = report("tune", "--force", "-o", "fit.profile", "--features", features, *paper, *mixes(tuning))
        gains = [f"{row['gain']:.2f}" if row["feature"] in features else "" for row in fit["features"]]
        result = evaluate(test, "--element", BACK_TO_BACK, "--profile", "fit.profile")
        return [*gains, f"{fit['errors'][1]['after']:.3f}", f"{result['snr_gain_db']:.1f}"]

    print_table(
        "Back-to-back paper, table 1: fitted gains",
        ["Level / frame", "Level / bin", "Delay / frame", "Delay / bin", "Held-out error", "ΔSNR (dB)"],
        map(tuned_row, COMBINATIONS),
    )

    noisy_pesq = mean_pesq(test, mixes(test))

    def stage_row(name: str, *options: str) -> list[str]:
        result = score(test, *paper, *options)
        gains = f"{result['pesq'] - noisy_pesq:+.2f}", f"{result['stoi'] - result['stoi_before']:+.3f}"
        return [name, f"{result['snr_gain_db']:.1f}", *gains, f"{result['speech_gain_db']:.1f}"]

    print_table(
        "Back-to-back paper, table 2: with the published gains",
        ["Stage", "ΔSNR (dB)", "PESQ", "STOI", "Speech level (dB)"],
        [stage_row("Beam", "--spatial-filter", "false"), stage_row("Beam and spatial filter")],
    )


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    with scratch_folder():
        ekf_paper()
        back_to_back_paper()
