// The words beside the pointer. They are text of the page, so that long names wrap and stay on the screen.

const tip = document.getElementById("tip");
const TIP_GAP = 14;

// A trace's `tips` and `batches` are lists by point, or functions of it.
function atPoint(source, point) {
  return typeof source === "function" ? source(point) : source?.[point];
}

function tipText(figure, { curveNumber, pointNumber }) {
  const { tips, name, x, y, z } = figure.traces[curveNumber];
  if (tips?.rows) {
    const [row, column] = pointNumber;
    return `${tips.rows[row]}\n${tips.columns[column]}: ${z[row][column] === null ? "none" : numberText(z[row][column])}`;
  }
  if (tips) return atPoint(tips, pointNumber);
  const place = figure.range ? whenText(x[pointNumber], figure.marks) : x[pointNumber];
  return `${name ? `${name}: ` : ""}${numberText(y[pointNumber], Math.abs(y[pointNumber]) / 1e4)}\n${place}`;
}

function showTip(text, { clientX, clientY }) {
  // Nothing outside an open dialog shows above it.
  (document.querySelector("dialog[open]") ?? document.body).append(tip);
  tip.textContent = text;
  tip.hidden = false;
  tip.style.left = "0";
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = `${Math.max(Math.min(clientX + TIP_GAP, innerWidth - width - 8), 8)}px`;
  tip.style.top = `${clientY > height + 4 * TIP_GAP ? clientY - height - TIP_GAP : clientY + TIP_GAP}px`;
}

function hideTip() {
  tip.hidden = true;
}

// Not on "scroll", as picking a batch may itself move the page a little.
for (const action of ["wheel", "pointerdown", "keydown"]) {
  addEventListener(action, hideTip, { passive: true, capture: true });
}
