"""The charts and sections on where the boundaries lie, and on how many there are."""

from collections.abc import Mapping, Sequence

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.choose.count import Count
from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.pipeline.split import Split
from dlspp_cli.report.blocks import Block, Bullets, Chart, Gallery, Hint, Section, Terms
from dlspp_cli.report.charts import LOGARITHMIC, guide, over_time, plot, whole_ticks, with_rows
from dlspp_cli.report.colours import GREY, INK, colour
from dlspp_cli.report.terms import meanings
from dlspp_cli.report.time_axis import TimeAxis
from dlspp_cli.runtime.notes import Note, counted
from dlspp_cli.write.descriptions import in_a_row
from dlspp_cli.write.tables import drops
from dlspp_cli.write.text import Record, readable

_LEAST_EVIDENCE = 0.1
_EVIDENCE = (
    "Each cut that the search proposed was tested between its neighbours, and kept if its evidence reached the dashed "
    f"line. Less than {_LEAST_EVIDENCE} is drawn at that height."
)


def timeline(title: str, partitions: Mapping[str, Ends], aligned: Aligned, axis: TimeAxis) -> Chart:
    """Partitions lined up in time, above the recipe steps if there are any."""

    def bars(row: int, word: str, ends: Ends, names: Sequence[str], shades: list[str] | str) -> Record:
        stretches = axis.stretches(ends, names)
        return {
            "type": "bar",
            "orientation": "h",
            "y": [row] * len(ends),
            "base": [one["from"] for one in stretches],
            "x": [one["to"] - one["from"] for one in stretches],
            "text": [one["name"] for one in stretches],
            "tips": [
                f"{word} {one['name']}\n{axis.span_text(*span)}"
                for one, span in zip(stretches, spans(ends), strict=True)
            ],
            "textposition": "inside",
            "textangle": 0,
            "insidetextanchor": "middle",
            "textfont": {"color": INK},
            "marker": {"color": shades, "line": {"color": "white", "width": 1}},
        }

    rows = list(partitions)
    traces = [
        bars(row, "phase", ends, (), [colour(phase, 0.4) for phase in range(len(ends))])
        for row, ends in enumerate(partitions.values())
    ]
    if aligned.step_ends:
        traces.append(bars(len(rows), "step", aligned.step_ends, aligned.recipe, "#dde2e8"))
        rows.append("recipe steps")
    chart = plot(title, traces, barmode="overlay", uniformtext={"minsize": 11, "mode": "hide"})
    return with_rows(over_time(chart, marked=False), rows, 34)


def unclear_notes(found: Split, word: str = "phase") -> list[Note]:
    if not found.count or found.count.clear:
        return []
    others = in_a_row(list(map(str, found.count.runners_up))).replace(" and ", " or ")
    return [Note("unclear", "found", f"The number of {word}s is not clear-cut: {others} would fit nearly as well.")]


def reason_blocks(lines: Sequence[str], word: str = "phase") -> list[Block]:
    """Lines such as 'C = 4: why', and what their letters mean."""
    letters = meanings(line.partition(" = ")[0] for line in lines)
    return [
        Bullets([line.replace("phase", word) for line in lines]),
        Terms({letter: text.replace("phase", word) for letter, text in letters.items()}),
    ]


def count_section(found: Split, reasons: Sequence[str], axis: TimeAxis, cost: str, word: str = "phase") -> Section:
    method, own = found.curve.method, found.settings.method
    curve = (
        f"The cost of the {method} search always falls as {word}s are added. The ring marks this result; it is off the "
        "curve where that search cuts elsewhere."
    ) + f" Give --max-phases for the {own} search's own curve." * (method != own)
    placed = f"These cuts gave the count, and the {own} search then placed its own."
    return Section(
        f"How many {word}s?",
        *reason_blocks(reasons, word),
        *(evidence_blocks(found.count, axis) if found.count else ()),
        placed if found.count and found.count.ends != found.ends else None,
        Hint(curve),
        curve_charts([Trial.of(found, None)], [method], cost, word),
        Terms.of(cost),
    )


def evidence_blocks(count: Count, axis: TimeAxis, name: str = "") -> list[Block]:
    """The evidence for each cut that was tested, at its time."""
    traces = [
        {
            "name": title,
            "x": [axis.edges[cut.place] for cut in cuts],
            "y": [max(cut.evidence, _LEAST_EVIDENCE) for cut in cuts],
            "tips": [
                f"{title}: a cut at {axis.text(axis.start_of(cut.place))}\n{cut.evidence:,.2f} times what is needed"
                for cut in cuts
            ],
            "mode": "markers",
            "marker": {"size": size, "color": shade},
        }
        for cuts, title, size, shade in ((count.kept, "kept", 11, colour(0)), (count.dropped, "left out", 7, GREY))
        if cuts
    ]
    traces.append(guide("needed", axis.edges[[0, -1]].tolist(), [1, 1]))
    chart = plot(
        "Evidence for each cut" + f", with {name}" * bool(name), traces, y="times what is needed", yaxis=LOGARITHMIC
    )
    return [Hint(_EVIDENCE), over_time(chart)]


def curve_charts(trials: Sequence[Trial], names: Sequence[str], cost: str, word: str = "phase") -> Gallery:
    """The cost against the count, and what each added phase saves. A ring marks the chosen partition."""
    costs: list[Record] = []
    savings: list[Record] = []
    for index, (trial, name) in enumerate(zip(trials, names, strict=True)):
        saved = [drop if drop and drop > 0 else None for drop in drops(trial.curve.costs)]
        look = {
            "mode": "lines+markers",
            "line": {"color": colour(index)},
            "marker": {"size": 5, "color": colour(index)},
        }
        ring: Record = {"mode": "markers", "x": [trial.phases], "hoverinfo": "skip"}
        ring["marker"] = {"symbol": "circle-open", "size": 14, "color": colour(index), "line": {"width": 2}}
        costs += [_curve(name, trial.curve.costs, cost, word) | look, ring | {"y": [trial.split.cost]}]
        savings.append(_curve(name, saved, "drop", word) | look)
        if trial.on_curve:
            savings.append(ring | {"y": [saved[trial.phases - 1]]})
        if trial.held_out:
            dotted = {"mode": "lines", "line": {"color": colour(index), "dash": "dot"}}
            costs.append(_curve(f"{name}, held out", trial.held_out, cost, word) | dotted)
    x, ticks = f"number of {word}s", whole_ticks(max(len(trial.curve.costs) for trial in trials))
    return Gallery(
        [
            plot(f"Cost by number of {word}s", costs, x, cost, xaxis=ticks),
            plot(f"Drop per added {word}", savings, x, f"drop in {cost}", xaxis=ticks, yaxis=LOGARITHMIC),
        ]
    )


def _curve(name: str, values: Sequence[float | None], what: str, word: str) -> Record:
    tips = [f"{name}, {counted(count, word)}\n{what}: {readable(value)}" for count, value in enumerate(values, 1)]
    return {"name": name, "x": list(range(1, len(values) + 1)), "y": values, "tips": tips}
