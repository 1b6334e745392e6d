// After the game: the result, the questions, the completion code and the debrief.

function outcome({ how, deal, binds, payoff }) {
  const delay = payoff && deal.sign !== 0 && html("p", {}, `After the delay, that ${deal.sign < 0 ? "loss" : "gain"} counts as ${points(payoff)}.`);
  if (binds) return html("div", { class: "card" }, termList(deal), worthLine(deal), delay);
  const scored = ["agreement", "walked", "deadline", "voted_down", "no_ballot", "breakdown", "outbid", "out"].includes(how);
  const why = ENDINGS[how][1] ?? "It does not bind you, since you walked away.";
  return html("p", { class: "lede" }, why, scored && ` You get ${points(data.threshold)}.`);
}

function described({ action, offer, deal }) {
  const words = { propose: "Offer this", accept: `Accept offer ${offer}`, reject: `Reject offer ${offer}`, walk: "Walk away", none: "Pass" };
  return [html("p", {}, html("b", {}, words[action])), deal && [termList(deal), worthLine(deal)]];
}

function costliest({ valued, costliest: turn }) {
  if (!valued) return html("p", {}, "The moves of this game cannot be judged.");
  if (!turn) return html("p", {}, "Judged by what you knew at the time, none of your moves was costly.");
  const side = (title, move) => html("div", { class: "card" }, html("p", { class: "kicker" }, title), described(move));
  const looksWorse = turn.played.deal && turn.better.deal && turn.better.deal.reach < turn.played.deal.reach;
  const why = looksWorse ? "Its terms give you fewer points, but it was likelier to end in a deal. " : "";
  return [
    html("p", {}, `${roundName(turn.round)}: on average, another move would have brought about ${points(turn.cost)} more. ${why}This estimate weighs each offer by its chance of being accepted, and uses only what you knew at the time.`),
    html("div", { class: "pair" }, side("Your move", turn.played), side("A better bet", turn.better)),
  ];
}

function leftOnTheTable({ better }, { deal, binds }) {
  const kept = binds && deal.sign >= 0;
  const none = kept ? "gives you more without giving someone else less" : "is a gain for you and a loss for nobody";
  if (!better) return html("p", {}, `Nothing. We found no deal that ${none}.`);
  return [
    html("p", {}, `This deal would have given you ${points(better.extra)} more, and ${kept ? "nobody less" : "been a loss for nobody"}:`),
    html("div", { class: "card" }, termList(better.deal), worthLine(better.deal)),
  ];
}

function howYouDid({ share }, { deal, binds, payoff }) {
  if (!binds || !deal.sign) return "You neither gained nor lost.";
  if (deal.sign < 0) return `You lost ${points(payoff ?? deal.gain)}, compared with no deal.`;
  return `You gained ${points(payoff ?? deal.gain)}.${share ? ` That is ${share} of the most that you could have gained in a deal that was a loss for nobody.` : ""}`;
}

let debriefing = false;

async function showDebrief(closing) {
  if (debriefing) return;
  debriefing = true;
  const node = one("#debrief");
  fill(node, html("p", { class: "note" }, "Working out how you did…")).hidden = false;
  try {
    const debrief = await request("debrief");
    fill(
      node,
      [html("h2", {}, "How you did"), html("p", {}, howYouDid(debrief, closing))],
      "better" in debrief && [html("h2", {}, "What was left on the table"), leftOnTheTable(debrief, closing)],
      [html("h2", {}, "Your costliest turn"), costliest(debrief)],
    );
  } catch {
    debriefing = false; // the next scene tries again
  }
}

/** Whether the page needs nothing more from the server, which may then be stopped. */
function isFinished(closing) {
  return closing?.final && !closing.questions && (!closing.debrief || one("#debrief h2"));
}

function showClosing(closing) {
  fill(one("#result"), closing.deal && !closing.binds ? "The others made a deal" : ENDINGS[closing.how][0]);
  update(one("#outcome"), closing, () => outcome(closing));
  showNextSteps(closing);
  one("#questions").hidden = !closing.questions;
  if (closing.debrief) showDebrief(closing);
}

const questions = one("#questions");
const answers = () => Object.fromEntries(new FormData(questions));

for (const [name, value] of Object.entries(drafted("answers") ?? {})) {
  if (questions.elements[name]) questions.elements[name].value = value;
}
questions.addEventListener("input", () => drafted("answers", answers()));
questions.addEventListener("submit", async (event) => {
  event.preventDefault();
  const named = data.questions.map(([name, options], place) => {
    const given = answers()[`q${place}`];
    return [name, (options.length ? options[given] : given) ?? ""];
  });
  if (await send("answers", Object.fromEntries(named))) one("#result").focus();
});
