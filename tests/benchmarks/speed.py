"""Speed and memory, as the tables of docs/performance.md: `python -m tests.benchmarks.speed [SECTION...]`.

Inputs come from a new seed each time, unless SEED is set.
"""

import os
import sys
import tempfile
import time

from tests.benchmarks.timing import PENICILLIN, Bench, heading, row

GIVEN = "-C 8 -A 2 -d 2"
USUAL = "100x10x400"
WIDE = "100x100x400"
#: What other jobs are measured in.
PARTITION = f"partition {{}} {GIVEN} --keep-batches all"
PAPER = f"partition {PENICILLIN} -C 10 -A 1 -d 2"


def shape_of(name):
    return " × ".join(f"{int(number):,}" for number in name.partition("-")[0].split("x"))


def times(one, other):
    return f"{one.seconds / other.seconds:.1f}×"


def peers(bench):
    heading("Beside the peers", "job", "dlspp", "peer", "", "faster by", "memory", "aim")
    five = "5×, in 25% of the memory"
    jobs = [
        ("200 × 50 × 2,000", f"partition 200x50x2000-8.npy {GIVEN}", "BottomUp 200x50x2000-8.npy 8 2 2", five),
        ("the same with no phases", f"partition 200x50x2000-1.npy {GIVEN}", "BottomUp 200x50x2000-1.npy 8 2 2", five),
        ("20,000 points, 10 levels", "segment 20000-10.txt -C 10", "KernelCPD 20000-10.txt 10", "4×"),
        ("20,000 points of noise", "segment 20000-1.txt -C 10", "KernelCPD 20000-1.txt 10", ""),
    ]
    if PENICILLIN.exists():
        jobs[:0] = [
            ("penicillin", PAPER, f"BottomUp {PENICILLIN} 10 1 2", "2.5×"),
            ("penicillin, exact", f"{PAPER} --method exact", f"Dynp {PENICILLIN} 10 1 2", "8×"),
        ]
    jobs = [(job, f"dlspp {ours}", theirs, f"ruptures `{theirs.split()[0]}`", aim) for job, ours, theirs, aim in jobs]
    history = "1000x10x400-8.npy"
    jobs.append(
        (
            f"`review`, {shape_of(history)}",
            f"dlspp review {history}",
            f"PCA {history} 5",
            "scikit-learn `PCA`, 5 folds",
            "3×",
        )
    )
    if (data := PENICILLIN.parents[1] / "indpensim" / "trajectories.csv.gz").exists():
        rows = [line.split(",") for line in data.with_name("batches.csv").read_text().splitlines()]
        (bench.folder / "normal.csv").write_text(
            "".join(f"{one[0]},{one[4]}\n" for one in rows if one[2] in ("fault", "normal"))
        )
        ours, theirs = f"dlspp quality {data} --outcomes normal.csv", f"unfolded {data} normal.csv P_final"
        jobs.append(("`quality`, IndPenSim", ours, theirs, "unfolded PLS and extra trees, 5 folds", "2×"))
    reading = "python -c 'import dlspp_cli, sys; dlspp_cli.read_batches(sys.argv[1])' 1400x20x2000-8.csv"
    jobs.append(("reading a 500 MB CSV", reading, "read_csv 1400x20x2000-8.csv", "`pandas.read_csv`", ""))
    for job, ours, theirs, peer, aim in jobs:
        mine, other = bench.compare(ours, theirs if theirs.startswith("unfolded") else f"peer {theirs}")
        row(job, mine, peer, other, times(other, mine), f"{mine.megabytes / other.megabytes:.0%}", aim)


def exact(bench):
    heading("The exact search for 8 phases", "batches", "real phases", "exact", "bottom-up", "ratio", "at most")
    for name, phases, aim in (
        ("100x10x2000-1.npy", "none", "12×"),
        ("100x10x4000-1.npy", "none", "30×"),
        ("100x10x2000-0.npy", "none, and no correlations", ""),
        ("100x10x2000-3.npy", "3", ""),
        ("100x10x5000-8.npy", "8", ""),
    ):
        command = f"dlspp {PARTITION.format(name)}"
        one, two = bench.compare(f"{command} --method exact", command)
        row(shape_of(name), phases, one, two, times(one, two), aim)


