// The talk, the offers on the table, and making a move.

const OFFERS_IN_VIEW = 3;
const message = one("#message");
let play = null;
let moving = false;

function said(event) {
  const did = {
    propose: `made offer ${event.offer}`,
    accept: `accepted offer ${event.offer}`,
    reject: `rejected offer ${event.offer}`,
    walk: "walked away",
    none: event.message ? "said" : "passed",
  }[event.action];
  return html(
    "li",
    { class: `${colour(event.seat)} ${event.seat === data.seat ? "mine" : ""}` },
    html("p", { class: "did" }, party(event.seat), present(event.to) && `, to ${data.names[event.to]},`, ` ${did}`, html("span", { class: "note" }, roundName(event.round))),
    event.deal && [termList(event.deal), worthLine(event.deal)],
    event.message && html("blockquote", { class: "typed" }, event.message),
  );
}

const roundName = (round) => (round < data.rounds ? `Round ${round + 1}` : "Final vote");
const progress = ({ round }) => roundOf(round, data.rounds);
const canMove = (action) => play.yours && play.actions.includes(action);

function advice() {
  if (play.phase === "ballot") return "You name the deal for the final vote: a new one, or an offer on the table.";
  if (play.phase === "vote") return "This is the final vote.";
  if (play.phase === "sealed") return "Nobody sees your first move until everyone has made theirs.";
  if (!play.answerable) return present(play.answering) ? "This is the last round, and it is too late for a new offer to be accepted." : "This is your last move, and it is too late for a new offer to be accepted.";
  if (play.last_turn && !present(play.answering)) return "This is your last move.";
  return play.offers.some((offer) => offer.proposer !== data.seat) ? "You have one move: answer an offer, or make your own instead." : "Make an offer.";
}

function showTurn() {
  const sealed = play.phase === "sealed" ? "First moves stay sealed until all are made. " : "";
  const [title, text] = play.paused
    ? ["The game is paused", "Your moves are saved. It goes on from here when the organiser starts it again."]
    : play.yours
      ? [present(play.answering) ? `Your turn, with ${data.names[play.answering]}` : "Your turn", advice()]
      : [`Waiting for ${play.mover === data.seat ? "the server" : data.names[play.mover]}…`, `${sealed}Keep this page open.`];
  one("#turn").className = play.yours ? "yours" : "";
  const round = html("span", { class: "note" }, progress(play));
  update(one("#turn"), [title, text, play.round], () => [html("h2", {}, title, round), html("p", {}, text)]);
}

function voteButtons(offer) {
  const backs = offer.supporters.includes(data.seat);
  const accept = play.phase === "ballot" ? "Put it to the vote" : (!backs || play.phase === "vote") && (offer.closes ? "Accept the deal" : "Accept");
  const isElsewhere = present(play.answering) && ![data.seat, play.answering].includes(offer.proposer);
  const reject = play.phase !== "ballot" && !isElsewhere && (backs ? "Reject it after all" : "Reject");
  const vote = (action, label, look) =>
    button(label, () => move(action, offer), { class: look, disabled: canMove(action) ? null : "", "aria-describedby": `offer-${offer.id}` });
  const change = () => {
    choose(offer.deal.values);
    one("#builder input:checked, #builder input[type=number], #builder select").focus();
  };
  return [
    accept && vote("accept", accept, offer.deal.sign >= 0 ? "primary" : ""),
    reject && vote("reject", reject),
    play.actions.includes("propose") && button("Change it", change, { "aria-describedby": `offer-${offer.id}` }),
  ];
}

function stillNeeded({ seats, more, among }) {
  const others = more > 0 && `${more} of ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(among.map(nameInSentence))}`;
  return `Still needs: ${[seats.length && listOf(seats), others].filter(Boolean).join(", and ")}.`;
}

function offerCard(offer) {
  const votes = [
    offer.supporters.length > 0 && `Accepted by ${listOf(offer.supporters)}.`,
    offer.refusers.length > 0 && ` Rejected by ${listOf(offer.refusers)}.`,
  ];
  return html(
    "article",
    { class: `card offer ${colour(offer.proposer)}` },
    html("h3", { id: `offer-${offer.id}` }, `On the table: offer ${offer.id}, from ${nameInSentence(offer.proposer)}`),
    termList(offer.deal),
    worthLine(offer.deal),
    (data.names.length > 2 || offer.refusers.length > 0 || offer.proposer === null) && html("p", { class: "note" }, votes),
    data.names.length > 2 && (offer.needs.seats.length > 0 || offer.needs.more > 0) && html("p", { class: "needs" }, stillNeeded(offer.needs)),
    html("div", { class: "buttons" }, voteButtons(offer)),
  );
}

