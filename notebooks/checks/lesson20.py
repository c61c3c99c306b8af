"""Checks for lesson 20, cycles and spectra."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter, periodogram, welch

from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    OneWord,
    Value,
    as_shape,
)
from timeseries_course.exercises.stan_program import StanProgram

READINGS, RATE = 1024, 100  # the rate is readings a second
SHAFT, FAULT = 13.73, 18.12  # in hertz
ALLOWED = 0.2  # hertz: two Fourier frequencies, which is how far a Hann taper spreads a wave
FREQUENCIES = np.array([0, 0.1, 0.27, 0.5])


def _short_cycle() -> dict[str, Any]:
    noise = np.random.default_rng(2).normal(size=(2, 42))
    changes = np.diff(lfilter([1], [1, -1.2, 0.8], noise[0]) + noise[1].cumsum())
    power = np.abs(np.fft.rfft(changes)[1:]) ** 2 / len(changes)
    return {
        "m": len(power),
        "omega": 2 * np.pi * np.fft.rfftfreq(len(changes))[1:],
        "power": power,
        "typical_step": changes.std(),
        "longest": 12,
    }


def _response(phi: Any, frequencies: np.ndarray) -> np.ndarray:
    return np.polyval(np.r_[1, -np.array(phi)][::-1], np.exp(-2j * np.pi * frequencies))


def _pump() -> pd.Series:
    seconds = np.arange(READINGS) / RATE
    rumble = lfilter([1], [1, -0.95], np.random.default_rng(20).normal(size=READINGS + 100))[100:]
    shaft = 200 * np.sin(2 * np.pi * SHAFT * seconds + 1)
    fault = 0.6 * np.sin(2 * np.pi * FAULT * seconds)
    return pd.Series(rumble + shaft + fault, pd.Index(seconds, name="seconds"), name="movement")


def _tallest(spectrum: tuple[np.ndarray, np.ndarray], gap: float = 1.5) -> float:
    """The highest peak that is at least `gap` from the shaft's."""
    frequencies, power = spectrum
    away = np.abs(frequencies - SHAFT) >= gap
    return frequencies[away][power[away].argmax()]


def _after_regression(pump: pd.Series) -> float:
    """Find the shaft's wave by least squares, take it out, and difference away the rumble."""

    def left_by(frequency: float) -> np.ndarray:
        angle = 2 * np.pi * frequency * pump.index.to_numpy()
        waves = np.c_[np.sin(angle), np.cos(angle)]
        return pump.to_numpy() - waves @ np.linalg.lstsq(waves, pump)[0]

    left = min(map(left_by, np.arange(13.6, 13.9, 0.001)), key=np.var)
    return _tallest(periodogram(np.diff(left), RATE))


def _judge_fault(answer: Any) -> str:
    given = float(as_shape(answer, (), "one frequency, in hertz"))
    if abs(given - FAULT) <= ALLOWED:
        return (
            f"The fault is at {FAULT} Hz, and its wave is over 300 times smaller than the shaft's."
        )
    if abs(given * RATE - FAULT) <= ALLOWED:
        raise Mistake(
            "That would be right in cycles a reading. How many readings are there in a second?"
        )
    if not 0 <= given <= RATE / 2:
        raise Mistake(f"These readings can show only frequencies from 0 to {RATE // 2} Hz.")
    if abs(given - SHAFT) <= ALLOWED:
        raise Mistake("That is the shaft itself. Look for a second wave.")
    if abs(given - SHAFT) <= 2.5:
        raise Mistake(
            "There is no second wave there. You may be seeing the shaft's power, leaking sideways."
        )
    if given < 4:
        raise Mistake("That is the rumble: high, but broad. A wave stands above its neighbours.")
    raise Mistake(
        "There is only noise there. A real wave stands tens of times above its neighbours."
    )


