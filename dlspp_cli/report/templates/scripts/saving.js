// A saved chart stands alone: it has a title, the report that it is from, its batch and a legend.

const SAVED = { width: 1100, height: 460, title: 18, pngScale: 2 };

function save(chart, format) {
  const figure = chart.build();
  const height = Math.max(heightOf(figure, chart.spec, SAVED.width - LEGEND_WIDTH), figure.rows ? 0 : SAVED.height);
  const size = { width: SAVED.width - LEGEND_WIDTH, height };
  const { data, layout } = plotlyFigure(figure, chart.spec, size);

  const title = wrapped(
    chart.spec.title + (figure.batch ? `, batch ${figure.batch.name}` : ""),
    SAVED.width - 40,
    SAVED.title,
  );
  const source = wrapped(page.title, SAVED.width - 40);
  const heading = 1.3 * SAVED.title * title.split("\n").length + LINE_HEIGHT * source.split("\n").length + 24;
  const place = { xref: "container", x: 0.015, yref: "container", y: 1, yanchor: "top", pad: { t: 14 } };
  layout.title = inert({ text: title, font: { size: SAVED.title }, subtitle: { text: source, font: FONT }, ...place });
  layout.margin.t += heading;
  layout.showlegend = true;
  layout.legend = { traceorder: "normal", x: data.some((trace) => trace.colorbar) ? 1.12 : 1.02 };

  const filename = [page.title, chart.spec.title, figure.batch?.name].filter(Boolean).map(fileWords).join("_");
  const scale = format === "png" ? SAVED.pngScale : 1;
  Plotly.downloadImage({ data, layout }, { format, filename, scale, width: SAVED.width, height: height + heading });
}

// File systems take some 250 bytes. Both ends of a long name are kept, as either may tell it from the others.
function fileWords(text) {
  const letters = [...text.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "")];
  const most = new Blob(letters).size > 1.5 * letters.length ? 24 : 70;
  return (letters.length > most ? [...letters.slice(0, most / 2), "-", ...letters.slice(-most / 2)] : letters).join("");
}
