// The deals of an episode's page, and what is said of each.

const STANDINGS = ["Dominated: it wastes value", "On the frontier, but it cannot close", "On the frontier, and it can close"];
const PERCENT = new Intl.NumberFormat("en", { style: "percent", signDisplay: "negative", roundingMode: "halfEven" });
const isPair = data.parties.length === 2;

function placeOf(surplus) {
  if (isPair) return surplus;
  const scaled = surplus.map((gain, seat) => gain / data.scale[seat]);
  return [d3.mean(scaled, (share) => Math.max(0, share)), d3.min(scaled)];
}

function toDeal([standing, indices, surplus]) {
  return { standing, indices, surplus, place: placeOf(surplus), marks: [] };
}

const marked = data.marked.map(toDeal);
for (const mark of data.marks) marked[mark.deal].marks.push(mark);

const markedAlready = new Map(marked.map((deal) => [deal.indices.join(), deal]));
const backdrop = data.deals.map((row) => markedAlready.get(row[1].join()) ?? toDeal(row));
const everyDeal = [...new Set([...backdrop, ...marked])];
const marksOf = (deal, kind) => deal.marks.filter((mark) => mark.kind === kind);
const agreedDeal = marked.find((deal) => marksOf(deal, "agreement").length);
const proposer = (mark) => data.parties[mark.seat] ?? "the mediator";

// The agreement is drawn where it leaves the parties, which is at 0 for one who walked.
if (agreedDeal) agreedDeal.place = placeOf(agreedDeal.surplus.map((gain, seat) => (seat in data.walked ? 0 : gain)));

const hasLeft = (seat, turn) => seat in data.walked && turn > data.walked[seat];

/** A party that walked is bound neither by the agreement, nor by what was offered after it had left. */
function binds(deal, seat) {
  const offers = marksOf(deal, "offer");
  if (deal === agreedDeal) return !(seat in data.walked);
  return !offers.length || offers.some((offer) => !hasLeft(seat, offer.turn));
}

/** The move that a click on the deal goes to: the offer that was agreed, or else the first. */
function moveOf(deal) {
  const moves = marksOf(deal, "offer").filter((mark) => present(mark.turn));
  return moves.find((mark) => mark.name === marksOf(deal, "agreement")[0]?.name) ?? moves[0];
}

function termsOf(deal) {
  return data.issues.map((issue, i) => {
    const index = deal.indices[i];
    if (issue.options) return [issue.name, issue.options[index]];
    const amount = (issue.low + issue.step * index).toFixed(issue.places);
    return [issue.name, issue.unit ? `${amount} ${issue.unit}` : amount];
  });
}

function ranking(deal) {
  const rows = deal.surplus.map((surplus, seat) => {
    const gain = binds(deal, seat) ? surplus : 0;
    const share = data.ideal[seat] > 0 ? Math.max(-1, Math.min(1, gain / data.ideal[seat])) : null;
    return { seat, gain, share: deal === agreedDeal ? data.shares[seat] : share, name: data.parties[seat] + (binds(deal, seat) ? "" : " (not bound)") };
  });
  return rows.sort((a, b) => b.share - a.share);
}

function percent(share) {
  if (!present(share)) return "n/a";
  return share > 0 && share < 0.01 ? "<1%" : share > 0.99 && share < 1 ? ">99%" : PERCENT.format(share);
}

function markLines(deal, turnOf) {
  const line = (title, ...rest) => html("p", {}, html("b", {}, title), " ", rest);
  const listed = (marks, say) => marks.slice(0, 8).map((mark, i) => [i ? ", " : "", say(mark)]);
  const more = (marks) => (marks.length > 8 ? ` and ${marks.length - 8} more` : "");
  const [offers, advice] = [marksOf(deal, "offer"), marksOf(deal, "oracle")];
  const offered = (mark) => [`${mark.name} by ${proposer(mark)}`, present(mark.turn) && [" on ", turnOf(mark.turn)]];
  const advised = (mark) => [`${proposer(mark)} to ${mark.name} it on `, turnOf(mark.turn)];
  const walkers = Object.keys(data.walked).map((seat) => data.parties[seat]).join(", ");
  return [
    deal === agreedDeal && line("The agreement.", walkers && `${walkers} walked, and so got 0.`),
    offers.length > 0 && line("Offered as", listed(offers, offered), more(offers), "."),
    deal.marks.filter((mark) => mark.definition).map((mark) => line(`${mark.name}.`, html("span", { class: "note" }, mark.definition))),
    advice.length > 0 && line("In hindsight", "the oracle tells ", listed(advice, advised), more(advice), "."),
  ];
}

function dealTip(deal) {
  const ranks = ranking(deal).map(({ name, gain, share }) => `${name} ${figure(gain)} (${percent(share)})`);
  const [mean, least] = deal.place;
  return [
    markLines(deal, (turn) => `turn ${turn}`),
    html("p", {}, termsOf(deal).map(([name, term]) => `${name}: ${term}`).join(" · ")),
    html("p", {}, html("b", {}, "Surplus in points, ranked by share of its ideal: "), ranks.join(", ")),
    html("p", { class: "note" }, `${STANDINGS[deal.standing]}.`, !isPair && ` Mean ${mean.toFixed(2)}, minimum ${least.toFixed(2)}.`),
  ];
}

function partyRow({ seat, name, gain, share }) {
  const meter = html("span", { class: "meter" });
  meter.style.width = `${Math.max(0, share) * 100}%`;
  return html(
    "tr", { class: colour(seat) },
    html("th", { scope: "row" }, name, meter),
    html("td", {}, figure(gain + data.thresholds[seat])),
    html("td", { class: gain < 0 && "loss" }, figure(gain)),
    html("td", {}, percent(share)),
  );
}

function breakdown(deal) {
  const heads = ["Party", "Score", "Surplus", "Of its ideal"].map((name, i) => html("th", { class: !i && "text" }, name));
  const facts = termsOf(deal).map(([name, term]) => [html("dt", {}, name), html("dd", {}, term)]);
  return [
    html("p", { class: "kicker" }, "Pinned deal"),
    html("dl", { class: "facts" }, facts),
    html("table", {}, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, ranking(deal).map(partyRow))),
    html("p", { class: "note standing" }, `Scores and surpluses are in points. ${STANDINGS[deal.standing]}.`),
    markLines(deal, (turn) => html("a", { href: `#turn-${turn}` }, `turn ${turn}`)),
  ];
}
