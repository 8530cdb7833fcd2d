const chooser = document.getElementById("batch");
for (const batch of data.batches) chooser.add(new Option(`${batch.name} (${batch.verdict})`, batch.name));

function showBatch(name) {
  const batch = data.batches.find((candidate) => candidate.name === name);
  if (!batch) return false;
  chooser.value = name;
  const items = batch.reasons.map((text) => Object.assign(document.createElement("li"), { textContent: text }));
  document.getElementById("why").replaceChildren(...items);
  data.bands[batch.group].forEach(([low, high, mean], column) => {
    const chart = document.getElementById(`variable-${column + 1}`);
    const own = batch.away[column].map((away, point) => (away === null ? null : mean[point] + away * batch.steps[column]));
    [low, high, mean, own].forEach((values, trace) => (figures[chart.id].data[trace].y = values));
    // The variables that the reasons name come first.
    chart.style.order = batch.suspects.includes(column) ? batch.suspects.indexOf(column) - batch.suspects.length : 0;
    redraw(chart);
  });
  return true;
}

function goToBatch(name) {
  if (showBatch(name)) document.getElementById("explorer").scrollIntoView();
}

chooser.addEventListener("change", () => showBatch(chooser.value));
onPointClick = (point) => goToBatch(point.customdata);
for (const cell of document.querySelectorAll("#abnormal td:first-child")) {
  const name = cell.textContent;
  if (!data.batches.some((batch) => batch.name === name)) continue;
  const link = Object.assign(document.createElement("a"), { href: "#explorer", textContent: name });
  link.addEventListener("click", () => showBatch(name));
  cell.replaceChildren(link);
}
showBatch(data.batches[0].name);