EXERCISES: dict[str, Exercise] = {
    "power_at": Function(
        cases=[
            (np.array([3.0, 1, -1, 1]), 0.25),
            (5 + np.random.default_rng(1).normal(size=30), 0.13),
            (np.random.default_rng(2).exponential(size=17), 0.41),
        ],
        random_case=lambda chance: (chance.series(4), chance.number(0.01, 0.5)),
        mistakes={
            "Subtract the mean first.": lambda y, f: (
                abs(y @ np.exp(2j * np.pi * f * np.arange(len(y)))) ** 2 / len(y)
            ),
            "The angle is 2 pi times the frequency times t.": lambda y, f: (
                abs((y - y.mean()) @ np.exp(1j * f * np.arange(len(y)))) ** 2 / len(y)
            ),
            "Divide by n.": lambda y, f: (
                abs((y - y.mean()) @ np.exp(2j * np.pi * f * np.arange(len(y)))) ** 2
            ),
        },
        also_right=[
            lambda y, f: (
                abs((y - y.mean()) @ np.exp(2j * np.pi * f * np.arange(1, len(y) + 1))) ** 2
                / len(y)
            )
        ],
        hints=[
            "The angles are 2 * np.pi * frequency * np.arange(len(y)).",
            "Sum first, and square afterwards.",
        ],
        takeaway="With both a cosine and a sine, it does not matter where the wave starts.",
    ),
    "false_period": Value(
        tolerance=0.01,
        mistakes={
            "Seven days is too short for these readings to show. Seven readings is how many days?": 7,
            "That is the frequency, in cycles a reading. Give the period in days.": 1 / 7,
            "That is the true week, counted in readings. What slower wave fits them too?": 7 / 6,
        },
        hints=["The week goes through 6/7 of a cycle between readings. How far is that from 1?"],
        takeaway="The weekly pattern comes back as a six-week cycle that does not exist.",
    ),
    "ar_spectrum": Function(
        cases=[
            (np.array([0.5]), 2.0, FREQUENCIES),
            (np.array([1.3, -0.7]), 0.6, FREQUENCIES),
            (np.array([-0.4, 0.1, 0.3]), 3.0, FREQUENCIES[1:]),
        ],
        random_case=lambda chance: (
            (chance.rng.uniform(-0.9, 0.9, p := chance.whole(1, 5)) / p).round(2),
            chance.number(0.2, 4),
            chance.rng.uniform(0, 0.5, 2 + chance.size).round(2),
        ),
        mistakes={
            "The filter turns y into white noise, so divide by its effect.": (
                lambda phi, sigma, f: sigma**2 * abs(_response(phi, f)) ** 2
            ),
            "Power is a variance, so square the size of the sum.": (
                lambda phi, sigma, f: sigma**2 / abs(_response(phi, f))
            ),
            "White noise has the spectrum sigma squared.": (
                lambda phi, sigma, f: sigma / abs(_response(phi, f)) ** 2
            ),
            "The filter's weights are 1, and then minus each phi.": (
                lambda phi, sigma, f: sigma**2 / abs(_response(-phi, f)) ** 2
            ),
            "The first coefficient belongs to lag 1, and Python counts from 0.": (
                lambda phi, sigma, f: (
                    sigma**2 / abs(1 - np.polyval(phi[::-1], np.exp(-2j * np.pi * f))) ** 2
                )
            ),
        },
        # The mirror image of a complex number has the same size.
        harmless=[
            "total = total - coefficient * np.exp(2j * np.pi * frequencies * lag)",
            "total = total - coefficient / np.exp(-2j * np.pi * frequencies * lag)",
            "frequencies = np.abs(frequencies)",
        ],
        hints=[
            "Python writes i as 1j, and np.abs gives a complex number's size.",
            "Start from 1, and for each lag take away phi * np.exp(-2j * np.pi * f * lag).",
        ],
        takeaway="The spectrum peaks where the filter nearly vanishes.",
    ),
    "whittle_program": StanProgram(
        cases=[_short_cycle()],
        sampling={"chains": 2, "warmup": 200, "draws": 500, "max_depth": 5},
        compared=["period", "rho", "sigma_cycle", "sigma_level"],
        mistakes={
            "Stan's exponential takes a rate, which is one over the mean.": {
                "exponential(1 / spectrum)": "exponential(spectrum)"
            },
            "The data are changes, so multiply the cycle's spectrum by 2 - 2 cos(omega).": {
                "(2 - 2 * cos(omega[k])) * cycle": "cycle"
            },
            "A spectrum is a variance, so square each scale.": {
                "square(sigma_level)": "sigma_level",
                "square(sigma_cycle)": "sigma_cycle",
            },
        },
        also_right=[
            {
                "power[k] ~ exponential(1 / spectrum);": (
                    "target += -log(spectrum) - power[k] / spectrum;"
                ),
                "(2 - 2 * cos(omega[k]))": "square(2 * sin(omega[k] / 2))",
            }
        ],
        hints=[
            "Find lambda once. Then loop over k in 1:m, with one local variable for each line.",
            "The first of the two terms is g(omega[k] - lambda, rho).",
            "The loop's last line is power[k] ~ exponential(1 / spectrum);",
        ],
        takeaway="There is no filter here: no term of the sum needs the one before it.",
    ),
    "fixed_or_free": OneWord(
        mistakes={
            "Nothing outside holds a boom to a date, so a late one delays all the rest.": "booms",
            "Predators and prey set their own pace, and one bad winter shifts it for good.": "lynx",
        },
        hints=["Which is kept in step by a clock that no disturbance can reset?"],
        takeaway="The moon is such a clock, though its period is no whole number of hours.",
    ),
    "fault_frequency": Case(
        data=_pump,
        outcome=_judge_fault,
        mistakes={
            "the shaft itself": lambda pump: _tallest(periodogram(pump, RATE), gap=0),
            "leaking": lambda pump: _tallest(periodogram(pump, RATE)),
            "the rumble": lambda pump: _tallest(periodogram(pump, RATE, "hann")),
            "cycles a reading": lambda pump: _after_regression(pump) / RATE,
            "only noise there": lambda _: 2 * SHAFT,
        },
        also_right=[
            _after_regression,
            lambda pump: _tallest(welch(np.diff(pump), RATE, nperseg=512, detrend=False), gap=2.5),
        ],
        hints=[
            "Plot the periodogram on a log scale. Is it as rough as noise should be?",
            "A taper stops the shaft's power from leaking, and so does regressing its wave out.",
            "Compare each height with those near it, and not with the tallest.",
        ],
        takeaway="Taper first, then judge a peak against its own neighbourhood.",
    ),
}
