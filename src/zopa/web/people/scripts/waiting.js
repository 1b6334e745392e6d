// The waiting room of the open link, until there is a table.

let closing = null;

function show(scene) {
  if (scene.table) return location.reload();
  const [wasHidden, isQueued] = [one("#waiting").hidden, scene.stage === "queued"];
  closing = scene.closing;
  one("#room").hidden = Boolean(closing);
  one("#closing").hidden = !closing;
  one("#ready").hidden = isQueued;
  one("#waiting").hidden = !isQueued;
  update(one("#waiting"), scene.held, () => waitingFor(scene));
  if (isQueued && wasHidden) one("#waiting").focus();
  if (!closing) return;
  fill(one("#result"), ENDINGS[closing.how][0]).focus();
  fill(one("#outcome"), ENDINGS[closing.how][1]);
  showNextSteps(closing);
}

one("#ready").addEventListener("click", () => send("ready"));
one("#leave").addEventListener("click", async () => {
  if (await isSure("Stop taking part?", "You leave the waiting room.", "Stop")) send("leave");
});
follow(show, () => closing);
