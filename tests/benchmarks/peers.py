"""The best that a user can script with other libraries: `python peers.py NAME FILE [C A d]`."""

import sys

import numpy as np


def prefix_scatter_search(name, path, phases, components, lags):
    import ruptures

    class QCost(ruptures.base.BaseCost):
        model, min_size = "q", 1

        def fit(self, signal):
            self.signal = signal
            return self

        def error(self, start, end):
            return np.linalg.eigvalsh(sums[end] - sums[start])[:-components].sum()

    values = np.load(path)["X"] if path.endswith(".npz") else np.load(path)
    varies = np.ptp(values, axis=0) > 8 * np.finfo(float).eps * np.abs(values).max(axis=0)
    z = (values - values.mean(axis=0)) * varies / np.where(varies, values.std(axis=0, ddof=1), 1)
    samples = np.arange(z.shape[2])
    slices = np.concatenate([z.transpose(2, 0, 1)[np.maximum(samples - lag, 0)] for lag in range(lags + 1)], axis=2)
    sums = np.zeros((len(samples) + 1, slices.shape[2], slices.shape[2]))
    np.cumsum(slices.swapaxes(1, 2) @ slices, axis=0, out=sums[1:])
    search = getattr(ruptures, name)(custom_cost=QCost(), jump=1, min_size=1)
    return search.fit(samples[:, None]).predict(n_bkps=phases - 1)


def kernel_search(path, phases):
    import ruptures

    return ruptures.KernelCPD(kernel="linear", min_size=1).fit(np.loadtxt(path)).predict(n_bkps=phases - 1)


def unfolded_pca(path, components):
    """The batch that the other folds' PCA explains least."""
    from sklearn.decomposition import PCA
    from sklearn.model_selection import KFold
    from sklearn.preprocessing import StandardScaler

    values = np.load(path)
    rows, errors = values.reshape(len(values), -1), np.empty(len(values))
    for train, test in KFold(5).split(rows):
        scaler, pca = StandardScaler(), PCA(components, random_state=0)
        pca.fit(scaler.fit_transform(rows[train]))
        held_out = scaler.transform(rows[test])
        errors[test] = np.square(held_out - pca.inverse_transform(pca.transform(held_out))).sum(axis=1)
    return errors.argmax()


def read_csv(path):
    import pandas

    return pandas.read_csv(path).shape


if __name__ == "__main__":
    name, path, *numbers = sys.argv[1:]
    if name in ("BottomUp", "Dynp"):
        print(prefix_scatter_search(name, path, *map(int, numbers)))
    else:
        print({"KernelCPD": kernel_search, "PCA": unfolded_pca, "read_csv": read_csv}[name](path, *map(int, numbers)))