def ratios(bench):
    heading("In partitions", "job", "", "one partition", "ratio", "at most")
    wide, long = f"{WIDE}-8.npy", "100x10x5000-8.npy"
    jobs = [
        ("elbow", "-d 2", wide, "3.5×"),
        ("fit", f"{GIVEN} -o model", wide, "5×"),
        ("fit", "-o model", wide, ""),
        *(("elbow", "-d 2", name, "") for name in (f"{USUAL}-8.npy", long, "200x50x2000-8.npy")),
    ]
    for command, options, name, aim in jobs:
        one, two = bench.compare(f"dlspp {command} {name} {options}", f"dlspp {PARTITION.format(name)}")
        row(f"`{command} {options}`, {shape_of(name)}", one, two, times(one, two), aim)
    for job in ("elbow -d 2", "partition") if PENICILLIN.exists() else ():
        one, two = bench.compare(f"dlspp {job} {PENICILLIN}", f"dlspp {PAPER} --keep-batches all")
        row(f"`{job}`, penicillin", one, two, times(one, two), "")
    heading("Start-up", "`dlspp --help`", "importing typer and rich", "ratio")
    one, two = bench.compare("dlspp --help", "python -c 'import typer, rich'")
    row(one, two, times(one, two))


def monitor(bench):
    heading("`monitor`, in rows a second", "input", "batches of 50 samples", "of 400", "share", "at least")
    rows, lengths = 500_000, (50, 400)
    for samples in lengths:
        bench.run(f"dlspp fit 100x10x{samples}-3.csv -C 3 -A 2 -d 2 -o model-{samples}.csv")
        bench.run(f"dlspp fit 100x10x{samples}-3.npy -C 3 -A 2 -d 2 -o model-{samples}.npy")
    for kind in ("npy", "csv"):
        short, long = bench.compare(
            *(f"dlspp monitor model-{samples}.{kind} {rows // samples}x10x{samples}-3.{kind}" for samples in lengths)
        )
        rates = (f"{round(rows / run.seconds, -3):,.0f}" for run in (short, long))
        row(kind.upper(), *rates, f"{long.seconds / short.seconds:.0%}", "50%")


def growth(bench):
    shapes = [f"{batches}x10x400-8" for batches in (100, 1000, 10_000)]
    heading("Ten times the batches", "command", *map(shape_of, shapes), "ratios", "at most")
    bench.run(f"dlspp fit 50x10x400-8.npy {GIVEN} -o model")
    for command in ("review {0}.npy", "quality {0}.npy --outcomes {0}.outcomes.csv", "update model {0}.npy -o updated"):
        runs = bench.compare(*(f"dlspp {command.format(shape)}" for shape in shapes))
        row(f"`{command.split()[0]}`", *runs, ", ".join(map(times, runs[1:], runs)), "12×")


def scale(bench):
    shapes = ["20x5x100", USUAL, "1000x10x400", WIDE, "100x10x4000"]
    commands = {
        "`inspect` of a CSV": "inspect {}.csv",
        "`partition`": f"partition {{}}.npy {GIVEN}",
        "`partition`, all auto": "partition {}.npy",
        "`partition -o`": f"partition {{}}.npy {GIVEN} -o out",
        "`--method exact`": f"partition {{}}.npy {GIVEN} --method exact",
        "`elbow`": "elbow {}.npy -d 2",
        "`review`": "review {}.npy",
        "`quality`": "quality {0}.npy --outcomes {0}.outcomes.csv",
        "`fit`": f"fit {{0}}.npy {GIVEN} -o model-{{0}}",
        "`monitor`": "monitor model-{0} {0}.npy",
    }
    for phases, title in ((8, "Growing inputs, with 8 phases"), (1, "Growing inputs, with no phases")):
        heading(title, "command", *map(shape_of, shapes))
        for name, command in commands.items():
            row(name, *bench.compare(*(f"dlspp {command.format(f'{shape}-{phases}')}" for shape in shapes), rounds=3))


