// The words and pieces that the pages share. Every figure comes from the server.

const TONES = { 1: "good", 0: "", "-1": "bad" };
const points = (amount) => `${amount} ${amount === "1" ? "point" : "points"}`;
const nameOf = (seat) => (seat === data.seat ? "You" : (data.names[seat] ?? "The mediator"));
const party = (seat) => html("b", { class: `party ${colour(seat)}` }, nameOf(seat));
const nameInSentence = (seat) => (seat === data.seat ? "you" : (data.names[seat] ?? "the mediator"));
const listOf = (seats) => new Intl.ListFormat("en-GB").format(seats.map(nameInSentence));

const roundOf = (round, rounds) => (round < rounds ? `Round ${round + 1} of ${rounds}` : "Final vote");

function waitingFor({ held, missing }) {
  const others = missing > 1 ? `${missing} more people` : missing ? "one more person" : "a table";
  return `You are ready. Waiting for ${held ? "the host to start everyone" : others}; keep this page open.`;
}

function againstNoDeal(deal) {
  return deal.sign ? `${deal.gain} ${deal.sign > 0 ? "more" : "less"} than no deal` : "the same as no deal";
}

function worthLine(deal) {
  const verdict = html("b", { class: `verdict ${TONES[deal.sign]}` }, againstNoDeal(deal));
  return html("p", { class: "worth" }, `Worth ${points(deal.score)} to you: `, verdict);
}

function termList(deal) {
  const term = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return html("dl", { class: "terms" }, deal.terms.map(term));
}

function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/** Leaves a part alone while what it shows is the same, so that the focus stays where it is. */
function update(node, shown, make) {
  const key = JSON.stringify(shown);
  if (node.shown !== key) fill(node, make()).shown = key;
}

function showFault(text) {
  const fault = one("#fault");
  fill(fault, html("span", {}, text), button("Close", () => (fault.hidden = true))).hidden = !text;
}

/** The server's answer. If there is none, the person is told why. */
async function send(name, body = {}) {
  showFault(null);
  try {
    return await request(name, body);
  } catch (error) {
    showFault(error.message);
    return null;
  }
}

/** Gives the answer that is chosen, or "" for going back. The first one has the focus. */
function ask(title, text, answers) {
  const dialog = one("#sure");
  fill(one("#sure-title"), title);
  fill(one("#sure-text"), text);
  const choice = ([value, label], place) => html("button", { value, id: value ? `sure-${value}` : null, class: place ? "" : "primary" }, label);
  fill(one("#sure-answers"), answers.map(choice));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

const isSure = (title, text, yes) => ask(title, text, [["", "Go back"], ["yes", yes]]);

/** Keeps what is being typed across a reload, in this tab alone. A sandboxed frame has no storage. */
function drafted(name, value) {
  try {
    const key = `${location.pathname}/${name}`;
    if (value !== undefined) sessionStorage.setItem(key, JSON.stringify(value));
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}
