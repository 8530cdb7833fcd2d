const { figures, data } = JSON.parse(document.getElementById("figures").textContent);
const waiting = new Set(document.querySelectorAll(".chart"));

function saveButton(format, icon, scale) {
  return {
    name: `save-${format}`,
    title: `Save as ${format.toUpperCase()}`,
    icon,
    click: (chart) => Plotly.downloadImage(chart, { format, scale, filename: chart.id }),
  };
}

const config = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [
    ["zoom2d", "pan2d", "resetScale2d"],
    [saveButton("svg", Plotly.Icons.disk, 1), saveButton("png", Plotly.Icons.camera, 3)],
  ],
};

let onPointClick = () => {};

function draw(chart) {
  if (!waiting.delete(chart)) return;
  Plotly.newPlot(chart, figures[chart.id].data, figures[chart.id].layout, config);
  chart.on("plotly_click", (event) => onPointClick(event.points[0]));
}

// After its entry in `figures` has changed.
function redraw(chart) {
  if (!waiting.size) setTimeout(drawNext);
  waiting.add(chart);
  delete document.body.dataset.drawn;
}

// One chart at a time, those in view first, so that a page with a hundred of them answers at once.
function drawNext() {
  const charts = [...waiting];
  if (!charts.length) {
    document.body.dataset.drawn = "all";
    return;
  }
  draw(charts.find((chart) => chart.getBoundingClientRect().bottom > 0) ?? charts[0]);
  setTimeout(drawNext);
}

addEventListener("beforeprint", () => waiting.forEach(draw));
