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


def peers(bench):
    heading("Beside the peers", "job", "dlspp", "peer", "", "faster by")
    jobs = [
        ("200 × 50 × 2,000", f"partition 200x50x2000-8.npy {GIVEN}", "BottomUp 200x50x2000-8.npy 8 2 2"),
        ("the same with no phases", f"partition 200x50x2000-1.npy {GIVEN}", "BottomUp 200x50x2000-1.npy 8 2 2"),
        ("20,000 points, 10 levels", "segment 20000-10.txt -C 10", "KernelCPD 20000-10.txt 10"),
        ("20,000 points of noise", "segment 20000-1.txt -C 10", "KernelCPD 20000-1.txt 10"),
    ]
    if PENICILLIN.exists():
        paper = f"partition {PENICILLIN} -C 10 -A 1 -d 2"
        jobs[:0] = [
            ("penicillin", paper, f"BottomUp {PENICILLIN} 10 1 2"),
            ("penicillin, exact", f"{paper} --method exact", f"Dynp {PENICILLIN} 10 1 2"),
        ]
    for job, ours, theirs in jobs:
        mine, other = bench.compare(f"dlspp {ours}", f"peer {theirs}")
        row(job, mine, f"ruptures `{theirs.split()[0]}`", other, f"{other.seconds / mine.seconds:.1f}×")
    reading = "python -c 'import dlspp_cli, sys; dlspp_cli.read_batches(sys.argv[1])'"
    mine, other = bench.compare(f"{reading} 1400x20x2000-8.csv", "peer read_csv 1400x20x2000-8.csv")
    row("reading a 500 MB CSV", mine, "`pandas.read_csv`", other, f"{other.seconds / mine.seconds:.1f}×")


def ratios(bench):
    heading("One job against another", "job", "", "against", "", "ratio")
    long, usual, wide = (f"{shape}-8.npy" for shape in ("100x10x5000", USUAL, "200x50x2000"))
    pairs = [
        (
            "exact, 100 × 10 × 5,000",
            f"partition {long} {GIVEN} --method exact",
            "bottom-up",
            f"partition {long} {GIVEN}",
        ),
        *(
            (f"`elbow -d 2`, {name}", f"elbow {data} -d 2", "one partition", f"partition {data} {GIVEN}")
            for name, data in (("usual", usual), ("100 × 10 × 5,000", long), ("200 × 50 × 2,000", wide))
        ),
        ("`elbow`, 200 × 50 × 2,000", f"elbow {wide}", "`partition`, all auto", f"partition {wide}"),
    ]
    if PENICILLIN.exists():
        paper = f"partition {PENICILLIN} -C 10 -A 1 -d 2"
        pairs.append(("`elbow -d 2`, penicillin", f"elbow {PENICILLIN} -d 2", "one partition", paper))
        pairs.append(("all auto, penicillin", f"partition {PENICILLIN}", "C, A and d given", paper))
    for job, first, other, second in pairs:
        one, two = bench.compare(f"dlspp {first}", f"dlspp {second}")
        row(job, one, other, two, f"{one.seconds / two.seconds:.1f}×")
    one, two = bench.compare("dlspp --help", "python -c 'import typer, rich'")
    row("`dlspp --help`", one, "importing typer and rich", two, f"{one.seconds / two.seconds:.1f}×")


def scale(bench):
    shapes = ["20x5x100", USUAL, "1000x10x400", "100x100x400", "100x10x4000"]
    commands = {
        "`inspect` of a CSV": "inspect {}.csv",
        "`partition`": f"partition {{}}.npy {GIVEN}",
        "`partition`, all auto": "partition {}.npy",
        "`partition -o`": f"partition {{}}.npy {GIVEN} -o out",
        "`--method exact`": f"partition {{}}.npy {GIVEN} --method exact",
        "`elbow`": "elbow {}.npy -d 2",
        "`fit`": f"fit {{0}}.npy {GIVEN} -o model-{{0}}",
        "`monitor`": "monitor model-{0} {0}.npy",
    }
    for phases, title in ((8, "Growing inputs, with 8 phases"), (1, "Growing inputs, with no phases")):
        heading(title, "command", *(shape.replace("x", " × ") for shape in shapes))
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
    for options in ("-C 10", "-C auto", "-C 10 -o out", "-C 10 --cost line", "-C 10 --method bottom-up"):
        row(f"`{options}`", *bench.compare(*(f"dlspp segment {name} {options}" for name in series), rounds=3))
    for options in ("-C 10 --cost interpolate", "-C 10 --score mean"):
        row(f"`{options}`", *bench.compare(*(f"dlspp segment {name} {options}" for name in series[:2]), rounds=3), "")


def large(bench):
    heading("More data than is held in memory, and refusals", "job", "")
    jobs = [
        ("`partition`, 3.2 GB NPY (10,000 × 20 × 2,000)", f"partition 10000x20x2000-8.npy {GIVEN}", 0),
        ("the same, all auto and with the report", "partition 10000x20x2000-8.npy -o out", 0),
        ("`fit`, the same file", f"fit 10000x20x2000-8.npy {GIVEN} -o model", 0),
        ("`partition`, 2 GB CSV (5,600 × 20 × 2,000)", f"partition 5600x20x2000-8.csv {GIVEN}", 0),
        ("refusing 5,000 variables with 10 lags", "partition 10x5000x200-1.npy --axes bvt -C 8 -A 2 -d 10", 2),
        ("refusing an NPZ that unpacks to 32 GB", "partition 1000x200x20000-1.bomb.npz", 2),
        ("refusing exact `interpolate` on 10 million points", "segment 10000000-10.npy -C 10 --cost interpolate", 2),
    ]
    for job, command, code in jobs:
        row(job, *bench.compare(f"dlspp {command}", code=code, rounds=1))


SECTIONS = {section.__name__: section for section in (peers, ratios, scale, features, large)}

if __name__ == "__main__":
    seed = int(os.environ.get("SEED", time.time()))
    print(f"Seed {seed}, {os.cpu_count()} cores. Times are medians of whole processes, with their peak memory.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, seed)
        for name in sys.argv[1:] or SECTIONS:
            SECTIONS[name](bench)
            bench.clear()
