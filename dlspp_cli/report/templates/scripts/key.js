// A figure's key, as text of the page: it wraps, and a gallery needs it only once.

function keyItem(name, kind, colour, dash = "solid", symbol = "") {
  const swatch = element("span", { className: `swatch ${kind}` }, symbol);
  swatch.style.color = colour;
  swatch.style[kind === "upright" ? "borderLeftStyle" : "borderTopStyle"] =
    kind === "line" || kind === "upright" ? { solid: "solid", dash: "dashed", dot: "dotted" }[dash] : "";
  return element("li", {}, swatch, name);
}

function traceItem({ name, fill, fillcolor, mode, line, marker }) {
  if (fill) return keyItem(name, "area", fillcolor);
  if (mode?.includes("lines")) return keyItem(name, "line", line.color, line.dash);
  if (!mode) return keyItem(name, "area", marker.color);
  return keyItem(name, "symbol", marker.color, "solid", { x: "✖", "circle-open": "◯" }[marker.symbol] ?? "●");
}

function shapeItem({ name, type, fillcolor, line }) {
  return fillcolor
    ? keyItem(name, "area", fillcolor)
    : keyItem(name, type === "line" ? "upright" : "line", line.color, line.dash);
}

function keyItems(figure) {
  const shapes = [
    ...(figure.marks ? markShapes(figure.marks, 0) : []),
    ...eventShapes(figure.events ?? []),
    ...(figure.layout?.shapes ?? []),
  ];
  return [
    ...figure.traces.filter((trace) => trace.name).map(traceItem),
    ...shapes.filter((shape) => shape.showlegend).map(shapeItem),
  ];
}
