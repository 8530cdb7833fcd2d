"""The sample fermenter as a plant would export it: long names, timestamps, recipe steps, and a few mishaps."""

import pandas as pd

from tests.support import SAMPLES

TAG = "Plant1.Fermentation.Line2.Reactor204."
STEPS = ["growth", "feeding", "production", "cooling"]


def lot(number):
    return f"FERM-2024-LINE2-LOT-F{number:03}"


ON_HOLD, SPIKED, CUT_SHORT = lot(1), lot(7), lot(12)
NEW_NORMAL, PH_OFFSET, FEED_DRIFT, OXYGEN_STUCK = map(lot, range(41, 45))
#: Hours after the batch's first row, and the agitation then.
SPIKE = 50.0, 905.0


def export():
    """Lots 1 to 40 are the normal batches, and 41 to 44 those of faulty.csv. Each starts four days after the last."""
    frame = pd.concat([pd.read_csv(SAMPLES / name) for name in ("fermenter.csv", "faulty.csv")], ignore_index=True)
    numbers, hours = pd.factorize(frame.pop("batch"))[0] + 1, frame.pop("time [h]") - 0.5
    keys = {
        "Lot": list(map(lot, numbers)),
        "Timestamp": pd.Timestamp("2024-01-01") + pd.to_timedelta(96 * (numbers - 1) + hours, unit="h"),
        "Step": pd.cut(hours, [0, 18, 40, 68, 99], right=False, labels=STEPS).astype(str),
    }
    frame = pd.DataFrame(keys).join(frame.rename(columns=lambda name: TAG + name.split()[0]))
    frame.loc[(frame.Lot == ON_HOLD) & hours.between(17, 17.5), "Step"] = "HOLD"
    frame.loc[(frame.Lot == SPIKED) & (hours == SPIKE[0]), TAG + "agitation"] = SPIKE[1]
    return frame[(frame.Lot != CUT_SHORT) | (hours < 10)]


def outcomes():
    return pd.read_csv(SAMPLES / "outcomes.csv").assign(batch=list(map(lot, range(1, 41))))
