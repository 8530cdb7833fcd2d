// A chart on the page. It is drawn when it comes near the screen, so that a page with hundreds answers at once.

const charts = new Set();
const usesFinger = matchMedia("(pointer: coarse)");

class Chart {
  constructor(spec, { enlarged = false } = {}) {
    Object.assign(this, { spec, enlarged });
    this.element = document.getElementById("chart-frame").content.firstElementChild.cloneNode(true);
    this.plot = this.element.querySelector(".plot");
    this.plot.style.height = `${spec.height}px`;
    this.element.querySelector(".title").textContent = spec.title;
    this.element.querySelector(".enlarge").addEventListener("click", () => enlarge(spec));
    for (const button of this.element.querySelectorAll("[data-save]")) {
      button.addEventListener("click", () => save(this, button.dataset.save));
    }
    this.followsPick = spec.kind !== "plot" || spec.traces.some((trace) => trace.batches);
    charts.add(this);
  }

  build() {
    return builders[this.spec.kind](this.spec);
  }

  // What its drawing depends on.
  get state() {
    return `${this.element.clientWidth} ${this.followsPick && picked?.place}`;
  }

  get due() {
    return this.element.clientWidth > 0 && this.drawn !== this.state;
  }

  // In pixels; 0 while any of it is on the screen.
  get distance() {
    const { top, bottom } = this.element.getBoundingClientRect();
    return Math.max(top - innerHeight, -bottom, 0);
  }

  // Charts with a row for each name take their height now, or the page would jump as they are drawn.
  makeRoom() {
    if (!this.due) return;
    this.element.ariaBusy = "true";
    if (this.spec.kind === "plot") this.plot.style.height = `${this.heightFor(this.build())}px`;
  }

  heightFor(figure) {
    const own = heightOf(figure, this.spec, this.element.clientWidth);
    return this.enlarged
      ? Math.max(own, Math.min(innerHeight - 190, figure.rows ? 2 * own : this.element.clientWidth))
      : own;
  }

  draw() {
    const figure = (this.figure = this.build());
    this.drawn = this.state;
    this.caption(figure);
    this.plot.hidden = !figure;
    if (figure) {
      const size = { width: this.element.clientWidth, height: this.heightFor(figure) };
      const { data, layout } = plotlyFigure(figure, this.spec, {
        ...size,
        draggable: this.enlarged || !usesFinger.matches,
      });
      this.plot.style.height = `${size.height}px`;
      Plotly.react(this.plot, data, layout, { displayModeBar: false, showTips: false });
      this.listen();
    }
    this.element.ariaBusy = "false";
  }

  // The batch's name is on each chart, so that none is anonymous on a printed page.
  caption(figure) {
    const batch =
      figure?.batch && figure.range ? [" ", element("span", { className: "batch" }, figure.batch.name)] : [];
    this.element.querySelector(".title").replaceChildren(this.spec.title, ...batch);
    allowBreaks(this.element.querySelector(".title"));
    this.element.querySelector(".tools").hidden = !figure;
    const key = figure
      ? keyItems(figure)
      : [element("li", {}, "To stay small, this page does not have it for this batch.")];
    this.element.querySelector(".key").replaceChildren(...key);
  }

  listen() {
    if (this.listening) return;
    this.listening = true;
    const point = ({ points, event }) => showTip(tipText(this.figure, points[0]), event);
    this.plot.on("plotly_hover", point);
    // What a finger asked for stays until the next touch.
    this.plot.on("plotly_unhover", () => usesFinger.matches || hideTip());
    this.plot.on("plotly_click", (click) => {
      const { curveNumber, pointNumber } = click.points[0];
      const batch = batchNamed.get(atPoint(this.figure.traces[curveNumber].batches, pointNumber));
      point(click);
      if (!batch) return;
      pick(batch);
      if (!this.figure.range && !this.enlarged) goToPicked();
    });
  }

  remove() {
    Plotly.purge(this.plot);
    this.element.remove();
    charts.delete(this);
  }
}

let drawing;

// One chart at a time, the nearest first, so that the page can answer in between.
function drawNear() {
  clearTimeout(drawing);
  drawing = setTimeout(() => {
    const near = [...charts].filter((chart) => chart.due && chart.distance < innerHeight / 2);
    near.sort((a, b) => b.enlarged - a.enlarged || a.distance - b.distance)[0]?.draw();
    if (near.length) drawNear();
  });
}

function refreshCharts() {
  charts.forEach((chart) => chart.makeRoom());
  drawNear();
}

function drawAll() {
  charts.forEach((chart) => chart.due && chart.draw());
}

function enlarge(spec) {
  const dialog = document.getElementById("enlarged");
  const chart = new Chart(spec, { enlarged: true });
  dialog.append(chart.element);
  dialog.addEventListener("close", () => chart.remove(), { once: true });
  dialog.showModal();
  refreshCharts();
}
