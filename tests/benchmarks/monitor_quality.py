"""False alarms, detection and speed of the monitor: `python -m tests.benchmarks.monitor_quality [SECTION...]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from dlspp_cli import PhaseMonitor, read_batches
from dlspp_cli.align.fit import align
from dlspp_cli.align.settings import AlignSettings
from tests.faults import FAULTS, etch, fault_shares, film_coating, generated, held_out, over_limit, with_steps
from tests.support import COMMAND, reference


def penicillin():
    test, faults = reference("penicillin/test.npz"), reference("penicillin/faults.csv")
    for name, options in {
        "theory": {"phases": 10, "components": 1, "lags": 2, "limits": "theory"},
        "calibrated": {"phases": 10, "components": 1, "lags": 2},
        "no options": {},
        "one phase": {"phases": 1},
    }.items():
        monitor = PhaseMonitor(**options).fit(reference("penicillin/train.npz"))
        t2, q = over_limit(monitor.scores(test))
        firsts = monitor.alarms(faults).drop_duplicates("batch").itertuples()
        raised = {alarm.batch: f"{alarm.raised} {alarm.variables.split('; ')[0]}" for alarm in firsts}
        yield {"model": name, "T²": f"{t2:.2%}", "Q": f"{q:.2%}", "alarms of 100": monitor.predict(test).sum()} | raised


def plants():
    """One global model, the recipe steps and the phases that are found, on held-out batches."""
    wafers, faulty = etch()
    for name, batches, folds in (
        ("film coating", film_coating(), 5),
        ("etch", wafers, 4),
        ("nylon", read_batches(reference("nylon/nylon.csv")), 4),
        ("dryer", read_batches(reference("dryer/dryer.csv")), 4),
        ("FMC", read_batches(reference("fmc/FMC.mat"), key="X", batch_length=325), 4),
    ):
        for model in ("global", "steps", "phases") if batches.steps else ("global", "phases"):
            scores, alarms, steps, found = [], [], [], []
            for monitor, training, fold in held_out(batches, folds, phases=1 if model != "phases" else "auto"):
                if model == "steps":
                    ends = align(training, AlignSettings()).step_ends
                    monitor = PhaseMonitor(boundaries=ends).fit(training)
                scores.append(monitor.scores(fold))
                alarms += monitor.predict(fold).tolist()
                steps += monitor.predict(with_steps(fold.select(range(3)), training)).tolist()
                found += [monitor.predict(faulty).sum()] if name == "etch" else []
            t2, q = over_limit(pd.concat(scores))
            row = {"data": name, "model": model, "T²": f"{t2:.1%}", "Q": f"{q:.1%}"}
            row |= {"false alarms": f"{sum(alarms)} of {len(alarms)}", "5-deviation steps": f"{np.mean(steps):.0%}"}
            yield row | {"faulty wafers of 20": np.mean(found) if found else ""}


def processes():
    """Twelve generated processes for each size of the training set. Faults: caught / with the right variable first."""
    for training, phases in ((12, "auto"), (30, "auto"), (100, "auto"), (30, 1)):
        rates, shares = [], []
        for seed in range(12):
            rng = np.random.default_rng([training, seed])
            kind = {"variables": rng.integers(6, 21), "latents": rng.integers(1, 4), "order": rng.integers(0, 3)}
            normal, fresh = generated([seed, 7], training, 100, noise=rng.choice([0.15, 0.3, 0.5]), **kind)
            monitor = PhaseMonitor(phases).fit(normal)
            rates.append([*over_limit(monitor.scores(fresh)), monitor.predict(fresh).mean()])
            shares.append([fault_shares(monitor, normal, fresh[:40], fault, rng) for fault in FAULTS])
        row = dict(zip(("T²", "Q", "false alarms"), map("{:.1%}".format, np.mean(rates, axis=0)), strict=True))
        faults = (f"{caught:.0%} / {named:.0%}" for caught, named in np.mean(shares, axis=0))
        yield {"training batches": training, "C": phases} | row | dict(zip(FAULTS, faults, strict=True))


def speed():
    """Whole processes, on 10 variables with 2 lags and 1,000,000 rows."""
    normal, fresh = generated(0, 50, 2500, samples=400)
    with tempfile.TemporaryDirectory() as folder:
        model, array, table = (Path(folder, name) for name in ("model", "fresh.npy", "fresh.csv"))
        PhaseMonitor(phases=3, lags=2).fit(normal).save(model)
        np.save(array, fresh)
        rows = pd.DataFrame(fresh.swapaxes(1, 2).reshape(-1, 10), columns=[f"x{j + 1}" for j in range(10)])
        rows.assign(batch=rows.index // 400).to_csv(table, index=False, float_format="%.6g")
        for name, data in (("NPY file", array), ("CSV file", table), ("CSV piped", "-")):
            with table.open() as piped:
                began = time.perf_counter()
                subprocess.run([*COMMAND, "monitor", model, data], stdin=piped, capture_output=True, check=True)
            yield {"input": name, "result": f"{len(rows) / (time.perf_counter() - began):,.0f} rows a second"}
        waits = 1000 * np.quantile(_waits(model, table.read_bytes()[:300_000].splitlines(True)[:2001]), [0.5, 0.99])
        yield {"input": "a row at a time", "result": "{:.2f} ms, and 99% within {:.2f} ms".format(*waits)}


def _waits(model, lines):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, "monitor", model, "-"], **pipes) as process:
        waits = []
        for line in [lines[0] + lines[1], *lines[2:]]:
            began = time.perf_counter()
            process.stdin.write(line)
            process.stdin.flush()
            for _ in range(line.count(b"\n")):
                process.stdout.readline()
            waits.append(time.perf_counter() - began)
    return waits[1:]


if __name__ == "__main__":
    sections = {section.__name__: section for section in (penicillin, plants, processes, speed)}
    for wanted in sys.argv[1:] or sections:
        print(f"\n{wanted}\n{pd.DataFrame(sections[wanted]()).to_string(index=False)}", flush=True)
