// The monitor's charts of the picked batch. They give no figure where the page had no room for its values.

function onOwnClock(course) {
  return { range: rangeOf(course, picked.marks), marks: picked.marks, events: picked.events, batch: picked };
}

builders.score = ({ title, row, limits }) => {
  const course = courseOf(picked);
  if (!course) return undefined;
  const { x } = course;
  const y = course.scores.row(row).map((power) => 10 ** power);
  const tips = (point) =>
    [
      picked.name,
      `${title}: ${numberText(y[point], y[point] / 100)}`,
      whenText(x[point], picked.marks),
      clockText(course, point),
    ]
      .join("\n")
      .trim();
  const limit = { x, y: course.places.map((place) => limits[place]), name: "limit", mode: "lines", hoverinfo: "skip" };
  const traces = [
    { ...limit, line: { color: INK, width: 1, dash: "dash", shape: "hvh" } },
    { x, y, tips, name: picked.name, mode: "lines", line: { color: PICKED, width: 1.5 } },
  ];
  return { traces, layout: { yaxis: { type: "log" } }, ...onOwnClock(course) };
};

builders.contributions = () => {
  const course = courseOf(picked);
  if (!course?.detail.blame) return undefined;
  const { times, parts } = course.detail.blame;
  const packed = new Packed(parts);
  const rows = picked.suspects.map((variable) => library.variables[variable]);
  const cells = {
    type: "heatmap",
    x: times,
    z: rows.map((_, row) => packed.row(row)),
    zmin: 0,
    zmax: 1,
    colorscale: [
      [0, "#ffffff"],
      [0.4, "#f6e3d0"],
      [1, "#8c1d04"],
    ],
    showscale: false,
    tips: ([row, point]) => `${rows[row]}\n${whenText(times[point], picked.marks)}`,
  };
  return { traces: [cells], rows, ...onOwnClock(course) };
};
