// A table sorts by any heading, folds when it is long, and is stacked when it is too wide.

const byText = new Intl.Collator(undefined, { numeric: true }).compare;

class Table {
  constructor(holder) {
    this.holder = holder;
    this.table = holder.querySelector("table");
    this.headings = [...this.table.tHead.rows[0].cells];
    this.rows = [...this.table.tBodies[0].rows];
    this.fold = new Fold(holder, "rows", () => this.arrange());
    this.headings.forEach((heading, column) =>
      heading.querySelector("button")?.addEventListener("click", () => this.sort(column)),
    );
  }

  // Empty cells come last either way.
  sort(column) {
    const direction = this.headings[column].ariaSort === "ascending" ? -1 : 1;
    this.headings.forEach((heading) => (heading.ariaSort = null));
    this.headings[column].ariaSort = direction > 0 ? "ascending" : "descending";
    const compare = (a, b) =>
      "key" in a.dataset && "key" in b.dataset ? a.dataset.key - b.dataset.key : byText(a.textContent, b.textContent);
    this.rows.sort((first, second) => {
      const [a, b] = [first.cells[column], second.cells[column]];
      return !a.textContent - !b.textContent || direction * compare(a, b);
    });
    this.table.tBodies[0].append(...this.rows);
    this.arrange();
  }

  arrange() {
    const isPicked = (row) => picked !== undefined && row.cells[0].querySelector("a")?.textContent === picked.name;
    this.fold.apply(this.rows, isPicked);
    const visible = this.rows.filter((row) => !row.hidden);
    visible.forEach((row) => row.classList.toggle("picked", isPicked(row)));
    this.holder.classList.remove("stacked");
    if (this.table.offsetWidth <= this.holder.clientWidth) return;
    this.holder.classList.add("stacked");
    for (const row of visible) {
      this.headings.forEach((heading, column) => (row.cells[column].dataset.heading = heading.textContent));
    }
  }
}
