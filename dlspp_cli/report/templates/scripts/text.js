// Words and numbers. Names are never cut short, as long ones often differ only at their end: they wrap.

const page = JSON.parse(document.getElementById("data").textContent);

const INK = "#1f2933";
const RED = "#c0392b";
const PICKED = "#0b4fc4";
const FONT = { family: "system-ui, sans-serif", size: 12, color: INK };
const LINE_HEIGHT = 16;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Lets a long name such as Plant1.Line2.Reactor204.pH wrap after a dot, where it would otherwise break in mid-word.
function allowBreaks(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const long = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement.tagName !== "SCRIPT" && /\S{25}/.test(node.data)) long.push(node);
  }
  for (const node of long) {
    const parts = node.data.split(/(?<=[.\\/])(?=\p{L})/u);
    node.replaceWith(...parts.flatMap((part) => [element("wbr"), part]).slice(1));
  }
}

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, size = FONT.size) {
  ruler.font = `${size}px ${FONT.family}`;
  return ruler.measureText(text).width;
}

// In lines of at most `width` pixels, which end after a separator where they can.
function wrapped(text, width, size = FONT.size) {
  const words = text.split(/(?<=[\s._\-/\\:,])/);
  const lines = [""];
  for (const piece of words.flatMap((word) => (widthOf(word, size) > width ? [...word] : [word]))) {
    if (lines.at(-1) && widthOf(lines.at(-1) + piece.trimEnd(), size) > width) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.join("\n");
}

// plotly reads markup in its labels, so every string in a figure passes through here.
function inert(value) {
  if (typeof value === "string") {
    const escaped = value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    return escaped
      .replaceAll("%{", "%&#123;")
      .replaceAll("\n", "<br>")
      .replace(/\p{Cc}/gu, "\ufffd");
  }
  if (Array.isArray(value)) return value.map(inert);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, inert(inner)]));
}

// With the decimals that show a difference of `finest`, and by default with four digits.
function numberText(value, finest = Math.abs(value) / 1000) {
  const size = Math.abs(value);
  if (size >= 1e12 || (size && size < 1e-6 && finest < 1e-6)) return value.toExponential(2);
  const decimals = Math.min(Math.max(-Math.floor(Math.log10(finest || 1)), 0), 10);
  return value.toLocaleString("en-US", { maximumFractionDigits: decimals, signDisplay: "negative" });
}

function mentions(name, search) {
  return name.toLowerCase().includes(search.trim().toLowerCase());
}
