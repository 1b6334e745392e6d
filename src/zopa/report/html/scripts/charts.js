// Scales, axes, shapes and legends. Charts are drawn at the width they have, so text keeps its size.

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 11.5px ${getComputedStyle(document.body).fontFamily}`;

const LINE = 15;
const textWidth = (text) => ruler.measureText(visible(text)).width;

function shortened(text, room) {
  if (textWidth(text) <= room) return text;
  const letters = [...text].slice(0, 200);
  while (letters.length > 1 && textWidth(`${letters.join("")}…`) > room) letters.pop();
  return `${letters.join("")}…`;
}

/** Lines that fit the room, broken at spaces and punctuation where there are any. */
function wrapped(text, room, most = 8) {
  const pieces = text.slice(0, 1000).split(/(?<=[\s/:@_-])/).flatMap((piece) => (textWidth(piece) > room ? [...piece] : piece));
  const lines = [""];
  for (const piece of pieces) {
    if (lines.length < most && textWidth((lines.at(-1) + piece).trimEnd()) > room) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => shortened(line.trimEnd(), room));
}

function padded(values, share = 0.05) {
  const [low = 0, high = 1] = d3.extent(values);
  const margin = (high - low) * share || Math.abs(high) * 0.1 || 1;
  return [low - margin, high + margin];
}

const TICK = new Intl.NumberFormat("en", { maximumSignificantDigits: 8, signDisplay: "negative" });
const LARGE_TICK = new Intl.NumberFormat("en", { maximumSignificantDigits: 8, notation: "compact" });
const tickText = (value) => (Math.abs(value) < 10_000 ? TICK : LARGE_TICK).format(value);
const isCount = (value) => Number.isInteger(value) && value >= 0;

function linear([low, high], [from, to], isTick = () => true) {
  const scale = (value) => from + ((value - low) / (high - low)) * (to - from);
  scale.ticks = (gap) => d3.ticks(low, high, Math.max(2, Math.abs(to - from) / gap)).filter(isTick);
  return scale;
}

/** The ticks whose labels, each as long as `size` says, leave room between them. Zero comes first. */
function spacedTicks(scale, gap, size) {
  const kept = [];
  for (const value of d3.sort(scale.ticks(gap), Math.abs)) {
    if (kept.every((other) => Math.abs(scale(value) - scale(other)) > (size(value) + size(other)) / 2 + 6)) kept.push(value);
  }
  return kept;
}

function frame(width, height, { left = 50, right = 12, top = 28, bottom = 40 } = {}) {
  return { width, height, left, top, right: width - right, bottom: height - bottom };
}

function canvas(box, label, ...children) {
  const { width, height } = box;
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  return svg("svg", { class: "chart", role: "group", "aria-label": label, ...size }, children);
}

const segment = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });

function caption(x, y, text, anchor = "start", attributes = {}) {
  return svg("text", { x, y, "text-anchor": anchor, ...attributes }, text);
}

const captionLines = (x, y, lines, kind) => lines.map((line, i) => caption(x, y + i * LINE, line, "start", { class: kind }));

function block(kind, left, top, right, bottom) {
  const size = { width: Math.max(0, right - left), height: Math.max(0, bottom - top) };
  return svg("rect", { class: kind, x: left, y: top, ...size });
}

function axisAcross(box, x, title, { grid = true, gap = 80 } = {}) {
  const middle = (box.left + box.right) / 2;
  return [
    spacedTicks(x, gap, (value) => textWidth(tickText(value))).map((value) => [
      grid && segment(value ? "grid" : "zero", x(value), box.top, x(value), box.bottom),
      caption(x(value), box.bottom + 18, tickText(value), "middle"),
    ]),
    segment("axis", box.left, box.bottom, box.right, box.bottom),
    title && caption(middle, box.bottom + 36, shortened(title, 2 * (box.width - middle)), "middle", { class: "title" }),
  ];
}

/** Its title stands above it, where the widest figure cannot reach it. */
function axisUp(box, y, title, gap = 55) {
  return [
    spacedTicks(y, gap, () => LINE).map((value) => [
      segment(value ? "grid" : "zero", box.left, y(value), box.right, y(value)),
      caption(box.left - 6, y(value) + 4, tickText(value), "end"),
    ]),
    title && caption(0, box.top - 14, shortened(`↑ ${title}`, box.width), "start", { class: "title" }),
  ];
}

const SHAPES = {
  dot: "h0",
  ring: "m-2.4 0a2.4 2.4 0 1 0 4.8 0a2.4 2.4 0 1 0-4.8 0",
  offer: "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  agreement: "m-11 0a11 11 0 1 0 22 0a11 11 0 1 0-22 0",
  reference: "m0-8.5l8.5 8.5l-8.5 8.5l-8.5-8.5z",
  best: "m-6.5-6.5h13v13h-13z",
  oracle: "m-6.5-6.5l13 13m0-13l-13 13",
};

/** One path for any number of places, which keeps thousands of deals quick to redraw. */
function stamps(kind, shape, places) {
  const d = places.map(([x, y]) => `M${x.toFixed(1)} ${y.toFixed(1)}${SHAPES[shape]}`).join("");
  return svg("path", { class: kind, d });
}

function hatching() {
  const tile = { id: "hatch", width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" };
  return svg("defs", {}, svg("pattern", tile, segment("hatch", 2, 0, 2, 5)));
}

function icon(...children) {
  const size = { width: 18, height: 18, viewBox: "-12 -12 24 24" };
  return svg("svg", { class: "chart", "aria-hidden": "true", ...size }, children);
}

function setLegend(figureNode, entries) {
  const items = entries.filter(Boolean).map(([mark, text]) => html("li", {}, icon(mark), text));
  fill(one(".legend", figureNode), items);
}

/** A finger never leaves as a mouse does, so its tip would stay over whatever comes next. */
const hovers = (event) => !event.buttons && event.pointerType !== "touch";

/** A mark that answers to the pointer and the keyboard alike. */
function pressable(label, explain, press, ...children) {
  const node = svg("g", { role: "button", "aria-label": visible(label) }, children);
  const act = () => {
    hideTip();
    press();
  };
  return configure(node, {
    onpointermove: (event) => hovers(event) && showTip(event.clientX, event.clientY, explain()),
    onpointerleave: hideTip,
    onfocus: () => {
      const { right, top } = node.getBoundingClientRect();
      if (node.matches(":focus-visible")) showTip(right - 10, top, explain());
    },
    onblur: hideTip,
    onclick: act,
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      act();
    },
  });
}

/** Draws now, and again whenever the width changes. */
function showChart(figureNode, draw) {
  const plot = one(".plot", figureNode);
  if (!plot.redraw) {
    new ResizeObserver(() => plot.clientWidth !== plot.drawnAt && requestAnimationFrame(plot.redraw)).observe(plot);
    offerSvg(figureNode);
  }
  plot.redraw = () => {
    plot.drawnAt = plot.clientWidth;
    const chart = draw(Math.max(260, plot.drawnAt), figureNode);
    if (chart !== plot.firstChild) fill(plot, chart);
    oneTabStop(plot, '[role="button"]');
  };
  plot.redraw();
}
