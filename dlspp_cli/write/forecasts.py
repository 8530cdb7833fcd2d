"""Forecasts as lines, tables and records."""

from collections.abc import Iterable, Iterator, Sequence
from math import floor, log10

from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch
from dlspp_cli.quality.forecasts import Forecast
from dlspp_cli.quality.predictor import COVERED
from dlspp_cli.quality.validation import falls_off
from dlspp_cli.write.text import Columns, Record, amount, as_columns, name_and_unit

FORECAST_COLUMNS = {
    "batch": str,
    "target": str,
    "phase": int,
    "predicted": float,
    "low": float,
    "high": float,
    "sample": int,
    "doubtful": bool,
    "doubt": str,
}
_DOUBTS = {
    "alarm": "the batch has alarmed",
    "unlike": "the batch is unlike those that were learned from",
    "incomplete": "a variable or condition is missing",
}


def forecast_record(forecast: Forecast) -> Record:
    record = forecast._asdict() | {"doubtful": bool(forecast.doubt)}
    return {name: record[name] for name in FORECAST_COLUMNS if name != "batch"}


def forecast_table(runs: Iterable[RunningBatch]) -> Columns:
    forecasts = [one._asdict() | {"doubtful": int(bool(one.doubt))} for run in runs for one in run.forecasts]
    return as_columns(forecasts, FORECAST_COLUMNS)


def forecast_sentence(model: Model, forecast: Forecast) -> str:
    (name, unit), (value, interval) = _name_and_unit(model, forecast), _figures(forecast)
    when = "is finished" if forecast.revised else f"after phase {forecast.phase}"
    doubt = f" Doubtful: {_DOUBTS[forecast.doubt]}." if forecast.doubt else ""
    return (
        f"Batch {forecast.batch} {when}: {name} {f'{value} {unit}'.strip()} ({COVERED:.0%} interval {interval}).{doubt}"
    )


def forecast_brief(model: Model, forecast: Forecast) -> str:
    name, unit = _name_and_unit(model, forecast)
    return f"{name} {_figures(forecast)[0]} {unit}".strip() + " (doubtful)" * bool(forecast.doubt)


def forecast_summary(model: Model, runs: Sequence[RunningBatch]) -> Columns:
    """For people: each batch's latest forecasts."""
    latest = [one for run in runs for one in latest_forecasts(run)]
    return {"batch": [one.batch for one in latest], **forecasts_in_words(model, latest)}


def latest_forecasts(run: RunningBatch) -> list[Forecast]:
    return [one for one in run.forecasts if one.phase == run.forecasts[-1].phase]


def forecasts_in_words(model: Model, forecasts: Sequence[Forecast]) -> Columns:
    return {
        "after phase": [one.phase for one in forecasts],
        "target": [_name_and_unit(model, one)[0] for one in forecasts],
        "forecast": [f"{_figures(one)[0]} {_name_and_unit(model, one)[1]}".strip() for one in forecasts],
        f"{COVERED:.0%} interval": [_figures(one)[1] for one in forecasts],
        "doubtful, as": [_DOUBTS.get(one.doubt, "") for one in forecasts],
    }


def forecast_findings(record: Record) -> Iterator[str]:
    """What `fit` measured of its predictors."""
    for target in record.get("targets", ()):
        (name, unit), last = name_and_unit(target["target"]), target["by_phase"][-1]
        margin, scores = amount(last["margin"], unit, 2), ", ".join(f"{one['r2']:z.2f}" for one in target["by_phase"])
        if target["skill"]:
            yield f"Forecasts of {name}: held-out R² {scores} by phase; in the end, {COVERED:.0%} within {margin}."
            if falls_off(target["r2_forward"], last["r2"]):
                yield f"Forward in time, R² is only {target['r2_forward']:z.2f}: its intervals may not hold."
        else:
            yield f"Forecasts of {name} do no better than its mean (held-out R² {last['r2']:z.2f}), to within {margin}."


def _name_and_unit(model: Model, forecast: Forecast) -> tuple[str, str]:
    assert model.forecaster is not None
    return next(name_and_unit(one.name, one.unit) for one in model.forecaster.targets if one.name == forecast.target)


def _figures(forecast: Forecast) -> tuple[str, str]:
    """With as many decimals as show the interval's width to two digits."""
    width = forecast.high - forecast.low
    spelled = f"z,.{max(1 - floor(log10(width)), 0)}f" if 1e-4 < width < 1e12 else ".4g"
    return f"{forecast.predicted:{spelled}}", f"{forecast.low:{spelled}} to {forecast.high:{spelled}}"
