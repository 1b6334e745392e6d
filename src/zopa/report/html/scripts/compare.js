// Two episodes side by side.

/** A fork and its origin open at the turn where they part. */
function compare(pair, parting) {
  const section = one("#compare");
  const row = (title, cell) => html("tr", {}, html("th", { scope: "row" }, title), pair.map((each) => html("td", { class: "text" }, cell(each))));
  const heads = ["", ...pair.map((each) => each.id)].map((name) => html("th", { class: "text" }, name));
  const metrics = data.metrics.filter(([key]) => key !== "agreement");
  fill(
    one("table", section),
    html("thead", {}, html("tr", {}, heads)),
    html(
      "tbody", {},
      ["lineup", "game", "opener"].map((name) => row(capital(labelName(name)), (each) => each.label(name))),
      row("Outcome", statusBadge),
      metrics.map(([key, name]) => row(capital(name), (each) => each.shown(key))),
    ),
  );
  const anchor = present(parting) ? `#turn-${parting}` : "";
  const page = (each) =>
    each.address
      ? html("iframe", { title: `Episode ${each.id}`, src: each.address + anchor })
      : html("p", { class: "note" }, `${each.id} has no page in this report.`);
  fill(one(".frames", section), pair.map(page));
  section.hidden = false;
  reveal(section);
  one("button", section).focus({ preventScroll: true });
}

one("#compare button").addEventListener("click", () => {
  one("#compare").hidden = true;
  fill(one("#compare .frames"));
  reveal(one("#episodes"));
  one("#filters input").focus({ preventScroll: true });
});
