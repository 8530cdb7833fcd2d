// The trajectory chart: one variable's band and mean, some sets of batches, and the picked batch on top.

builders.trajectory = ({ variable, sets }) => {
  const course = courseOf(picked);
  const marks = picked?.marks ?? page.marks;
  const band = bands[picked?.group ?? 0];
  // A batch that has its own marks is on its own clock, and the band follows it there.
  const frame = picked?.marks && course ? course : { x: library.times, places: [...library.times.keys()] };
  const [low, high, mean] = bandTraces(band, variable, frame, marks);
  const lines = sets.map((set) => {
    const batches = set.batches.map((place) => library.batches[place]).filter(courseOf);
    const count =
      batches.length < set.of ? `${batches.length} of ${numberText(set.of, 1)} drawn` : numberText(set.of, 1);
    const opacity = batches.length > 20 ? 0.45 : 0.8;
    return {
      ...batchLines(batches, variable, marks),
      name: `${set.name} (${count})`,
      line: { color: set.colour, width: 0.8 },
      opacity,
    };
  });
  const own = course
    ? [{ ...batchLines([picked], variable, marks), name: picked.name, line: { color: PICKED, width: 2 } }]
    : [];
  return {
    traces: [low, high, ...lines, mean, ...own],
    range: frame === course ? rangeOf(course, marks) : page.axis.range,
    marks: picked?.marks && !course ? undefined : marks,
    events: course && picked.events.filter((event) => (event.variable ?? variable) === variable),
    batch: course && picked,
  };
};

// With a little to spare, so that an onset at the first row does not hide on the axis.
function rangeOf(course, marks) {
  const from = Math.min(marks.phases[0].from, ...course.x);
  const to = Math.max(marks.phases.at(-1).to, ...course.x, from + page.axis.tick);
  return [from - (to - from) / 60, to + (to - from) / 60];
}

function valueText(variable, value, finest) {
  const [name, unit] = [library.variables[variable], library.units[variable]];
  const digits = Math.max(20 * finest, Math.abs(value) / 1e6);
  return `${name}: ${numberText(value, digits)} ${name.includes(unit) ? "" : unit}`.trim();
}

function bandTraces(band, variable, { x, places }, marks) {
  const means = band.mean.row(variable);
  const finest = 10 * Math.max(...band.edges.map((edge) => edge.step(variable)));
  const tipsOf = (who, y) => (point) =>
    [who(point), valueText(variable, y[point], finest), whenText(x[point], marks)].join("\n");
  const [low, high] = band.edges.map((edge, side) => {
    const away = edge.row(variable);
    const y = places.map((place) => means[place] + away[place]);
    const owner =
      band.owners && ((point) => library.batches[band.owners[side][variable * means.length + places[point]]].name);
    const who = owner ?? (() => `${side ? "upper" : "lower"} edge of the band`);
    return { x, y, mode: "lines", line: { width: 0 }, batches: owner, tips: tipsOf(who, y) };
  });
  const y = places.map((place) => means[place]);
  const mean = { x, y, name: "mean", mode: "lines", line: { color: INK, width: 1.1 }, tips: tipsOf(() => "mean", y) };
  return [low, { ...high, name: band.name, fill: "tonexty", fillcolor: "rgba(31,41,51,0.13)" }, mean];
}

// One trace with a gap after each batch, as plotly draws that much faster than a trace for each.
function batchLines(batches, variable, marks) {
  const [x, y, firsts] = [[], [], []];
  const means = bands.map((band) => band.mean.row(variable));
  for (const batch of batches) {
    const course = courseOf(batch);
    firsts.push(x.length);
    x.push(...course.x, course.x.at(-1));
    y.push(...course.away.row(variable).map((away, point) => means[batch.group][course.places[point]] + away), NaN);
  }
  const lineAt = (index) => firsts.findLastIndex((first) => first <= index);
  const tips = (index) => {
    const batch = batches[lineAt(index)];
    const course = courseOf(batch);
    const clock = clockText(course, index - firsts[lineAt(index)]);
    return [batch.name, valueText(variable, y[index], course.away.step(variable)), whenText(x[index], marks), clock]
      .join("\n")
      .trim();
  };
  return { x, y, mode: "lines", tips, batches: (index) => batches[lineAt(index)].name };
}
