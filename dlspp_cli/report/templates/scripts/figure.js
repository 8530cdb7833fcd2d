// From a chart's spec to what plotly draws.
//
// A builder gives a figure: `traces`, and any of `layout`, `rows` (names down the y axis), `range` (of time), `marks`,
// `events` and `batch` (the one that it shows). A trace may have `tips` and `batches`, by point.

const builders = {
  plot(spec) {
    const { traces, batch } = withPickedPoint(spec.traces);
    const range = spec.timed ? page.axis.range : undefined;
    return { traces, batch, range, layout: spec.layout, rows: spec.rows, marks: spec.marked ? page.marks : undefined };
  },
};

const MARGIN = { r: 14, t: 10, b: 48 };
const LEGEND_WIDTH = 250;

function rowsOf(figure, spec, width) {
  return figure.rows && rowAxis(figure.rows, spec.rowHeight ?? 20, width);
}

function heightOf(figure, spec, width) {
  const rows = rowsOf(figure, spec, width);
  return (rows ? rows.height + MARGIN.t + MARGIN.b : spec.height) + markHeight(figure.marks);
}

// Without `draggable` a finger on the chart scrolls the page.
function plotlyFigure(figure, spec, { width, height, draggable }) {
  const { xaxis, yaxis, shapes = [], ...layout } = figure.layout ?? {};
  const rows = rowsOf(figure, spec, width);
  const values = figure.traces.flatMap((trace) => trace.y ?? []).filter(Number.isFinite);
  // plotly widens a margin that is too narrow, but then draws the chart twice.
  const margin = {
    l: rows?.margin ?? tickWidth(values) + (yaxis?.title?.text ? 1.5 * LINE_HEIGHT : 0),
    r: MARGIN.r,
    t: MARGIN.t + markHeight(figure.marks),
    b: MARGIN.b + (figure.range && page.axis.dated ? LINE_HEIGHT : 0),
  };
  const inner = { width: width - margin.l - margin.r, height: height - margin.t - margin.b };
  const axis = (...parts) => {
    const joined = Object.assign({ fixedrange: !draggable }, AXIS, ...parts);
    return { ...joined, title: { text: wrapped(joined.title?.text ?? "", inner.width), standoff: 6, font: FONT } };
  };
  const marks = figure.marks ? markShapes(figure.marks, inner.width / (figure.range[1] - figure.range[0])) : [];
  const data = figure.traces.map(({ tips, batches, ...trace }) => ({
    hoverinfo: "none",
    showlegend: Boolean(trace.name),
    ...trace,
    ...(figure.range && page.axis.dated && { x: trace.x.map(onAxis) }),
  }));
  const forLegend = (part) => (part.name ? { ...part, name: wrapped(part.name, LEGEND_WIDTH - 50) } : part);
  return inert({
    data: data.map(forLegend),
    layout: {
      width,
      height,
      margin,
      font: FONT,
      showlegend: false,
      hovermode: "closest",
      dragmode: draggable && "zoom",
      xaxis: axis(xaxis, figure.range && timeAxis(figure.range)),
      yaxis: axis(yaxis, rows?.axis, yaxis?.type === "log" && logarithmicAxis(values, inner.height)),
      shapes: [...marks, ...eventShapes(figure.events ?? []), ...shapes].map(forLegend),
      ...layout,
    },
  });
}
