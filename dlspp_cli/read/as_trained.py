"""New batches, brought to the variables, steps and clock of the training batches."""

from dataclasses import replace
from typing import Any

import numpy as np

from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.load import as_batches
from dlspp_cli.read.missing import blank_out, numeric_codes
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.labels import step_numbers
from dlspp_cli.read.spelling.names import match
from dlspp_cli.read.steps import with_step, without_step


def read_as_trained(source: Any, reading: ReadSettings, expected: Expected) -> tuple[Batches, list[int]]:
    """Whatever `read_batches` takes or gives, and the variables that it lacks, which are gaps throughout.

    The batches lose their times unless those count in the units of training.
    """
    batches = as_batches(source, reading, expected)
    batches = _with_trained_step(batches, expected)
    roles = batches.roles
    unasked = [name for name, role in roles.unused if role == "not asked for"]
    places, notes = expected.columns(batches.variables, batches.units, unasked)
    expected.require_steps(roles.step)
    on_clock = expected.shares_clock(roles.time, roles.in_seconds)
    columns = [place or 0 for place in places]
    absent = [own for own, place in enumerate(places) if place is None]
    codes = numeric_codes(ReadSettings(missing=tuple(set(expected.missing) - set(batches.missing))))

    def load(index: int) -> Batch:
        batch = batches.load(index)
        values = batch.values.take(columns, axis=1)
        values[:, absent] = np.nan
        return replace(
            batch, values=blank_out(values, codes) if codes else values, time=batch.time if on_clock else None
        )

    brought = replace(
        batches.noting(*notes),
        variables=expected.variables,
        units=expected.units,
        load=load,
        roles=roles if on_clock else replace(roles, time=None),
        cube=None,
        complete=False,
    )
    return with_step_numbers(brought, expected.steps), absent


def _with_trained_step(batches: Batches, expected: Expected) -> Batches:
    """Batches that were read by themselves may have guessed at their step otherwise than training did."""
    own, trained = batches.roles.step, expected.roles.step if expected.steps else None
    if own and (match(own, expected.variables) or (batches.roles.step_guessed and not match(own, [trained or ""]))):
        batches, own = without_step(batches), None
    if not own and trained and (name := match(trained, batches.variables)):
        batches = with_step(batches, batches.variables.index(name), None)
    guessed = bool(batches.roles.step) and expected.roles.step_guessed
    return replace(batches, roles=replace(batches.roles, step_guessed=guessed))


def with_step_numbers(batches: Batches, steps: tuple[str, ...]) -> Batches:
    """Batches whose steps count as `steps` do, -1 being any other. Without `steps` they have none."""
    if batches.steps == steps:
        return batches
    numbers = np.append(step_numbers(batches.steps, steps), -1)

    def load(index: int) -> Batch:
        batch = batches.load(index)
        return replace(batch, steps=numbers[batch.steps] if steps else None)

    return replace(batches, load=load, steps=steps)
