"""A review in words."""

from math import ceil, floor, log10

from dlspp_cli.data.phases import spans
from dlspp_cli.pipeline.review import Review, Reviewed
from dlspp_cli.review.reasons import Reason
from dlspp_cli.runtime.notes import counted, listing
from dlspp_cli.write.text import Columns, SpanText, duration_unit, name_and_unit, sample_span

_SENTENCES = {
    "level": "{name} {observed}, usually {usual}",
    "out of line": "{name} {observed} (usually {usual}) is out of line with the rest of the batch",
    "spread": "{name} varies by {observed}, usually by {usual}",
    "mismatch": "{name} does not move with the other variables; it varies by {observed}, usually by {usual}",
    "highest": "{name} peaks at {observed}, usually at {usual}",
    "lowest": "{name} dips to {observed}, usually to {usual}",
    "stuck": "{name} is stuck, at {observed} on average; usually {usual}",
}


def review_headline(review: Review) -> str:
    abnormal, count = sum(batch.abnormal for batch in review.batches), counted(len(review.batches), "batch")
    return (
        f"{abnormal:,} of {count} {'is' if abnormal == 1 else 'are'} abnormal."
        if abnormal
        else f"All {count} look normal."
    )


def review_findings(review: Review, phases: str = "") -> list[str]:
    """What holds for the history as a whole. `phases` is a sentence that says where they lie, if not by sample."""
    groups: dict[int, list[str]] = {}
    for name, group in review.groups.items():
        groups.setdefault(group, []).append(name)
    lines = []
    if len(groups) > 1:
        members = "; ".join(f"{group + 1}: {listing(names, 3)}" for group, names in sorted(groups.items()))
        lines.append(
            f"There are {len(groups)} groups, such as campaigns or products, each judged by itself ({members})."
        )
    if review.drifting:
        lines.append(f"The process drifts over the history, most in {listing(review.drifting, 3)}. That is no fault.")
    phases = phases or f"The phases end at samples {listing(review.ends, 12)}."
    return [*lines, f"The most typical batch is {review.typical}. {phases}"]


def abnormal_summary(review: Review) -> Columns:
    """The abnormal batches, the worst first."""
    worst = sorted((batch for batch in review.batches if batch.abnormal), key=lambda batch: -batch.score)
    return {
        "batch": [batch.batch for batch in worst],
        "score": [f"{ceil(10 * batch.score) / 10:.1f}" for batch in worst],
        **({"group": [batch.group for batch in worst]} if review.verdicts.groups.any() else {}),
        "why": [reason_texts(review, batch) for batch in worst],
        "most like": [", ".join(batch.nearest) for batch in worst],
    }


def reason_texts(review: Review, batch: Reviewed, when: SpanText = sample_span) -> tuple[str, ...]:
    """`when` words a part of a phase, given as the 0-based samples [start, end)."""
    return tuple(_reason_text(review, reason, when) for reason in batch.reasons)


def _reason_text(review: Review, reason: Reason, when: SpanText) -> str:
    batches = review.history.normal.batches
    if reason.kind == "unusable":
        return (
            f"it cannot be aligned, as the notes say; it has {reason.observed:,.0f} rows, usually {reason.usual:,.0f}"
        )
    whole = (reason.start - 1, reason.end) == spans(review.ends)[reason.phase - 1]
    where = f"phase {reason.phase}" + f", {when(reason.start - 1, reason.end)}" * (not whole)
    if reason.variable is None:
        size, unit = duration_unit(batches.roles, reason.usual)
        observed, usual = _figures(reason.observed / size, reason.usual / size, reason.deviation / size, unit)
        return f"{where}{',' * (not whole)} took {observed}, usually {usual}"
    name, unit = name_and_unit(reason.variable, batches.units[batches.variables.index(reason.variable)])
    observed, usual = _figures(reason.observed, reason.usual, reason.deviation, unit)
    what = _SENTENCES[reason.kind].format(name=name, observed=observed, usual=usual)
    also = f" (likewise in phase{'s' * (len(reason.also_in) > 1)} {listing(reason.also_in)})" * bool(reason.also_in)
    return f"{where}: {what}{also}"


def _figures(observed: float, usual: float, deviation: float, unit: str) -> tuple[str, str]:
    """With as many decimals as show the deviation, or else the difference, to two digits."""
    finest = max(deviation, abs(observed - usual) / 100) or abs(usual) or 1.0
    spelled = f"z,.{max(1 - floor(log10(finest)), 0)}f" if 1e-7 < finest < 1e12 else ".6g"
    return f"{observed:{spelled}} {unit}".rstrip(), f"{usual:{spelled}} ± {deviation:{spelled}}"
