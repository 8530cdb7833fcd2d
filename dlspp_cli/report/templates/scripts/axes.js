// Axes whose labels are legible at any size.

const AXIS = {
  automargin: true,
  ticks: "",
  zeroline: false,
  gridcolor: "#e6e9ed",
  exponentformat: "power",
  minexponent: 6,
  separatethousands: true,
  ticklabelstandoff: 3,
};

function extremes(values) {
  return [Math.min, Math.max].map((extreme) => values.reduce((a, b) => extreme(a, b), values[0] ?? 0));
}

// In pixels, at a guess. Most axes get the least, so that their charts line up.
function tickWidth(values) {
  const [low, high] = extremes(values);
  return Math.max(48, ...[low, high].map((value) => widthOf(numberText(value, (high - low) / 10)) + 14));
}

// Round numbers around all the values, as many as have room. plotly's own ticks may be one, or run into each other.
function logarithmicAxis(values, pixels) {
  const [least, most] = extremes(values.filter((value) => value > 0).map(Math.log10));
  const [low, high] = [least - 0.03, most + 0.03];
  const decadesALabel = ((high - low + 0.6) * 1.2 * LINE_HEIGHT) / pixels;
  const factors = decadesALabel < 0.3 ? [1, 2, 5] : [1];
  const stride = Math.ceil(decadesALabel);
  const round = [];
  for (let power = stride * Math.floor(low / stride); power < high + stride; power += stride) {
    round.push(...factors.map((factor) => Number(`${factor}e${power}`)));
  }
  const first = round.findLastIndex((tick) => Math.log10(tick) <= low);
  const last = round.findIndex((tick) => Math.log10(tick) >= high);
  const tickvals = round.slice(first, last + 1);
  const range = [Math.log10(tickvals[0]) - 0.001, Math.log10(tickvals.at(-1)) + 0.001];
  return { tickvals, ticktext: tickvals.map((tick) => numberText(tick)), range };
}

// A row for each name, high enough for the name that wraps most.
function rowAxis(names, least, width) {
  const ticktext = names.map((name) => wrapped(name, Math.min(0.4 * width, 340)));
  const lines = ticktext.map((text) => text.split("\n"));
  const margin = Math.max(...lines.flat().map((line) => widthOf(line))) + 14;
  const rowHeight = Math.max(least, ...lines.map((own) => LINE_HEIGHT * own.length + 4));
  const axis = {
    tickvals: [...names.keys()],
    ticktext,
    range: [names.length - 0.5, -0.5],
    showgrid: false,
    fixedrange: true,
  };
  return { axis, margin, height: rowHeight * names.length };
}

function timeAxis(range) {
  const { dated, title } = page.axis;
  return { title: { text: title }, type: dated ? "date" : "linear", range: range.map(onAxis) };
}
