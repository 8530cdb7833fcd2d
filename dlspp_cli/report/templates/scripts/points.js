// In a chart whose points are batches, a ring marks the picked one.

function withPickedPoint(traces) {
  const own = picked && traces.find((trace) => trace.batches?.includes(picked.name));
  if (!own) return { traces };
  const point = own.batches.indexOf(picked.name);
  const marker = { symbol: "circle-open", size: 18, color: PICKED, line: { width: 2.5 } };
  const ring = { name: picked.name, x: [own.x[point]], y: [own.y[point]], mode: "markers", marker, hoverinfo: "skip" };
  return { traces: [...traces, ring], batch: picked };
}
