const figures = JSON.parse(document.getElementById("figures").textContent);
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

function draw(chart) {
  if (waiting.delete(chart)) Plotly.newPlot(chart, figures[chart.id].data, figures[chart.id].layout, config);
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

drawNext();
addEventListener("beforeprint", () => waiting.forEach(draw));