def features(bench):
    shapes = [f"{USUAL}-8", "100x10x4000-8"]
    heading("Each choice", "choice", "100 × 10 × 400", "100 × 10 × 4,000")
    choices = [
        *(("npy", f"--method {name}") for name in ("top-down", "sliding-window")),
        *(("npy", f"--cost {name}") for name in ("pca-similarity", "weighted-similarity", "eros")),
        *(("npy", f"--cost {name} --method exact") for name in ("mean", "line", "interpolate")),
        ("npy", "--bootstrap 20"),
        *((kind, "") for kind in ("npz", "mat", "csv", "csv.gz", "tall.csv", "parquet", "xlsx")),
        *(("uneven.csv", f"--align {name}") for name in ("auto", "linear", "dtw", "indicator --indicator tag1")),
        ("steps.csv", "--align step"),
    ]
    for kind, options in choices:
        commands = (f"dlspp partition {shape}.{kind} {GIVEN} {options}" for shape in shapes)
        row(f"`{options}`" if options else kind, *bench.compare(*commands, rounds=3))
    series = ["2000-10.txt", "20000-10.txt", "200000-10.txt"]
    heading("Series with 10 levels", "`segment`", "2,000 points", "20,000", "200,000")
    for options in ("-C 10", "-C 14", "-C auto", "-C 10 -o out", "-C 10 --cost line", "-C 10 --method bottom-up"):
        row(f"`{options}`", *bench.compare(*(f"dlspp segment {name} {options}" for name in series), rounds=3))
    for options in ("-C 10 --cost interpolate", "-C 10 --score mean"):
        row(f"`{options}`", *bench.compare(*(f"dlspp segment {name} {options}" for name in series[:2]), rounds=3), "")


def large(bench):
    heading("More data than is held in memory, and refusals", "job", "")
    jobs = [
        ("`partition`, 3.2 GB NPY (10,000 × 20 × 2,000)", f"partition 10000x20x2000-8.npy {GIVEN}", 0),
        ("the same, all auto and with the report", "partition 10000x20x2000-8.npy -o out", 0),
        ("`fit`, the same file", f"fit 10000x20x2000-8.npy {GIVEN} -o model", 0),
        ("`review`, the same file; the aim is under 1 GB", "review 10000x20x2000-8.npy", 0),
        ("`partition`, 2 GB CSV (5,600 × 20 × 2,000)", f"partition 5600x20x2000-8.csv {GIVEN}", 0),
        ("refusing 5,000 variables with 10 lags", "partition 10x5000x200-1.npy --axes bvt -C 8 -A 2 -d 10", 2),
        ("refusing an NPZ that unpacks to 32 GB", "partition 1000x200x20000-1.bomb.npz", 2),
        ("refusing exact `interpolate` on 10 million points", "segment 10000000-10.npy -C 10 --cost interpolate", 2),
    ]
    for job, command, code in jobs:
        row(job, *bench.compare(f"dlspp {command}", code=code, rounds=1))


SECTIONS = {section.__name__: section for section in (peers, exact, ratios, monitor, growth, scale, features, large)}

if __name__ == "__main__":
    seed = int(os.environ.get("SEED", time.time()))
    print(f"Seed {seed}, {os.cpu_count()} cores. Times are medians of whole processes, with their peak memory.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, seed)
        for name in sys.argv[1:] or SECTIONS:
            began = time.perf_counter()
            SECTIONS[name](bench)
            print(f"\nThe section `{name}` took {time.perf_counter() - began:.0f} s.")
            bench.clear()
