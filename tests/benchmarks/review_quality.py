"""How well bad batches are found and kept out: `python -m tests.benchmarks.review_quality [SECTION...]`."""

import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA

from dlspp_cli import BatchReviewer, PhaseMonitor, PhasePartitioner
from tests.faults import over_limit
from tests.histories import KINDS, generated_history, labelled, normal_batches, plant_mix

DRAWS = 5


def compared(draws, finished=False):
    """Monitors of the clean history, of the mixed one, and of the mixed one unscreened."""
    rows = []
    for (batches, bad), fresh, faulty in draws:
        clean = [batch for batch, is_bad in zip(batches, bad, strict=True) if not is_bad]
        clean = clean if isinstance(batches, list) else batches[~bad]
        mixed = PhaseMonitor().fit(batches)
        others = (PhaseMonitor(keep_batches="all").fit(history) for history in (clean, batches))
        tests = [*((model, faulty) for model in (*others, mixed)), (mixed, fresh)]
        rows.append([model.predict(some, finished=finished).mean() for model, some in tests])
    clean, unscreened, mixed, false = np.mean(rows, axis=0)
    shares = {"clean": clean, "unscreened": unscreened, "screened": mixed, "screened / clean": mixed / clean}
    return {name: f"{share:.0%}" for name, share in shares.items()} | {"false alarms": f"{false:.1%}"}


def plants():
    """Screw runs are judged as finished, since their faults lie in how they end."""
    for name, normal, bad in (("etch", 80, 20), ("wafer", 135, 15), ("indpensim", 90, 10), ("screw", 270, 30)):
        draws = (plant_mix(name, seed, normal, bad) for seed in range(DRAWS))
        yield {"history": f"{name}, {normal} + {bad}"} | compared(draws, finished=name == "screw")


def generated():
    """60 batches, with steps, drifts, stuck sensors and broken correlations."""
    for share, alike in product((0.03, 0.1, 0.2), (True, False)):
        draws = (generated_history(seed, 60, share, alike) for seed in range(100, 100 + 2 * DRAWS))
        yield {"bad": f"{share:.0%}", "alike": alike} | compared(draws)


def clean():
    """The share that is set aside, and the false alarms of the monitor."""
    for kind in KINDS:
        row, rates = {"normal batches": kind}, []
        for count, draws in ((15, 12), (50, 4), (150, 2), (500, 1)):
            aside = []
            for seed in range(200, 200 + draws):
                batches = normal_batches(seed, count + 60, kind, drifting=count)
                fresh = batches[count:]
                monitor = PhaseMonitor().fit(batches[:count])
                aside.append(len(monitor.set_aside_) / count)
                rates += [[max(over_limit(monitor.scores(fresh))), monitor.predict(fresh).mean()]] * (count > 15)
            row[count] = f"{np.mean(aside):.1%}"
        samples, alarms = np.mean(rates, axis=0)
        yield row | {"samples over a limit": f"{samples:.1%}", "false alarms": f"{alarms:.1%}"}


def textbook_scores(values):
    """T² and Q of an unfolded PCA with 3 components, each over its 99% limit."""

    rows = values.reshape(len(values), -1)
    rows = (rows - rows.mean(axis=0)) / np.where(rows.std(axis=0) > 0, rows.std(axis=0, ddof=1), 1)
    pca, count = PCA(3, random_state=0).fit(rows), len(rows)
    scores = pca.transform(rows)
    t2, q = (scores**2 / pca.explained_variance_).sum(axis=1), ((rows - pca.inverse_transform(scores)) ** 2).sum(axis=1)
    t2_limit = (count - 1) ** 2 / count * stats.beta.ppf(0.99, 3 / 2, (count - 4) / 2)
    q_limit = q.var() / (2 * q.mean()) * stats.chi2.ppf(0.99, 2 * q.mean() ** 2 / q.var())
    return np.maximum(t2 / t2_limit, q / q_limit)


def etch():
    """All complete wafers: 107 normal and 20 faulty."""
    batches, bad = labelled("etch")
    aligned = PhasePartitioner(1, 1, 0, keep_batches="all").fit(batches).aligned_.to_numpy().reshape(len(bad), -1)
    for method, scores in (
        ("review", BatchReviewer().fit(batches).scores_),
        ("unfolded PCA", textbook_scores(aligned)),
    ):
        flagged = {"faulty flagged": (scores[bad] > 1).sum(), "normal flagged": (scores[~bad] > 1).sum()}
        yield {"method": method} | flagged | {"faulty in the top 20": bad[np.argsort(-scores)[:20]].sum()}


if __name__ == "__main__":
    sections = {section.__name__: section for section in (etch, plants, generated, clean)}
    for wanted in sys.argv[1:] or sections:
        print(f"\n{wanted}\n{pd.DataFrame(sections[wanted]()).to_string(index=False)}", flush=True)
