"""Predictions, intervals and drivers: `python -m tests.benchmarks.outcome_accuracy [SECTION...]`."""

import sys

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, cross_val_predict

from dlspp_cli import PhaseMonitor, PhaseRegressor, explain_outcomes
from tests.benchmarks import unfolded
from tests.outcomes import KINDS, as_table, comes_first, is_planted, plant, planted, planted_pair, planted_uneven

PLANTS = ("indpensim", "bioreactor", "fmc", "sbr")
SEEDS = range(1000, 1100)


def plants():
    """R² in the same 5 folds, as a mean over the targets and two shuffles. Phases are found in each fold anew."""
    ratios = []
    for name in (*PLANTS, "indpensim faulty"):
        (batches, table), scores = plant(name), {"dlspp": [], "PLS": [], "extra trees": []}
        cube, outcomes = unfolded.unfold(pd.DataFrame(batch.values) for batch in batches), table.to_numpy()
        for seed in SEEDS[:2]:
            splits = list(KFold(5, shuffle=True, random_state=seed).split(cube))
            scores["dlspp"] += [
                *unfolded.r2(outcomes, cross_val_predict(PhaseRegressor(), batches, outcomes, cv=splits))
            ]
            for label, peer in (("PLS", unfolded.pls), ("extra trees", unfolded.extra_trees)):
                scores[label] += [unfolded.r2(y, unfolded.cross_predict(peer, cube, y, splits)) for y in outcomes.T]
        means = {label: np.mean(own) for label, own in scores.items()}
        ratios += [(1 - means["dlspp"]) / (1 - means["PLS"])] * (name in PLANTS)
        print(f"{name:18}", *(f"{label} {mean:.3f}  " for label, mean in means.items()), flush=True)
    print(f"unexplained variance over PLS's: {np.round(ratios, 2)}, mean {np.mean(ratios):.2f}")


def intervals():
    """The share of new batches within the monitor's intervals, after the first, the middle and the last phase."""

    def covered(training, table, new):
        forecasts = PhaseMonitor().fit(training, outcomes=table).forecasts(new)
        observed = table.stack().reindex(pd.MultiIndex.from_frame(forecasts[["batch", "target"]])).to_numpy()
        forecasts = forecasts.assign(within=(forecasts.low <= observed) & (observed <= forecasts.high))
        forecasts = forecasts.assign(unlike=forecasts.doubt == "unlike")[~np.isnan(observed)]
        last = forecasts.phase.max()
        stages = {"first": 1, "middle": (last + 1) // 2, "last": last}
        return pd.concat(
            {stage: forecasts[forecasts.phase == phase] for stage, phase in stages.items()}, names=["stage"]
        )

    def report(label, parts):
        found = pd.concat(parts)
        shares = found.groupby("stage", sort=False).within.mean().map("{:.1%}".format)
        print(f"{label:24}", *shares, f"  unlike {found.unlike.mean():.1%}", flush=True)

    for name in PLANTS:
        batches, table = plant(name)
        splits = KFold(5, shuffle=True, random_state=SEEDS[0]).split(table)
        report(name, [covered(batches[known], table, batches[new]) for known, new in splits])
    for make, count in ((planted, 15), (planted, 30), (planted, 80), (planted_uneven, 60)):
        parts = []
        for seed in SEEDS[:12]:
            process = make(seed, count + 60)
            named = {str(name): one.T if make is planted else one for name, one in enumerate(process.data, 1)}
            training, new = dict(list(named.items())[:count]), dict(list(named.items())[count:])
            parts.append(covered(training, process.table.astype({"batch": str}).set_index("batch"), new))
        report(f"{make.__name__}, {count}", parts)


def shuffled():
    """Runs that claim skill for any target, when the outcomes are shuffled."""
    for name in ("sbr", "fmc", "bioreactor"):
        (batches, table), claims = plant(name), []
        for seed in SEEDS[:20]:
            mixed = table.set_axis(np.random.default_rng(seed).permutation(table.index)).rename_axis("batch")
            claims.append(any(explain_outcomes(batches, mixed).table()["skill"]))
        print(f"{name:14}{sum(claims)} of {len(claims)}", flush=True)
    for count in (15, 30, 80):
        claims = []
        for seed in SEEDS:
            process = planted(seed, count)
            mixed = as_table(np.random.default_rng(seed).permutation(process.outcomes))
            claims.append(any(explain_outcomes(process.data, mixed).table()["skill"]))
        print(f"generated, {count}  {sum(claims)} of {len(claims)}", flush=True)


def drivers():
    """Processes of 80 batches whose planted driver comes first, in its phase; and those with a second, false one."""
    makers = {kind: lambda seed, kind=kind: planted(seed, kind=kind) for kind in KINDS}
    makers |= {"level, no own offsets": lambda seed: planted(seed, own=0), "level, uneven batches": planted_uneven}
    for label, make in makers.items():
        processes = list(map(make, SEEDS[: 100 if label == "level" else 40]))
        records = [explain_outcomes(process.data, process.table).record() for process in processes]
        first, more = (
            np.mean(list(map(comes_first, processes, records))),
            [r["targets"][0]["drivers"][1:] for r in records],
        )
        print(f"{label:24}first {first:.0%}   more than one {np.mean(list(map(bool, more))):.0%}", flush=True)


def pairs():
    """Uneven processes with two planted drivers: how often each is named, and how often a false one is."""
    for shares in ((0.5, 0.25), (0.75, 0.12)):
        named = []
        for seed in SEEDS[:40]:
            causes = planted_pair(seed, shares=shares)
            record = explain_outcomes(causes[0].data, causes[0].table).record()
            found = record["targets"][0]["drivers"]
            real = [any(is_planted(cause, record, driver) for driver in found) for cause in causes]
            named.append([*real, len(found) > sum(real)])
        print(shares, "stronger {:.0%}   weaker {:.0%}   false {:.0%}".format(*np.mean(named, axis=0)), flush=True)


if __name__ == "__main__":
    for section in (plants, intervals, shuffled, drivers, pairs):
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            print(f"\n{section.__name__}: {section.__doc__}")
            section()
