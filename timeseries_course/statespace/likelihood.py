"""The exact likelihood of a structural model, without a filter. docs/likelihood.md derives it."""

from functools import cached_property

import numpy as np

from timeseries_course.statespace.structure import Structure

BATCH = 250_000  # numbers in one working array: memory stays low, and the processor's cache helps


class Likelihood:
    """Of `y`, which may have NaN. `regressors` has a column for each entry of `coefficient_sd`.

    The unknowns are the padding, the gaps and the coefficients. Each has a column, and the data's
    column comes last.
    """

    def __init__(
        self,
        y: np.ndarray,
        structure: Structure,
        regressors: np.ndarray,
        coefficient_sd: np.ndarray,
    ) -> None:
        filters = structure.filters()
        difference = filters[0]
        n, order = len(y), len(difference) - 1
        # A multiple of the period's power of two keeps every frequency off a filter's zeros.
        multiple = max(2, int(np.gcd(structure.period or 1, 2**10)))
        self.length = int(np.ceil(n / multiple)) * multiple
        self.frequencies = 2 * np.pi * (np.arange(self.length // 2) + 0.5) / self.length
        self.responses = np.array([self._fourier(weights) for weights in filters])
        self.spectra = np.abs(self.responses.T) ** 2  # (frequency, scale), for scales of one

        missing = np.isnan(y)
        filled = np.interp(np.arange(n), np.flatnonzero(~missing), y[~missing])
        known = [np.convolve(column, difference, "valid") for column in [*regressors.T, filled]]
        self.shapes = np.array([self._fourier(shape) for shape in [np.ones(1), difference, *known]])
        # Every column is one of those shapes, shifted.
        padding = [(0, shift) for shift in range(n - self.length, order)]
        gaps = [(1, shift) for shift in np.flatnonzero(missing)]
        others = [(shape, order) for shape in range(2, len(self.shapes))]
        self._shape, self._shift = np.array(padding + gaps + others).T
        # Zero is a flat prior. The 1 adds only a constant, and lets a flat series be factored.
        self.prior_precision = np.r_[np.zeros(len(padding + gaps)), coefficient_sd**-2.0, 1]

        self.pairs, self.place = self._distinct_pairs()
        self.products = np.empty((len(self.pairs), len(self.frequencies)))
        for row, (a, b, distance) in zip(self.products, self.pairs):
            product = self.shapes[a] * self.shapes[b].conj()
            if distance:
                product *= np.exp(-1j * self.frequencies * distance)
            row[:] = product.real * 2 / self.length

    def log_density(self, sigmas: np.ndarray) -> np.ndarray:
        """For each row of `sigmas`, up to a constant. The same sum as in the Stan program."""
        return np.concatenate([self._log_density(sigmas[rows]) for rows in self._batches(sigmas)])

    def draw_unknowns(self, sigmas: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A row of the unknowns for each row of `sigmas`. Given the scales, they are normal."""
        draws = []
        for rows in self._batches(sigmas):
            factor = self._factor(sigmas[rows] ** 2 @ self.spectra.T)
            unknowns = rng.normal(factor[:, -1, :-1])
            for i in reversed(range(unknowns.shape[1])):  # back substitution, for all rows at once
                unknowns[:, i] /= factor[:, i, i]
                unknowns[:, :i] -= unknowns[:, i, None] * factor[:, i, :i]
            draws.append(unknowns)
        return np.concatenate(draws)

    def draw_noises(
        self, sigmas: np.ndarray, unknowns: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Every noise at every time, given the data, as (row of `sigmas`, scale, time)."""
        scales = sigmas[:, :, None]
        noises = rng.standard_normal((*sigmas.shape, self.length)).view(complex)
        noises *= scales * np.sqrt(self.length / 2)
        # At each frequency, the noises share what they fail to explain, by their variances.
        differenced = self._columns[-1] - unknowns @ self._columns[:-1]
        unexplained = differenced - np.sum(noises * self.responses, axis=1)
        unexplained /= sigmas**2 @ self.spectra.T
        noises += scales**2 * self.responses.conj() * unexplained[:, None]
        half_step = 2 * np.exp(1j * np.pi * np.arange(self.length) / self.length)
        return (np.fft.ifft(noises, self.length) * half_step).real

    @cached_property
    def _columns(self) -> np.ndarray:
        return self.shapes[self._shape] * np.exp(-1j * np.outer(self._shift, self.frequencies))

    def _fourier(self, values: np.ndarray) -> np.ndarray:
        return np.fft.rfft(values, 2 * self.length)[1::2]

    def _distinct_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each distinct (shape, shape, distance), and which of them each pair of columns is."""
        later, earlier = np.tril_indices(len(self._shape))
        distances = self._shift[later] - self._shift[earlier]
        pairs = np.column_stack([self._shape[later], self._shape[earlier], distances])
        distinct, which = np.unique(pairs, axis=0, return_inverse=True)
        place = np.zeros((len(self._shape), len(self._shape)), int)
        place[later, earlier] = place[earlier, later] = which.ravel()
        return distinct, place

    def _batches(self, sigmas: np.ndarray) -> list[slice]:
        return batches(len(sigmas), self.place.size + len(self.frequencies))

    def _factor(self, variances: np.ndarray) -> np.ndarray:
        gram = ((1 / variances) @ self.products.T).take(self.place, axis=1)
        diagonal = np.arange(len(self.place))
        gram[:, diagonal, diagonal] += self.prior_precision
        return np.linalg.cholesky(gram)

    def _log_density(self, sigmas: np.ndarray) -> np.ndarray:
        variances = sigmas**2 @ self.spectra.T
        try:
            pivots = self._factor(variances).diagonal(axis1=1, axis2=2)
        except np.linalg.LinAlgError:
            # Absurd scales can lose the matrix to rounding. Rule out those rows alone.
            if len(sigmas) == 1:
                return np.array([-np.inf])
            return np.concatenate([self._log_density(half) for half in np.array_split(sigmas, 2)])
        log_determinants = np.log(variances).sum(axis=1) + np.log(pivots[:, :-1]).sum(axis=1)
        return -log_determinants - pivots[:, -1] ** 2 / 2


def batches(rows: int, numbers_in_a_row: int) -> list[slice]:
    size = max(1, BATCH // numbers_in_a_row)
    return [slice(start, start + size) for start in range(0, rows, size)]
