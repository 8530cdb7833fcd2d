"""From the JSON of each released format to that of the next."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlspp_cli.model_file.inputs import inputs_of_format_1
from dlspp_cli.model_file.types import floats, wholes

Json = dict[str, Any]


def _from_format_1(model: Json) -> Json:
    timeline, record, inputs = model["timeline"], model["record"], inputs_of_format_1(model)
    kinds, method = ("sudden", "shift", "offset", "mismatch", "stuck"), record["alignment"]
    return {
        "inputs": inputs,
        "alignment": {name: timeline[name] for name in ("samples", "clock", "longest", "steps")}
        | {"method": method, "warp": None, "tracker": _tracker_of_format_1(timeline), "duration": None},
        "baseline": model["baseline"]
        | {"scalings": [model["baseline"]["scaling"]], "contrasts": None, "timing": None, "norms": []},
        "limits": model["limits"],
        "thresholds": dict(zip(kinds, floats(1).read(model["thresholds"]).tolist(), strict=True)),
        # It kept only what the settings came to.
        "parameters": record["settings"]
        | {"align": "auto" if method == "none" else method, "indicator": inputs["indicator"], "keep_batches": ["all"]},
        "record": record | {"set_aside": [], "groups": 1, "latest": None},
        "trained_on": [],
        "usual_peaks": None,
        "leniency": None,
    }


def _tracker_of_format_1(timeline: Json) -> Json:
    guide: Json = timeline["guide"]
    if guide["type"] != "Schedule":
        return guide | {"kind": {"Indicator": "indicator", "Warp": "path"}[guide["type"]]}
    if not timeline["steps"]:
        return {"kind": "clock", "samples": timeline["samples"]}
    return guide | {"kind": "steps", "recipe": wholes(1).read(guide["recipe"]).tolist()}


def _from_format_2(model: Json) -> Json:
    no_tails = dict.fromkeys(("edges", "excess"), floats(2).write(np.empty((2, 0))))
    norms = [norm | no_tails for norm in model["baseline"]["norms"]]
    model = model | {"baseline": model["baseline"] | {"norms": norms, "slack": {}}, "forecaster": None}
    if "duration" in (thresholds := model["thresholds"]):  # its last chart also judged an early end
        model["thresholds"] = thresholds | {"early end": thresholds["duration"]}
        for name, array in (("usual_peaks", floats(1)), ("leniency", floats(2))):
            by_chart = array.read(model[name])
            model[name] = array.write(np.concatenate([by_chart, by_chart[..., -1:]], axis=-1))
    return model


#: By the version that each one reads.
MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: _from_format_1, 2: _from_format_2}
