"""The part of the schema that says how new data is read."""

from typing import Any

from dlspp_cli.data.batches import Roles
from dlspp_cli.model_file.types import NUMBER, SWITCH, TEXT, TEXTS, Key, Maybe, Object
from dlspp_cli.read.expected import Expected

_ROLES = Object(
    Roles,
    batch=Key("batch", Maybe(TEXT)),
    time=Key("time", Maybe(TEXT)),
    step=Key("step", Maybe(TEXT)),
    timestamps=Key("timestamps", SWITCH),
    time_of_day=Key("time_of_day", SWITCH),
    date=Key("date", Maybe(TEXT)),
    date_order=Key("date_order", Maybe(TEXT)),
    utc_offset=Key("utc_offset", Maybe(NUMBER)),
    step_guessed=Key("step_guessed", SWITCH),
    tag=Key("tag", Maybe(TEXT)),
    value=Key("value", Maybe(TEXT)),
    time_format=Key("time_format", Maybe(TEXT)),
    timezone=Key("timezone", Maybe(TEXT)),
    step_interval=Key("step_interval", Maybe(NUMBER)),
    quality=Key("quality", Maybe(TEXT)),
    good=Key("good", TEXTS),
    rare=Key("rare", TEXTS),
    batch_when=Key("batch_when", Maybe(TEXT)),
    batch_start=Key("batch_start", Maybe(TEXT)),
    first_step=Key("first_step", Maybe(TEXT)),
    batch_pause=Key("batch_pause", Maybe(TEXT)),
)

INPUTS = Object(
    Expected,
    roles=Key("roles", _ROLES),
    variables=Key("variables", TEXTS),
    units=Key("units", TEXTS),
    missing=Key("missing", TEXTS),
    steps=Key("steps", TEXTS),
    indicator=Key("indicator", Maybe(TEXT)),
)


def inputs_of_format_1(model: dict[str, Any]) -> dict[str, Any]:
    """This part, from a whole model of format 1."""
    guide = model["timeline"]["guide"]
    return {
        "roles": _ROLES.write(Roles()) | model["roles"],
        "variables": model["variables"],
        "units": model["units"],
        "missing": model["missing"],
        "steps": model["timeline"]["steps"],
        "indicator": model["variables"][guide["column"]] if guide["type"] == "Indicator" else None,
    }
