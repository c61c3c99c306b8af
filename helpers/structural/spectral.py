"""The exact likelihood of a structural model, without a filter. docs/likelihood.md derives it."""

from dataclasses import dataclass

import numpy as np

from helpers.structural.structure import Structure


@dataclass(frozen=True)
class Spectral:
    """All that depends on the data alone. stan/structural.stan takes these, under these names."""

    spectra: np.ndarray  # (frequency, scale): the variance that each unit of noise puts there
    products: np.ndarray  # (product, frequency): of pairs of transformed columns
    place: np.ndarray  # (column, column): the row of `products` that belongs to each pair
    prior_precision: np.ndarray  # of each column's coefficient; zero means flat

    def log_likelihood(self, sigmas: np.ndarray) -> np.ndarray:
        """For each row of `sigmas`, up to a constant. The same sum as in the Stan program."""
        megabytes = 8e-6 * len(sigmas) * (self.place.size + len(self.spectra))
        if megabytes > 30 and len(sigmas) > 1:
            return np.concatenate([self.log_likelihood(part) for part in np.array_split(sigmas, 2)])
        variances = sigmas**2 @ self.spectra.T
        gram = ((1 / variances) @ self.products.T)[:, self.place] + np.diag(self.prior_precision)
        try:
            diagonal = np.linalg.cholesky(gram).diagonal(axis1=1, axis2=2)
        except np.linalg.LinAlgError:
            # Absurd scales can lose the matrix to rounding. Rule out those rows alone.
            if len(sigmas) == 1:
                return np.array([-np.inf])
            return np.concatenate([self.log_likelihood(part) for part in np.array_split(sigmas, 2)])
        log_determinants = np.log(variances).sum(axis=1) + np.log(diagonal[:, :-1]).sum(axis=1)
        return -log_determinants - diagonal[:, -1] ** 2 / 2


def transform(
    y: np.ndarray, structure: Structure, regressors: np.ndarray, coefficient_sd: np.ndarray
) -> Spectral:
    """`y` may have NaN. `regressors` has a column for each entry of `coefficient_sd`."""
    filters = structure.filters()
    difference = filters[0]
    n, order = len(y), len(difference) - 1
    # With this length, no frequency falls on one at which a seasonal filter vanishes.
    multiple = max(2, (structure.period or 1) & -(structure.period or 1))
    length = -(-n // multiple) * multiple
    frequencies = 2 * np.pi * (np.arange(length // 2) + 0.5) / length

    def fourier(values: np.ndarray) -> np.ndarray:
        return np.fft.fft(values, 2 * length)[1:length:2]

    missing = np.isnan(y)
    filled = np.interp(np.arange(n), np.flatnonzero(~missing), y[~missing])
    differenced = [np.convolve(column, difference, "valid") for column in [*regressors.T, filled]]
    shapes = np.array([fourier(shape) for shape in [np.ones(1), difference, *differenced]])

    # Every column is one of those shapes, shifted: the padding, the gaps, the regressors, the data.
    columns = np.array(
        [(0, shift) for shift in range(n - length, order)]
        + [(1, shift) for shift in np.flatnonzero(missing)]
        + [(shape, order) for shape in range(2, len(shapes))]
    )
    # A product depends only on the two shapes and their distance, so most pairs share one.
    later, earlier = np.tril_indices(len(columns))
    pairs = np.c_[columns[later, 0], columns[earlier, 0], columns[later, 1] - columns[earlier, 1]]
    distinct, which = np.unique(pairs, axis=0, return_inverse=True)
    place = np.zeros((len(columns), len(columns)), int)
    place[later, earlier] = place[earlier, later] = which.ravel()
    products = [
        (shapes[a] * shapes[b].conj() * np.exp(-1j * frequencies * distance)).real * 2 / length
        for a, b, distance in distinct
    ]
    return Spectral(
        spectra=np.abs([fourier(weights) for weights in filters]).T ** 2,
        products=np.array(products),
        place=place,
        prior_precision=np.r_[np.zeros(len(columns) - len(differenced)), coefficient_sd**-2.0, 0],
    )