function showOffers() {
  const offers = [...play.offers].reverse().sort((a, b) => b.supporters.length - a.supporters.length);
  const more = offers.slice(OFFERS_IN_VIEW);
  const shown = [offers, play.yours, play.phase, play.answering];
  update(one("#offers"), shown, () => offers.slice(0, OFFERS_IN_VIEW).map(offerCard));
  update(one("#more div"), shown, () => more.map(offerCard));
  fill(one("#more summary"), `${plural(more.length, "more offer")} on the table`);
  one("#more").hidden = more.length === 0;
}

function showActions() {
  one("#builder").hidden = one("#propose").hidden = !play.actions.includes("propose");
  for (const [id, action] of [["propose", "propose"], ["pass", "none"], ["walk", "walk"]]) {
    one(`#${id}`).disabled = !canMove(action);
  }
  fill(one("#pass"), message?.value.trim() ? "Send only the message" : "Pass");
}

function showTable(now, isOver) {
  const sent = drafted("sent");
  if (play && play.answering !== now.answering) rescore(); // the same terms may be worth more with another rival
  play = now;
  if (present(sent) && play.turn > sent) forgetMessage();
  one("#talk").append(...play.events.slice(one("#talk").children.length).map(said));
  one("#talk-title").hidden = play.events.length === 0;
  one("#move").hidden = isOver;
  if (isOver) return;
  showTurn();
  showOffers();
  showActions();
}

/** Only once the move shows on the table, since its request may have been lost on either way. */
function forgetMessage() {
  if (message) drafted("message", (message.value = ""));
  drafted("sent", null);
  showFault(null);
}

function warning(action, deal) {
  const noDeal = `With no deal you get ${points(data.threshold)}.`;
  if (action === "walk" && present(play.answering)) return [`Walk away from ${data.names[play.answering]}?`, "You cannot come back to them. Your other talks go on.", "Walk away"];
  if (action === "walk") return ["Walk away?", `You cannot come back. ${noDeal}`, "Walk away"];
  if (action === "none" && play.phase === "ballot") return ["End without a deal?", `If you name no deal, the negotiation ends. ${noDeal}`, "Pass"];
  if (action !== "reject" && deal?.sign < 0) {
    const loss = `It is worth ${points(deal.score)} to you. ${noDeal} You would lose ${points(deal.gain)}.`;
    return ["This deal is a loss for you", loss, action === "accept" ? "Accept the loss" : "Offer it anyway"];
  }
  if (action === "propose" && !play.answerable) return ["Too late for an offer", "Too few parties have a move left to accept it.", "Offer it anyway"];
  return null;
}

/** A live offer with these terms that this seat has not accepted. A copy would start from nothing. */
function twinOf(deal) {
  const same = (offer) => JSON.stringify(offer.deal.values) === JSON.stringify(deal.values) && !offer.supporters.includes(data.seat);
  return play.offers.filter(same).sort((a, b) => b.supporters.length - a.supporters.length)[0];
}

async function move(action, offer) {
  if (moving) return;
  moving = true;
  try {
    const [turn, values] = [play.turn, chosen()];
    const deal = action === "propose" ? await scored(values) : offer?.deal;
    if (deal?.fault) return showFault(deal.mild ? "Choose the terms of your offer first." : deal.fault);
    const twin = action === "propose" && twinOf(deal);
    if (twin) {
      const text = `Offer ${twin.id} has the same terms. Accepting it ${twin.closes ? "makes it the deal" : "brings it closer to passing"}, while a copy has to be accepted afresh.`;
      const answer = await ask("This is on the table already", text, [["accept", `Accept offer ${twin.id}`], ["yes", "Send a copy"], ["", "Go back"]]);
      if (!answer) return;
      if (answer === "accept") [action, offer] = ["accept", twin];
    }
    const doubt = warning(action, deal);
    if (doubt && !(await isSure(...doubt))) return;
    drafted("sent", turn);
    await send("move", { turn, action, deal: action === "propose" ? values : null, offer: offer?.id, message: message?.value });
  } finally {
    moving = false;
  }
}

one("#propose").addEventListener("click", () => move("propose"));
one("#pass").addEventListener("click", () => move("none"));
one("#walk").addEventListener("click", () => move("walk"));
if (message) {
  message.value = drafted("message") ?? "";
  message.addEventListener("input", () => {
    drafted("message", message.value);
    showActions();
  });
}
