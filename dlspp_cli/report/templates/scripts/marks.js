// What a chart over time shows besides its lines: phases, recipe steps, and the picked batch's alarms or faults.

const STRIP = 15;
const STRIP_FONT = 10.5;
const FULL_HEIGHT = { yref: "paper", y0: 0, y1: 1 };

function tint(index, opacity) {
  const hex = page.colours[index % page.colours.length];
  return `rgba(${[1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16))},${opacity})`;
}

function area(from, to, fillcolor) {
  return {
    type: "rect",
    ...FULL_HEIGHT,
    x0: onAxis(from),
    x1: onAxis(to),
    fillcolor,
    line: { width: 0 },
    layer: "below",
  };
}

function upright(time, color, dash, width = 1.5) {
  return { type: "line", ...FULL_HEIGHT, x0: onAxis(time), x1: onAxis(time), line: { color, dash, width } };
}

// A labelled box above the chart, in the first or the second row.
function strip({ from, to }, row, fillcolor, text) {
  const height = { ysizemode: "pixel", yanchor: 1, y0: row * STRIP, y1: (row + 1) * STRIP };
  const label = { text, font: { size: STRIP_FONT }, padding: 0 };
  return { ...area(from, to, fillcolor), ...height, line: { color: "#fff", width: 1 }, layer: "above", label };
}

// A step's name, and then the beginnings of it that no other step shares.
function stepLabels(name, steps) {
  const others = steps.map((step) => step.name).filter((other) => other !== name);
  const heads = [...name].map((_, cut, letters) => letters.slice(0, letters.length - cut).join("")).slice(1, -1);
  return [name, ...heads.filter((head) => !others.some((other) => other.startsWith(head))).map((head) => `${head}…`)];
}

// `scale` is in pixels for a unit of time.
function markShapes({ word, phases, steps }, scale) {
  const fitting = ({ from, to }, labels) =>
    labels.find((text) => widthOf(text, STRIP_FONT) <= (to - from) * scale - 4) ?? "";
  const lasts = ({ from, to }) => to > from;
  const ofPhase = (phase, index) => [
    area(phase.from, phase.to, tint(index, 0.07)),
    strip(phase, 0, tint(index, 0.35), fitting(phase, [`${word} ${phase.name}`, phase.name])),
  ];
  const visited = steps.filter(lasts);
  const name = `recipe steps: ${visited.map((step) => step.name).join(", ")}`;
  return [
    ...phases.flatMap((phase, index) => (lasts(phase) ? ofPhase(phase, index) : [])),
    ...visited.map((step) =>
      strip(step, 1, "#e3e7ec", fitting(step, [`step ${step.name}`, ...stepLabels(step.name, steps)])),
    ),
    ...visited
      .slice(1)
      .map((step, index) => ({ ...upright(step.from, "#56616d", "dot", 1), name, showlegend: !index })),
  ];
}

function markHeight(marks) {
  return marks ? STRIP * (marks.steps.length ? 2 : 1) : 0;
}

// An alarm has an onset and a time at which it was raised. A finding of the review has only its stretch.
function eventShapes(events) {
  return events.flatMap(({ from, to, raised }, index) => {
    const named = (name) => ({ name, showlegend: !index });
    const foot = { ...area(raised ?? from, to, RED), ysizemode: "pixel", yanchor: 0, y0: 0, y1: 4, layer: "above" };
    if (raised === undefined)
      return [area(from, to, "rgba(192,57,43,0.07)"), { ...foot, ...named("where it is abnormal") }];
    return [
      { ...upright(from, RED, "dash"), ...named("onset") },
      { ...upright(raised, RED, "solid"), ...named("alarm raised") },
      { ...foot, ...named("alarm on") },
    ];
  });
}
