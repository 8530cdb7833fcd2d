// Setting the page up, and keeping it in step with the picked batch and with the width of the screen or the paper.

const galleries = [...document.querySelectorAll(".gallery")].map((holder) => new Gallery(holder));
const tables = new WeakMap();

// A batch's card brings tables of its own.
function arrangeTables() {
  for (const holder of document.querySelectorAll(".table")) {
    if (!tables.has(holder)) tables.set(holder, new Table(holder));
    tables.get(holder).arrange();
  }
}

function fitWidth() {
  arrangeTables();
  refreshCharts();
}

function showPicked() {
  showCard();
  galleries.forEach((gallery) => gallery.arrange());
  fitWidth();
}

function usePaper(printing) {
  document.body.classList.toggle("paper", printing);
  fitWidth();
  if (printing) drawAll();
}

allowBreaks(document.querySelector("main"));
if (finder) setUpFinder();
document.addEventListener("pick", showPicked);
addEventListener("resize", fitWidth);
addEventListener("scroll", drawNear, { passive: true });
addEventListener("beforeprint", () => usePaper(true));
addEventListener("afterprint", () => usePaper(false));
showPicked();
