// The host's page: the room as it is now, the open link, and the way to the results.

/** The words for each state of a person, its tone, and the count that it goes into. */
const PERSON_STATES = {
  invited: ["not here yet", "", null],
  reading: ["not ready", "", "Not ready"],
  waiting: ["waiting", "unknown", "Waiting"],
  playing: ["playing", "", "Playing"],
  finished: ["finished", "good", "Finished"],
  stranded: ["game broken off", "unknown", "Not ready"],
  gone: ["gone", "bad", "Gone"],
  dropped: ["dropped out", "bad", "Gone"],
  left: ["left", "", "Gone"],
  idle: ["never ready", "", "Gone"],
  unmatched: ["found no table", "", "Gone"],
  freed: ["taken out", "", "Gone"],
};
const DEPARTED = ["left", "idle", "unmatched", "freed"];
const TABLE_STATES = { unstarted: ["Not begun", ""], paused: ["Paused", "unknown"], unknown: ["Unfinished", "unknown"], agreement: ["Deal", "good"] };

let room = null;
const view = () => (["#invite", "#results"].includes(location.hash) && one(`${location.hash}-view`) ? location.hash : "#room");
const badge = (text, tone) => html("span", { class: `badge ${tone}` }, text);

async function free(person, isPlaying) {
  const text = isPlaying ? "Their game ends unfinished, and has no score." : "They give up their place.";
  if (await isSure(`Free the seat of ${person.name}?`, text, "Free the seat")) send("free", { person: person.id });
}

function personRow(person, party, table) {
  const [words, tone] = PERSON_STATES[person.state];
  const act = (label, action) => button(label, action, { "aria-label": `${label}: ${person.name}` });
  return html(
    "li",
    {},
    html("span", { class: "name" }, party, person.state !== "invited" && person.name),
    badge(table?.toMove && person.state === "playing" ? "to move" : words, tone),
    person.script && act("Give a script", () => send("script", { person: person.id })),
    ["reading", "waiting", "playing", "gone"].includes(person.state) && act("Free seat", () => free(person, table?.hasBegun)),
    person.link && html("code", {}, person.link),
  );
}

function tableCard({ number, state, round, rounds, seats }) {
  const [words, tone] = state === "playing" ? [roundOf(round, rounds), ""] : (TABLE_STATES[state] ?? ["No deal", ""]);
  const row = (seat, place) => {
    const party = html("b", { class: `party ${colour(place)}` }, `${seat.party} `);
    if (seat.person) return personRow(seat.person, party, { toMove: seat.to_move, hasBegun: state !== "unstarted" });
    return html("li", {}, html("span", { class: "name" }, party, seat.agent ?? "empty"), seat.to_move && badge("to move", ""));
  };
  return html("article", { class: "card" }, html("h3", {}, `Table ${number} `, badge(words, tone)), html("ul", { class: "people" }, seats.map(row)));
}

/** Redraws only the items that have changed, so that a click or the focus on another is not lost. */
function showList(section, items, make) {
  const list = section.lastElementChild;
  const [keys, old] = [items.map((item) => JSON.stringify(item)), new Map([...list.children].map((node) => [node.shown, node]))];
  const wanted = new Set(keys);
  old.forEach((node, key) => wanted.has(key) || node.remove());
  keys.forEach((shown, place) => old.has(shown) || list.insertBefore(Object.assign(make(items[place]), { shown }), list.children[place] ?? null));
  section.hidden = !items.length;
}

function counts() {
  const groups = room.people.filter((person) => person.is_current).map((person) => PERSON_STATES[person.state][2]).filter(Boolean);
  const count = (name) => [name, groups.filter((group) => group === name).length];
  return Object.fromEntries([["Joined", groups.length], ...["Not ready", "Waiting", "Playing", "Finished", "Gone"].map(count)]);
}

function showRoom() {
  const byId = new Map(room.people.map((person) => [person.id, person]));
  const tables = room.tables.map((table) => ({ ...table, seats: table.seats.map((seat) => ({ ...seat, person: byId.get(seat.person) })) }));
  const seated = new Set(tables.flatMap((table) => table.seats.map((seat) => seat.person)));
  const [departed, queue] = [true, false].map((has) => room.people.filter((person) => person.is_current && !seated.has(person) && DEPARTED.includes(person.state) === has));
  const tile = ([name, count]) => html("div", { class: "tile" }, html("dt", {}, name), html("dd", { class: "value" }, count));
  update(one("#counts"), counts(), () => Object.entries(counts()).map(tile));
  update(one("#hold"), room.held, () => (room.held ? "Start everyone" : "Hold the start"));
  Object.assign(one("#hold"), { hidden: false, className: room.held ? "primary" : "" });
  fill(one("#start-note"), room.held ? "No table begins until you start everyone. Those who are ready then play." : "A table begins as soon as its people are ready. To start everyone at once, hold the start first.");
  showList(one("#queue"), queue, (person) => personRow(person));
  showList(one("#tables"), tables, tableCard);
  showList(one("#departed"), departed, (person) => personRow(person));
}

function showView() {
  for (const link of all("nav a")) {
    link.ariaCurrent = link.hash === view() ? "page" : null;
    one(`${link.hash}-view`).hidden = link.hash !== view();
  }
  if (!room) return;
  fill(one("#halted"), `${room.halted}. Games that need a paid call are paused, and nobody new is seated.`).hidden = !room.halted;
  if (view() === "#room") showRoom();
  if (view() === "#results") showResults(room);
  if (view() === "#invite") fill(one("#invite-count"), `${counts().Joined} joined, ${counts().Waiting} waiting, ${counts().Playing} playing`);
}

// This page is projected, and whoever can read its token is the host.
history.replaceState(null, "", `./${location.hash}`);
addEventListener("hashchange", showView);
one("#hold").addEventListener("click", () => send("hold", { held: !room.held }));
showView();
follow((next) => showView((room = next)));
