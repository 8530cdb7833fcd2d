"""The part of the schema that forecasts outcomes."""

from dlspp_cli.model_file.types import (
    NUMBER,
    SWITCH,
    TEXT,
    TEXTS,
    WHOLES,
    Array,
    Key,
    Maybe,
    Object,
    Several,
    floats,
    wholes,
)
from dlspp_cli.quality.conditions import Condition
from dlspp_cli.quality.design import Design
from dlspp_cli.quality.forecasts import Forecaster, Target
from dlspp_cli.quality.forest import Forest
from dlspp_cli.quality.predictor import Predictor
from dlspp_cli.quality.ranges import Ranges

_CONDITION = Object(Condition, name=Key("name", TEXT), unit=Key("unit", TEXT), categories=Key("categories", TEXTS))

_DESIGN = Object(
    Design,
    ends=Key("ends", WHOLES),
    windows=Key("windows", WHOLES),
    due=Key("due", WHOLES),
    columns=Key("columns", wholes(1)),
    course=Key("course", floats(2)),
    interval=Key("interval", Maybe(NUMBER)),
    clocked=Key("clocked", SWITCH),
    uneven=Key("uneven", SWITCH),
    conditions=Key("conditions", Several(_CONDITION)),
)

_RANGES = Object(
    Ranges,
    mean=Key("mean", floats(1)),
    scale=Key("scale", floats(1)),
    low=Key("low", floats(1)),
    high=Key("high", floats(1)),
    gappy=Key("gappy", Array("|b1", 1)),
    limit=Key("limit", NUMBER),
)

_FOREST = Object(
    Forest,
    roots=Key("roots", Array("<i4", 1)),
    feature=Key("feature", Array("<i4", 1)),
    value=Key("value", Array("<f4", 1)),
    children=Key("children", Array("<i4", 2)),
)

_PREDICTOR = Object(
    Predictor,
    ranges=Key("ranges", _RANGES),
    intercept=Key("intercept", NUMBER),
    coefficients=Key("coefficients", floats(1)),
    forest=Key("forest", Maybe(_FOREST)),
    forest_weight=Key("forest_weight", NUMBER),
    margin=Key("margin", NUMBER),
)

_TARGET = Object(
    Target,
    name=Key("name", TEXT),
    unit=Key("unit", TEXT),
    predictors=Key("predictors", Several(_PREDICTOR)),
    complete=Key("complete", Maybe(_PREDICTOR)),
)

FORECASTER = Object(Forecaster, design=Key("design", _DESIGN), targets=Key("targets", Several(_TARGET)))
