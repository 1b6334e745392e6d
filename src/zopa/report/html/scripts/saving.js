// Downloads. They are made in the page, so nothing is requested.

const PAINT = [
  "fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width", "stroke-dasharray",
  "stroke-linecap", "stroke-linejoin", "paint-order",
];
const TYPE = ["font-family", "font-size", "font-weight"];

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A file has no stylesheet, so each element takes its looks along. */
function painted(original) {
  const copy = original.cloneNode(true);
  const copies = all("*", copy);
  all("*", original).forEach((node, i) => {
    const style = getComputedStyle(node);
    for (const name of node.tagName === "text" ? [...PAINT, ...TYPE] : PAINT) {
      copies[i].setAttribute(name, style.getPropertyValue(name).replace(/^url\(.*#(\w+).*/, "url(#$1)"));
    }
  });
  for (const target of all(".target", copy)) target.remove();
  return copy;
}

/** Away from its page, a chart must say whose it is, and what was chosen in its menus. */
function headingOf(figureNode) {
  const chosen = all("select", figureNode).map((select) => select.selectedOptions[0]?.text);
  return [document.title, data.played_by, [one(".controls b", figureNode)?.textContent, ...chosen].filter(Boolean).join(" · ")].filter(Boolean);
}

function standalone(figureNode) {
  const chart = one(".plot > svg", figureNode);
  const page = getComputedStyle(document.body);
  const type = { fill: page.color, "font-family": page.fontFamily, "font-size": 11.5 };
  const width = chart.viewBox.baseVal.width;
  let [x, y] = [0, chart.viewBox.baseVal.height + 10];
  const legend = all(".legend li", figureNode).map((item) => {
    const room = textWidth(item.textContent) + 38;
    if (x && x + room > width) [x, y] = [0, y + 20];
    x += room;
    const mark = configure(painted(one("svg", item)), { x: x - room, y });
    return [mark, caption(x - room + 22, y + 12, item.textContent, "start", type)];
  });
  const heading = headingOf(figureNode).flatMap((text) => wrapped(text, width));
  const above = 22 + heading.length * LINE;
  const size = { width: width + 32, height: above + y + 32 };
  const paper = svg("rect", { ...size, fill: page.backgroundColor });
  const body = svg("g", { transform: `translate(16 ${above})` }, [...painted(chart).children], legend);
  return svg("svg", { ...size, viewBox: `0 0 ${size.width} ${size.height}` }, paper, heading.map((line, i) => caption(16, 24 + i * LINE, line, "start", type)), body);
}

function offerSvg(figureNode) {
  const save = () => {
    const text = new XMLSerializer().serializeToString(standalone(figureNode));
    download(`${figureNode.dataset.file}.svg`, "image/svg+xml", text);
  };
  one(".controls", figureNode).append(html("button", { type: "button", class: "save", onclick: save }, "Save SVG"));
}
