"""Alarms in the plant's words: its names, units and clock."""

from collections.abc import Iterable

from dlspp_cli.data.batches import clock_text
from dlspp_cli.monitor.alarms import UNKNOWN_STEP, Alarm
from dlspp_cli.monitor.detectors.base import Cause
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch
from dlspp_cli.runtime.notes import counted
from dlspp_cli.write.text import Columns, Record, as_columns, duration_unit, name_and_unit, readable

#: The columns of the alarms' table, and their types.
ALARM_COLUMNS = {
    **{"batch": str, "onset": int, "raised": int, "end": int, "phase": int, "kind": str, "severity": float},
    **{"variables": str, "onset_time": object, "raised_time": object, "description": str},
}
_CONTRIBUTION_COLUMNS = ("batch", "raised", "kind", "variable", "contribution", "from_normal", "unit")
#: For each sign of a cause: its words, and those for an amount that is negative and positive.
_WORDS = {
    "out of band": ("{name} {amount} {way} normal", "below", "above"),
    "out of line": ("{name} out of line with the others ({amount} {way} normal)", "below", "above"),
    "step": ("{name} stepped {way} by {amount}", "down", "up"),
    "trend": ("{name} {way} by {amount} against its normal course", "falling", "rising"),
    "highest": ("{name} peaked {amount} {way} normal", "below", "above"),
    "lowest": ("{name} bottomed out {amount} {way} normal", "below", "above"),
    "spread": ("{name} {amount} times as unsteady as normal", "", ""),
}


def variables_of(model: Model, alarm: Alarm) -> list[str]:
    if alarm.kind == UNKNOWN_STEP:
        return [str(model.expected.roles.step)]
    return [model.variables[cause.variable] for cause in alarm.causes]


def cause_text(model: Model, cause: Cause) -> str:
    name, unit = _name_and_unit(model, cause.variable)
    if cause.sign == "stuck":
        return f"{name} stuck at {cause.size:.6g} {unit}".strip()
    words, *ways = _WORDS[cause.sign]
    amount = f"{_rounded(abs(cause.size))} {unit if cause.sign != 'spread' else ''}".strip()
    return words.format(name=name, amount=amount, way=ways[cause.size > 0])


def reasons(model: Model, alarm: Alarm) -> list[str]:
    """The likeliest first."""
    if alarm.kind == UNKNOWN_STEP:
        return [f"{model.expected.roles.step} is at a level that no normal batch had"]
    if alarm.causes:
        return [cause_text(model, cause) for cause in alarm.plain_causes]
    return [f"{_duration_text(model, abs(alarm.ticks))} {'longer' if alarm.ticks > 0 else 'shorter'} than normal"]


def time_text(model: Model, time: float | None) -> str | float | None:
    return None if time is None else clock_text(model.expected.roles, time)


def alarm_sentence(model: Model, alarm: Alarm) -> str:
    when = "" if alarm.raised_time is None else f" (time {time_text(model, alarm.raised_time)})"
    return (
        f"Alarm in batch {alarm.batch} at sample {alarm.raised}{when}, phase {alarm.phase} ({alarm.kind}, since sample "
        f"{alarm.onset}): {'; '.join(reasons(model, alarm))}."
    )


def alarm_record(model: Model, alarm: Alarm) -> Record:
    causes = [
        {"variable": model.variables[variable], "sign": sign, "size": size, "unit": _name_and_unit(model, variable)[1]}
        for variable, sign, size in alarm.causes
    ]
    return {name: getattr(alarm, name) for name in ("onset", "raised", "end", "phase", "kind", "severity")} | {
        "variables": variables_of(model, alarm),
        "onset_time": time_text(model, alarm.onset_time),
        "raised_time": time_text(model, alarm.raised_time),
        "description": "; ".join(reasons(model, alarm)),
        "causes": causes,
    }


def alarm_table(model: Model, runs: Iterable[RunningBatch]) -> Columns:
    records = [
        alarm_record(model, alarm) | {"batch": run.name, "variables": "; ".join(variables_of(model, alarm))}
        for run in runs
        for alarm in run.alarms
    ]
    return as_columns(records, ALARM_COLUMNS)


def contribution_table(model: Model, runs: Iterable[RunningBatch]) -> Columns:
    """Each variable's share of each alarm that names any, and how far from normal it was when that was raised."""
    units = [_name_and_unit(model, variable)[1] for variable in range(len(model.variables))]
    rows = [
        (run.name, alarm.raised, alarm.kind, *own)
        for run in runs
        for alarm in run.alarms
        if alarm.causes
        for own in zip(
            model.variables, (alarm.blame / alarm.blame.sum()).tolist(), alarm.away.tolist(), units, strict=True
        )
    ]
    return {name: [row[place] for row in rows] for place, name in enumerate(_CONTRIBUTION_COLUMNS)}


def _name_and_unit(model: Model, variable: int) -> tuple[str, str]:
    return name_and_unit(model.variables[variable], model.expected.units[variable])


def _rounded(amount: float) -> str:
    return readable(float(f"{amount:.2g}"))


def _duration_text(model: Model, ticks: float) -> str:
    roles, interval = model.expected.roles, model.alignment.clock.interval
    if interval is None or not (roles.timestamps or roles.time_of_day):
        return counted(round(ticks), "sample")
    seconds = ticks * interval
    size, unit = duration_unit(roles, seconds)
    return f"{_rounded(seconds / size)} {unit}"
