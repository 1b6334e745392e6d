// Scales, axes, shapes and legends. Charts are drawn at the width they have, so text keeps its size.

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 11.5px ${getComputedStyle(document.body).fontFamily}`;

const textWidth = (text) => ruler.measureText(visible(text)).width;

function shortened(text, room) {
  if (textWidth(text) <= room) return text;
  const letters = [...text].slice(0, 200);
  while (letters.length > 1 && textWidth(`${letters.join("")}…`) > room) letters.pop();
  return `${letters.join("")}…`;
}

function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? [low, high] : [0, 1];
}

function padded([low, high], share = 0.05) {
  const margin = (high - low) * share || Math.abs(high) * 0.1 || 1;
  return [low - margin, high + margin];
}

function roundStep(span, count) {
  const rough = span / Math.max(1, count);
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.8);
}

function roundTicks(low, high, count, least = 0) {
  if (!(high > low)) return [];
  const step = Math.max(least, roundStep(high - low, count));
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)) + 0);
}

const TICK = new Intl.NumberFormat("en", { maximumSignificantDigits: 8 });

/** `least` is the smallest step between ticks: 1 for counts. */
function linear([low, high], [from, to], least = 0) {
  const scale = (value) => from + ((value - low) / (high - low)) * (to - from);
  scale.ticks = (gap) => roundTicks(low, high, Math.abs(to - from) / gap, least);
  return scale;
}

function frame(width, height, { left = 50, right = 10, top = 10, bottom = 40 } = {}) {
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

function block(kind, left, top, right, bottom) {
  const size = { width: Math.max(0, right - left), height: Math.max(0, bottom - top) };
  return svg("rect", { class: kind, x: left, y: top, ...size });
}

function axisAcross(box, x, title, { grid = true, gap = 80 } = {}) {
  const middle = (box.left + box.right) / 2;
  return [
    x.ticks(gap).map((value) => [
      grid && segment(value ? "grid" : "zero", x(value), box.top, x(value), box.bottom),
      caption(x(value), box.bottom + 15, TICK.format(value), "middle"),
    ]),
    segment("axis", box.left, box.bottom, box.right, box.bottom),
    title && caption(middle, box.bottom + 34, shortened(title, box.right - box.left), "middle", { class: "title" }),
  ];
}

function axisUp(box, y, title, gap = 55) {
  const turned = { class: "title", transform: `translate(11 ${(box.top + box.bottom) / 2}) rotate(-90)` };
  return [
    y.ticks(gap).map((value) => [
      segment(value ? "grid" : "zero", box.left, y(value), box.right, y(value)),
      caption(box.left - 6, y(value) + 4, TICK.format(value), "end"),
    ]),
    title && caption(0, 0, shortened(title, box.height - 20), "middle", turned),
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

/** A mark that answers to the pointer and the keyboard alike. */
function pressable(label, explain, press, ...children) {
  const node = svg("g", { role: "button", tabindex: 0, "aria-label": visible(label) }, children);
  const act = () => {
    hideTip();
    press();
  };
  return configure(node, {
    onpointermove: (event) => event.buttons || showTip(event.clientX, event.clientY, explain()),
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

/** Draws now and whenever the width changes. Gives a function that draws again. */
function mount(figureNode, draw) {
  const plot = one(".plot", figureNode);
  let drawnAt = 0;
  const redraw = () => {
    drawnAt = plot.clientWidth;
    const chart = draw(Math.max(260, drawnAt));
    if (chart !== plot.firstChild) fill(plot, chart);
  };
  redraw();
  new ResizeObserver(() => plot.clientWidth !== drawnAt && requestAnimationFrame(redraw)).observe(plot);
  offerSvg(figureNode);
  return redraw;
}
