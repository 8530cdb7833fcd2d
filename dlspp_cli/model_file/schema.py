"""What a model file holds. The names in quotes are the format: changing one takes a new version and a migration."""

from dlspp_cli.align.alignment import Alignment
from dlspp_cli.align.clock import Clock
from dlspp_cli.align.jumps import UsualDuration
from dlspp_cli.align.methods.clock import ClockTracker, ClockWarp
from dlspp_cli.align.methods.indicator import IndicatorTracker, IndicatorWarp
from dlspp_cli.align.methods.linear import LinearWarp
from dlspp_cli.align.methods.open_end import PathTracker
from dlspp_cli.align.methods.steps import StepTracker, StepWarp
from dlspp_cli.align.methods.variation import Variation
from dlspp_cli.align.methods.warping import TimeWarp
from dlspp_cli.model_file.forecasts import FORECASTER
from dlspp_cli.model_file.inputs import INPUTS
from dlspp_cli.model_file.types import (
    NUMBER,
    RECORD,
    TEXT,
    TEXTS,
    WHOLE,
    WHOLES,
    ByName,
    Key,
    Maybe,
    Object,
    OneOf,
    Several,
    floats,
    wholes,
)
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.contrasts import ContrastNorm
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.norm import Norm
from dlspp_cli.monitor.progress import Timing
from dlspp_cli.prepare.scaling import Scaling

VERSION = 3

_SCALING = Object(Scaling, mean=Key("mean", floats(2)), scale=Key("scale", floats(2)), far=Key("far", NUMBER))

_VARIATION = Object(
    Variation,
    weights=Key("weights", floats(1)),
    autocorrelation=Key("autocorrelation", floats(3)),
    offset_and_gain=Key("offset_and_gain", floats(3)),
    discount=Key("discount", floats(3)),
    unmixing=Key("unmixing", floats(3)),
)

_TIME_WARP = Object(
    TimeWarp,
    samples=Key("samples", WHOLE),
    columns=Key("columns", wholes(1)),
    centre=Key("centre", floats(1)),
    weight=Key("weight", floats(1)),
    typical=Key("typical", floats(2)),
    variation=Key("variation", _VARIATION),
)

_WARPS = {
    "clock": Object(
        ClockWarp,
        usual_start=Key("usual_start", NUMBER),
        slack=Key("slack", WHOLE),
        typical=Key("typical", floats(2)),
        scale=Key("scale", floats(1)),
        time_warp=Key("time_warp", Maybe(_TIME_WARP)),
    ),
    "linear": Object(LinearWarp, samples=Key("samples", WHOLE)),
    "steps": Object(StepWarp, recipe=Key("recipe", WHOLES), lengths=Key("lengths", WHOLES)),
    "indicator": Object(
        IndicatorWarp,
        column=Key("column", WHOLE),
        sign=Key("sign", NUMBER),
        levels=Key("levels", floats(1)),
        marks=Key("marks", floats(1)),
        trajectory=Key("trajectory", floats(1)),
        coverage=Key("coverage", NUMBER),
    ),
    "time-warp": _TIME_WARP,
}

_TRACKERS = {
    "clock": Object(ClockTracker, samples=Key("samples", WHOLE)),
    "steps": Object(
        StepTracker, recipe=Key("recipe", WHOLES), table=Key("table", wholes(1)), ends=Key("ends", wholes(1))
    ),
    "indicator": Object(
        IndicatorTracker,
        column=Key("column", WHOLE),
        sign=Key("sign", NUMBER),
        low=Key("low", floats(1)),
        high=Key("high", floats(1)),
    ),
    "path": Object(PathTracker, reference=Key("reference", _SCALING)),
}

_CLOCK = Object(Clock, interval=Key("interval", Maybe(NUMBER)), origin=Key("origin", Maybe(NUMBER)))
_DURATION = Object(UsualDuration, median=Key("median", NUMBER), spread=Key("spread", NUMBER))

_ALIGNMENT = Object(
    Alignment,
    method=Key("method", TEXT),
    samples=Key("samples", WHOLE),
    warp=Key("warp", Maybe(OneOf(_WARPS))),
    tracker=Key("tracker", OneOf(_TRACKERS)),
    clock=Key("clock", _CLOCK),
    longest=Key("longest", NUMBER),
    steps=Key("steps", TEXTS),
    duration=Key("duration", Maybe(_DURATION)),
)

_CONTRASTS = Object(ContrastNorm, scale=Key("scale", floats(2)), precision=Key("precision", floats(4)))

_TIMING = Object(
    Timing,
    ends=Key("ends", wholes(1)),
    usual=Key("usual", floats(2)),
    deviation=Key("deviation", floats(1)),
    last_sample=Key("last_sample", NUMBER),
    last_deviation=Key("last_deviation", NUMBER),
    finish=Key("finish", WHOLE),
    density=Key("density", NUMBER),
)

_NORM = Object(
    Norm,
    centres=Key("centres", floats(2)),
    scale=Key("scale", floats(1)),
    axes=Key("axes", floats(2)),
    explains=Key("explains", floats(1)),
    gain=Key("gain", NUMBER),
    left=Key("left", floats(1)),
    usual_distance=Key("usual_distance", NUMBER),
    distance_deviation=Key("distance_deviation", NUMBER),
    edges=Key("edges", floats(2)),
    excess=Key("excess", floats(2)),
)

_BASELINE = Object(
    Baseline,
    scalings=Key("scalings", Several(_SCALING)),
    ends=Key("ends", wholes(1)),
    rows=Key("rows", wholes(1)),
    components=Key("components", wholes(1)),
    eigenvalues=Key("eigenvalues", floats(2)),
    loadings=Key("loadings", floats(3)),
    precision=Key("precision", floats(3)),
    slow_precision=Key("slow_precision", floats(3)),
    surprise=Key("surprise", wholes(2)),
    contrasts=Key("contrasts", Maybe(_CONTRASTS)),
    timing=Key("timing", Maybe(_TIMING)),
    norms=Key("norms", Several(_NORM)),
    slack=Key("slack", ByName(floats(1))),
)

MODEL = Object(
    Model,
    expected=Key("inputs", INPUTS),
    alignment=Key("alignment", _ALIGNMENT),
    baseline=Key("baseline", _BASELINE),
    limits=Key("limits", floats(2)),
    thresholds=Key("thresholds", ByName(NUMBER)),
    parameters=Key("parameters", RECORD),
    record=Key("record", RECORD),
    trained_on=Key("trained_on", WHOLES),
    usual_peaks=Key("usual_peaks", Maybe(floats(1))),
    leniency=Key("leniency", Maybe(floats(2))),
    forecaster=Key("forecaster", Maybe(FORECASTER)),
)
