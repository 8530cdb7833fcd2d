"""Verdicts on whole batches, diagnoses and updates: `python -m tests.benchmarks.finished_batches [SECTION...]`."""

import sys
from itertools import product

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from dlspp_cli import PhaseMonitor, read_batches
from tests.faults import etch_campaigns, stepped_within, wandering
from tests.histories import plant_mix
from tests.support import reference

SEEDS = range(100, 106)
#: The variable that each of IndPenSim's faults acts on.
OWN_VARIABLES = {"aeration": "Fg", "pressure": "pressure", "substrate_feed": "Fs"}


def labels(name):
    return pd.read_csv(reference(f"{name}/batches.csv"), dtype={"batch": str}).set_index("batch")


def unfolded(batches, samples):
    """Each batch stretched to one length, as one row."""
    frames = (pd.DataFrame(batch.values).interpolate(limit_direction="both").to_numpy() for batch in batches)
    grid = np.linspace(0, 1, samples)
    return np.array([np.ravel([np.interp(grid, np.linspace(0, 1, len(v)), one) for one in v.T]) for v in frames])


def knn(training, rows):
    return NearestNeighbors(n_neighbors=3).fit(training).kneighbors(rows)[0].mean(axis=1)[:, None]


def pca(training, rows):
    model = PCA(3, random_state=0).fit(training)
    scores = model.transform(rows)
    t2, q = (scores**2 / model.explained_variance_).sum(axis=1), (rows - model.inverse_transform(scores)) ** 2
    return np.column_stack([t2, q.sum(axis=1)])


def peer(method, training, tests):
    """Its limits are those that 5% of the training batches pass when held out."""
    samples = int(np.median(training.lengths))

    def scored(known, rows):
        mean, scale = known.mean(axis=0), known.std(axis=0)
        scale = np.where(scale > 1e-9, scale, np.inf)
        return method((known - mean) / scale, (rows - mean) / scale)

    known, folds = unfolded(training, samples), np.arange(len(training)) % 5
    held_out = np.concatenate([scored(known[folds != fold], known[folds == fold]) for fold in range(5)])
    limits = np.quantile(held_out, 1 - 0.05 / held_out.shape[1], axis=0)
    return [(scored(known, unfolded(batches, samples)) > limits).any(axis=1).mean() for batches in tests]


def plants():
    """With --finished, on random splits."""
    for name, count in (("screw", 300), ("indpensim", 100), ("wafer", 200), ("etch", 80)):
        shares = {"phases": [], "one phase": [], "kNN": [], "unfolded PCA": []}
        for seed in SEEDS:
            (training, _), fresh, bad = plant_mix(name, seed, count, 0)
            tests = {"false alarms": fresh, "caught": bad}
            if name == "screw":
                aborted = labels(name).aborted[list(bad.names)].to_numpy() > 0
                tests |= {"caught": bad[~aborted], "aborted": bad[aborted]}
            for method, phases in (("phases", "auto"), ("one phase", 1)):
                monitor = PhaseMonitor(phases).fit(training)
                shares[method].append([monitor.predict(batches, finished=True).mean() for batches in tests.values()])
            shares["kNN"].append(peer(knn, training, tests.values()))
            shares["unfolded PCA"].append(peer(pca, training, tests.values()))
        for method, draws in shares.items():
            means = map("{:.1%}".format, np.mean(draws, axis=0))
            yield {"data": f"{name} ({count})", "method": method} | dict(zip(tests, means, strict=True))


def steps():
    """Of 5 within-batch deviations, in batches that each have an offset or a random walk of their own."""
    for kind, size in product(("offsets", "walks"), (1, 2, 4)):
        shares = []
        for seed in range(12):
            batches, within = wandering(seed, 160, kind, size)
            monitor = PhaseMonitor().fit(batches[:60])
            faulty, starts = stepped_within(batches[60:], within, seed)
            alarms = monitor.alarms(faulty)
            caught = alarms[alarms.end > starts[alarms.batch.astype(int) - 1]].batch.nunique()
            shares.append([monitor.predict(batches[60:]).mean(), caught / len(faulty)])
        false, caught = np.mean(shares, axis=0)
        yield {"batches with": kind, "of deviations": size, "false alarms": f"{false:.1%}", "caught": f"{caught:.1%}"}


def diagnosis():
    sbr = read_batches(reference("sbr/SBR.mat"), key="X", batch_length=200)
    monitor = PhaseMonitor().fit(sbr[[name for name in sbr.names if name not in ("34", "37")]])
    for alarm in monitor.alarms(sbr[["34"]]).head(1).itertuples():
        yield {"fault": "SBR 34", "found": f"onset {alarm.onset}: {alarm.variables}"}
    firsts = []
    for seed in SEEDS:
        (training, _), _, bad = plant_mix("indpensim", seed, 100, 0)
        faults = labels("indpensim").loc[list(bad.names)]
        alarms = PhaseMonitor().fit(training).alarms(bad[faults.fault.isin(OWN_VARIABLES).to_numpy()])
        alarms = alarms.join(faults, on="batch")
        firsts.append(alarms[alarms.raised_time >= alarms.onset_h].drop_duplicates("batch"))
    for fault, alarms in pd.concat(firsts).groupby("fault"):
        named = (alarms.variables.str.split("; ").str[0] == OWN_VARIABLES[fault]).sum()
        yield {"fault": f"IndPenSim {fault}", "found": f"its own variable first in {named} of {10 * len(SEEDS)}"}


def update():
    """Each etch campaign in turn is new, and its first 10 normal wafers are learned."""
    for name, earlier, new, faulty in etch_campaigns():
        stale = PhaseMonitor().fit(earlier)
        monitor, rest = stale.updated(new[:10]), new[10:]
        told = "process-moved" in stale.notes(new[:10]).kind.tolist()
        yield {"campaign": name, "told it is stale": told, "normal": len(rest), "before": stale.predict(rest).sum()} | {
            "after": monitor.predict(rest).sum(),
            "faulty": len(faulty),
            "caught": monitor.predict(faulty).sum(),
        }


if __name__ == "__main__":
    sections = {section.__name__: section for section in (plants, steps, diagnosis, update)}
    for wanted in sys.argv[1:] or sections:
        print(f"\n{wanted}\n{pd.DataFrame(sections[wanted]()).fillna('').to_string(index=False)}", flush=True)
