"""The words that dlspp gives a meaning of its own. A page explains each where it appears."""

from collections.abc import Iterable

TERMS = {
    # Phases and segments
    "C": "the number of phases",
    "A": "the number of components, which are patterns in which the variables move together",
    "d": "the number of lags, which are earlier samples that are modelled with each sample",
    "L": "the fewest samples between two boundaries",
    "G": "what the phases' models leave unexplained, per sample; the lower, the closer the fit",
    "cost": "what the model of that stretch leaves unexplained",
    "explained": "the share of the differences between batches that the phase's components account for",
    "leading variables": "those that weigh most in the phase's components",
    "strength": "how much the cost would rise without the boundary",
    "evidence": "how clear a cut is, in multiples of what it needs; it is kept from 1 up",
    "correlations": "r is a correlation across the batches, before and after; a variable enters or leaves when the "
    "components come to explain more, or less, than half of it",
    "found in": "the share of the resampled histories that have a boundary nearby",
    "elbow": "the number of phases past which another one no longer pays",
    "clear": "whether no other number comes close",
    "weakest kept": "the evidence for the least certain boundary, in multiples of what it needs",
    "best left out": "the evidence for the best cut that was not made",
    "held out": "G on batches that the models were not fitted to",
    # The review
    "score": "how far the batch lies from the normal ones, by a model that never saw it; over 1 is abnormal",
    "group": "batches that are alike, such as a campaign or a product; each group is judged by itself",
    "most like": "the batches that resemble it most",
    # Quality
    "R²": "the share of the outcome's variance that is predicted, in batches that the model never saw; 0 is the mean's",
    "R² forward": "the same for the later half of the batches, each predicted from earlier ones alone",
    "RMSE": "the usual size of a prediction's error",
    "decided by": "the first phase after which nine tenths of the best R² are reached",
    "explains": "the share of the outcome's variance that the driver adds to those above it",
    # The monitor
    "severity": "the highest alarm level reached; an alarm is raised over 1",
    "alarm level": "the highest of the monitor's checks, in multiples of its threshold",
    "onset": "when the fault is estimated to have begun",
    "alarm at": "when the monitor raised the alarm",
    "unwatched": "over a tenth of its rows could not be scored",
    "unfinished": "it has not come as far as normal batches do",
    "T²": "how far the batch is off along the usual patterns of variation",
    "Q": "how far it is off in ways that the usual patterns do not explain",
    "combined index": "T² and Q, each as a share of its limit, added up",
    "contribution": "how much of the alarm level a variable accounts for",
    # The kinds of alarm
    "sudden": "a large fault, for several rows running",
    "shift": "a small, lasting shift or drift of the variables together",
    "offset": "one variable stays off its normal course",
    "bias": "one variable stays off what the others imply",
    "mismatch": "a variable is out of line with the others, or with its own past",
    "stuck": "a sensor repeats one value",
    "change": "a variable steps within the batch",
    "profile": "the levels, trends or spreads of a whole phase or batch are unusual",
    "extreme": "a peak is too high, or is missing",
    "feature": "one level, trend, spread or peak lies beyond those of normal batches",
    "duration": "a phase or step overruns, or the batch stopped early",
    "step": "the recipe step is one that no normal batch had",
}


def meanings(words: Iterable[str]) -> dict[str, str]:
    """Of those that are terms. A heading may have its unit in brackets."""
    return {term: TERMS[term] for word in words if (term := word.partition(" [")[0]) in TERMS}
