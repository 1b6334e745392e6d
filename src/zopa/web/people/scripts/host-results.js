// The results that a host projects. They give away every sheet, so they wait for the last table.

const UNENDED = ["unstarted", "playing", "paused"];
let results = null;
let fetchedFor = null;
let isShownEarly = false;

const signed = (value) => `${value > 0 ? "+" : ""}${figure(Math.abs(value) < 100 ? Number(value.toPrecision(3)) : value).replace("-", "−")}`;
const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
const dot = (kind, cx, cy, r, title) => svg("circle", { class: kind, cx, cy, r }, title && svg("title", {}, title));
const text = (x, y, words, anchor, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, words);
const showsNames = () => one("#names").checked;
const chartWidth = () => Math.max(280, Math.min(640, one("#figures").clientWidth));

function scale(values, from, to) {
  const [least, most] = d3.extent([0, ...values]);
  const margin = (most - least || 1) * 0.07;
  const [low, high] = [least - margin, most + margin];
  const place = (value) => from + ((value - low) / (high - low)) * (to - from);
  return Object.assign(place, { ticks: d3.ticks(low, high, Math.abs(to - from) / 80), holds: (value) => low <= value && value <= high });
}

function chart(width, height, label, ...parts) {
  return svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, width, height, role: "img", "aria-label": label }, parts);
}

/** Tables that ended alike share a mark. A label that would cover another is left to the mark's title. */
function tableMarks(tables, pixel, right) {
  const boxes = [];
  const marks = d3.groups(tables, (table) => String(table.result.place)).map(([, alike]) => {
    const [x, y] = pixel(alike[0].result.place);
    const names = alike.map((table) => (showsNames() ? table.names.join(" & ") : table.number));
    const most = showsNames() ? 1 : 4;
    const words = `${alike[0].result.terms.length ? "" : "No deal: "}${names.slice(0, most).join(", ")}${names.length > most ? ` +${names.length - most}` : ""}`;
    const [radius, width] = [Math.min(14, 5 + 2 * Math.sqrt(alike.length)), 8 * words.length];
    const spots = [[x + radius + 2, y - 5], [x - radius - 2 - width, y + 14], [x + radius + 2, y + 14], [x - radius - 2 - width, y - 5]];
    const isClear = ([left, base]) => left > 0 && left + width < right && boxes.every((box) => Math.abs(box.base - base) > 15 || left > box.end || left + width < box.left);
    const spot = spots.find(isClear);
    if (spot) boxes.push({ left: spot[0], end: spot[0] + width, base: spot[1] });
    const label = spot && (spot[0] > x ? text(...spot, words, "start", { class: "label" }) : text(spot[0] + width, spot[1], words, "end", { class: "label" }));
    return [dot("result", x, y, radius, names.join(", ")), label];
  });
  return d3.transpose(marks);
}

function dealMap({ parties, tables, backdrop, coverage }) {
  const width = chartWidth();
  const [left, top, right, bottom] = [58, 8, width - 8, Math.min(460, width) - 46];
  const framed = [...backdrop.filter(([standing]) => standing === 2).map(([, place]) => place), ...tables.flatMap((table) => [table.result.place, table.better?.place ?? [0, 0]])];
  const [x, y] = [scale(framed.map((place) => place[0]), left, right), scale(framed.map((place) => place[1]), bottom, top)];
  const pixel = (place) => [x(place[0]), y(place[1])];
  const titles = parties.length === 2 ? parties.map((name) => `Gain of ${name} (points)`) : ["Mean gain, as a fraction of each party's best", "Smallest gain"];
  const drawing = chart(
    width,
    bottom + 46,
    "Every table's deal on the map of the game",
    svg("rect", { class: "band", x: left, y: y(0), width: right - left, height: bottom - y(0) }),
    parties.length === 2 && svg("rect", { class: "band", x: left, y: top, width: x(0) - left, height: y(0) - top }),
    x.ticks.map((tick) => [line(tick ? "grid" : "zero", x(tick), top, x(tick), bottom), text(x(tick), bottom + 18, figure(tick), "middle")]),
    y.ticks.map((tick) => [line(tick ? "grid" : "zero", left, y(tick), right, y(tick)), text(left - 6, y(tick) + 5, figure(tick), "end")]),
    text((left + right) / 2, bottom + 40, titles[0], "middle", { class: "title" }),
    text(-(top + bottom) / 2, 12, titles[1], "middle", { class: "title", transform: "rotate(-90)" }),
    backdrop.filter(([, place]) => x.holds(place[0]) && y.holds(place[1])).map(([standing, place]) => dot(standing ? "frontier" : "deal", ...pixel(place), 2.5)),
    tables.map((table) => table.better && line("missed", ...pixel(table.result.place), ...pixel(table.better.place))),
    tableMarks(tables, pixel, right),
  );
  const caption = "Large marks are the tables. Dark dots are the deals that cannot be bettered for one side without costing another, and a dashed line leads to one that a table missed. Shaded deals are a loss for someone.";
  return html("figure", {}, html("h2", {}, "The deals"), drawing, html("figcaption", {}, caption, !coverage.startsWith("All") && ` ${coverage}`));
}

