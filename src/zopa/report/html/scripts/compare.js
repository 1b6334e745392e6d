// Two episodes side by side, or one that has no page of its own.

function comparisonTable(pair) {
  const row = (title, cell) => html("tr", {}, html("th", { scope: "row" }, title), pair.map((each) => html("td", { class: "text" }, cell(each))));
  const heads = ["", ...pair.map((each) => each.id)].map((name) => html("th", { class: "text" }, name));
  const facts = new Set(pair.flatMap((each) => [...each.facts.keys()]));
  const scores = [...metrics.values()].filter(({ key }) => key !== "agreement");
  return [
    html("thead", {}, html("tr", {}, heads)),
    html(
      "tbody", {},
      ["lineup", "game", "opener"].map((name) => row(capital(labelName(name)), (each) => each.label(name))),
      row("Outcome", statusBadge),
      [...facts].map((label) => row(label, (each) => (each.outcome ? (each.facts.get(label) ?? "not in this game") : "unknown"))),
      scores.map(({ key, title }) => row(capital(title), (each) => each.shown(key))),
    ),
  ];
}

function howToWrite(episode) {
  if (!data.source || episode.label("status") === "pending") return null;
  const quoted = /^[\w.-]+$/.test(episode.id) ? episode.id : `'${episode.id.replaceAll("'", "'\\''")}'`;
  return [html("code", {}, `zopa report ${data.source} --episode ${quoted}`), " writes one."];
}

/** A fork and its origin open at the turn where they part. */
function drawComparison() {
  const section = one("#compare");
  const found = ["left", "right"].filter((side) => choices.has(side)).map((side) => episodeCalled(choices.get(side)));
  const pair = found.every(Boolean) ? found : [];
  const fork = pair.find((each, side) => present(each.parting) && each.origin === pair[1 - side]?.id);
  const page = (each) =>
    each.address
      ? html("iframe", { title: `Episode ${each.id}`, src: each.address + (fork ? `#turn-${fork.parting}` : "") })
      : html("p", { class: "note" }, `${each.id} has no page in this report. `, howToWrite(each));
  section.hidden = !pair.length;
  fill(one("h2", section), pair.length > 1 ? "Side by side" : "One episode");
  fill(one("table", section), comparisonTable(pair));
  // The same frames would load again, and lose the reader's place in them.
  const frames = html("div", { class: "frames" }, pair.map(page));
  if (!frames.isEqualNode(one(".frames", section))) one(".frames", section).replaceWith(frames);
}

function compare(left, right) {
  choose({ left: left.key, right: right?.key }, { step: true });
  drawComparison();
  reveal(one("#compare"));
  one("#compare button").focus({ preventScroll: true });
}

one("#compare button").addEventListener("click", () => {
  choose({ left: null, right: null });
  drawComparison();
  reveal(one("#episodes"));
  one("#filters input").focus({ preventScroll: true });
});
