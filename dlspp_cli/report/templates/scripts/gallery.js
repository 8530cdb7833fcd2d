// Charts side by side. Alike ones have one key, can be searched, and may put the picked batch's suspects first.

class Gallery {
  constructor(holder) {
    const { shared, charts: specs } = JSON.parse(holder.querySelector("script").textContent);
    this.charts = specs.map((spec) => new Chart({ ...shared, ...spec }));
    this.suspectsFirst = shared.suspectsFirst;
    this.grid = holder.querySelector(".grid");
    this.key = holder.querySelector(".gallery-head .key");
    this.search = holder.querySelector("input");
    this.nothing = element("p", { className: "quiet" }, "No chart has that in its name.");
    holder.append(this.nothing);
    const update = () => {
      this.arrange();
      refreshCharts();
    };
    this.fold = new Fold(holder, "charts", update);
    this.search?.addEventListener("input", update);
  }

  arrange() {
    const suspects = (this.suspectsFirst && picked?.suspects) || [];
    const ordered = [...new Set([...suspects.map((variable) => this.charts[variable]), ...this.charts])];
    const found = ordered.filter((chart) => mentions(chart.spec.title, this.search?.value ?? ""));
    ordered.forEach((chart, place) => {
      chart.element.hidden = true;
      if (this.grid.children[place] !== chart.element)
        this.grid.insertBefore(chart.element, this.grid.children[place] ?? null);
    });
    this.fold.apply(found.map((chart) => chart.element));
    this.nothing.hidden = found.length > 0;
    this.key?.replaceChildren(...keyItems(ordered[0].build() ?? { traces: [] }));
  }
}
