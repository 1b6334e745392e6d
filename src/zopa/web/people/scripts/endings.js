// The ways in which someone's try can end, and what they can do next.

const ENDINGS = {
  agreement: ["You have a deal"],
  walked: ["No deal", "The negotiation ended with a walk-away."],
  deadline: ["No deal", "The turns ran out."],
  voted_down: ["No deal", "The deal that was put to the final vote was voted down."],
  no_ballot: ["No deal", "No deal was put to the final vote."],
  breakdown: ["No deal", "The negotiation broke down between two rounds, by chance."],
  outbid: ["No deal", "The deal went to one of your rivals."],
  out: ["You walked away", "The others go on without you."],
  unknown: ["The game could not be finished", "Another party dropped out. That is no fault of yours, and it has no score."],
  gave_up: ["The game ended unfinished", "You stopped taking part, were away too long, or were taken out by the host. It has no score."],
  unmatched: ["No game this time", "No table could be filled for you. Thank you for waiting."],
  idle: ["Your place was passed on", "It went to the next person before your game began."],
  freed: ["Your place was passed on", "The host took you out before your game began."],
  left: ["You have left", "Thank you. You can close this page."],
};

function completion({ code, url }) {
  return [
    html("h2", {}, "Thank you"),
    code && [html("p", {}, "Your completion code:"), html("p", { id: "code" }, code)],
    url && html("div", { class: "buttons" }, html("a", { class: "button primary", href: url }, "Finish the study")),
  ];
}

async function tryAgain() {
  const answer = await send("again");
  if (answer) location.replace(answer.seat);
}

function showNextSteps({ code, url, again }) {
  update(one("#completion"), [code, url], () => completion({ code, url }));
  update(one("#again"), code, () => button("Take a seat at another table", tryAgain, { class: code || url ? "" : "primary" }));
  one("#completion").hidden = !code && !url;
  one("#again").hidden = !again;
}