/** One side's results as stacked dots, with `expert` marked. */
function spread({ parties, tables, expert }, seat, x) {
  const own = tables.filter((table) => table.is_person[seat]);
  if (!own.length) return null;
  const gains = own.map((table) => table.result.surplus[seat]);
  const stacks = d3.groups(own, (table) => Math.round(x(table.result.surplus[seat]) / 10)).map(([, stack]) => stack);
  const [base, step] = [92, Math.min(12, 58 / d3.max(stacks, (stack) => stack.length))];
  const mark = (table, level) => dot("result", x(table.result.surplus[seat]), base - 8 - level * step, 6, showsNames() ? table.names[seat] : `Table ${table.number}`);
  const best = expert[seat];
  const summary = `mean ${signed(d3.mean(gains))}, from ${signed(d3.min(gains))} to ${signed(d3.max(gains))}`;
  return [
    html("p", { class: colour(seat) }, html("b", { class: "party" }, parties[seat]), `: ${summary}. `, best && `In this seat, expert gains ${signed(best.surplus)} against ${best.against.join(", ")}.`),
    html("div", { class: colour(seat) }, chart(
      chartWidth(),
      base + 26,
      `The gains of ${parties[seat]}: ${summary}`,
      line("axis", 0, base, chartWidth(), base),
      x.ticks.map((tick) => [line(tick ? "axis" : "zero", x(tick), tick ? base : 22, x(tick), base + 4), text(x(tick), base + 20, figure(tick), "middle")]),
      best && [line("expert", x(best.surplus), 18, x(best.surplus), base), text(x(best.surplus), 12, "expert", "middle", { class: "label" })],
      stacks.map((stack) => stack.map(mark)),
    )),
  ];
}

function spreads(shown) {
  const gains = [...shown.tables.flatMap((table) => table.result.surplus), ...shown.expert.map((each) => each?.surplus ?? 0)];
  const x = scale(gains, 0, chartWidth());
  const caption = "Each dot is one person's gain over no deal, in points. The figure for the script expert is its mean over 20 games in the same seat. People cannot be replayed, so it meets field, a mix of scripted temperaments, in their place.";
  return html("figure", {}, html("h2", {}, "Each side's results"), shown.parties.map((_, seat) => spread(shown, seat, x)), html("figcaption", {}, caption));
}

function resultTable({ parties, tables }) {
  const terms = (deal) => deal.terms.map((term) => term.join(" ")).join(", ") || "No deal";
  const cell = (...content) => html("td", { class: "text" }, content);
  const missed = ({ result, better }) => {
    const gains = parties.map((party, seat) => [party, better.surplus[seat] - result.surplus[seat]]).filter(([, gain]) => gain > 1e-9);
    return [gains.map(([party, gain]) => `${party} ${signed(gain)}`).join(", "), html("div", { class: "note" }, `with ${terms(better)}`)];
  };
  const row = (table) => html(
    "tr",
    {},
    html("th", { scope: "row" }, table.number),
    parties.map((_, seat) => html("td", {}, signed(table.result.surplus[seat]), (showsNames() || !table.is_person[seat]) && html("div", { class: "note" }, table.names[seat]))),
    cell(terms(table.result)),
    cell(table.better ? missed(table) : "Nothing"),
  );
  const header = (name, kind) => html("th", { scope: "col", class: kind }, name);
  const head = html("tr", {}, header("Table", "text"), parties.map((name) => header(name)), header("Deal", "text"), header("Left on the table", "text"));
  return [
    html("h2", {}, "What was left on the table"),
    html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": "Each table's result" }, html("table", {}, html("thead", {}, head), html("tbody", {}, tables.map(row)))),
    html("p", { class: "note" }, "Gains are in points over no deal. What was left is what another deal would have added at no cost to anyone."),
  ];
}

function drawResults() {
  if (!results) return;
  const { games, shown, unfinished } = results;
  if (!shown) return fill(one("#figures"), html("p", { class: "lede" }, "No table has finished yet."));
  fill(one("#game"), games.map(([value, title]) => html("option", { value, selected: value === shown.game ? "" : null }, title)));
  one("#game-choice").hidden = games.length < 2;
  const count = (holds) => shown.tables.filter(holds).length;
  const missing = unfinished > 0 && ` Not shown: ${plural(unfinished, "unfinished game")}, with no score.`;
  const lede = `${count((table) => table.result.terms.length)} of ${plural(shown.tables.length, "table")} made a deal, and ${count((table) => table.better)} left points on the table.`;
  keepingPlace(() => fill(one("#figures"), html("p", { class: "lede" }, lede, missing), html("div", { class: "columns" }, dealMap(shown), spreads(shown)), resultTable(shown)));
}

async function showResults({ tables, people }) {
  const count = (states) => tables.filter((table) => states.includes(table.state)).length;
  const [playing, unfinished] = [count(["playing", "paused"]), count(["unknown"])];
  const toCome = people.filter((person) => ["reading", "waiting"].includes(person.state)).length;
  const isTooEarly = playing + toCome > 0 && !isShownEarly;
  const why = playing ? `${plural(playing, "table")} ${playing > 1 ? "are" : "is"} still playing` : `${toCome} of those here ${toCome > 1 ? "have" : "has"} yet to play`;
  fill(one("#too-early p"), `${why}. The results show what every deal is worth to each side.`);
  one("#too-early").hidden = !isTooEarly;
  one("#results-body").hidden = isTooEarly;
  const wanted = `${one("#game").value}/${tables.length - count(UNENDED)}`;
  if (isTooEarly || wanted === fetchedFor) return;
  fetchedFor = wanted;
  if (!results) fill(one("#figures"), html("p", { class: "note" }, "Working out the results…"));
  const answer = await send("results", { game: one("#game").value });
  if (!answer) fetchedFor = null;
  else if (fetchedFor === wanted) drawResults((results = { ...answer, unfinished }));
}

one("#too-early button").addEventListener("click", () => showView((isShownEarly = true)));
one("#game").addEventListener("change", () => showView());
one("#names").addEventListener("change", drawResults);
addEventListener("resize", () => view() === "#results" && drawResults());
