// Following the server's scenes, through reloads, lost connections and restarts.

let scene = null;
let received = 0;

function clockFace(seconds) {
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].slice(seconds < 3600 ? 1 : 0);
  return parts.map((part, place) => String(part).padStart(place ? 2 : 1, "0")).join(":");
}

/** The clocks run on from the last scene, and stand empty while the connection is lost. */
function showClocks() {
  const now = one("#offline").hidden && scene?.stage === "playing" ? scene.play : null;
  const passed = (performance.now() - received) / 1000;
  const left = present(now?.seconds_left) && Math.max(0, Math.ceil(now.seconds_left - passed));
  fill(one("#clock"), now?.yours && present(left) && clockFace(left)).className = left <= 20 ? "bad" : "";
  if (!now?.gone.length) return;
  const theirs = !now.yours && present(left) ? ` The time for their move runs out in ${clockFace(left)}.` : "";
  fill(one("#gone [role=timer]"), `Away for ${clockFace(Math.floor(now.gone[0][1] + passed))}.${theirs}`);
}

function showGone(gone) {
  const seats = gone.map(([seat]) => seat);
  one("#gone").hidden = !seats.length;
  update(one("#gone"), seats, () => [
    html("p", {}, html("b", {}, `${listOf(seats)} ${seats.length > 1 ? "have" : "has"} gone:`), " their page is closed or has lost its connection. They may come back."),
    html("p", { role: "timer" }),
    button("Stop waiting", leave),
  ]);
}

async function leave() {
  const gone = scene.play?.gone.map(([seat]) => seat) ?? [];
  const text = gone.length
    ? `The game ends unfinished. It is recorded that ${listOf(gone.slice(0, 1))} left, and not you.`
    : scene.stage === "playing"
      ? "The game ends unfinished for everyone. To turn down the offers and finish, walk away instead."
      : "Your seat goes to the next person.";
  if (await isSure(gone.length ? "Stop waiting?" : "Stop taking part?", text, "Stop")) send("leave");
}

/** Someone who is given their part as play begins has it in view until their first move. */
const isReading = () => scene.stage === "playing" && !data.briefed && scene.play.events.every((event) => event.seat !== data.seat);

/** Brings what is new into view, unless the person is in the middle of something. */
function attend(before) {
  const { stage, play: now } = scene;
  if (stage === before?.stage && now?.turn === before?.play?.turn) return;
  if (stage === "over") {
    one("#sure").close();
    if (before?.stage === "over") return;
    scrollTo(0, 0);
    one("#result").focus();
  } else if (stage === "waiting") {
    one("#waiting").focus();
  } else if (stage === "playing" && !isReading() && !document.activeElement.matches("#builder *, #message, #sheet, #sheet *, dialog *")) {
    one("#turn").focus({ preventScroll: true });
    const news = all("#talk li:not(.mine):not(:has(~ .mine))")[0] ?? one("#talk").lastElementChild;
    if (news) news.scrollIntoView();
    else scrollTo(0, 0);
    one("#turn").scrollIntoView({ block: "nearest" });
  }
}

function show(next, wasOffline) {
  const before = scene;
  if (next.play?.turn < before?.play?.turn) return; // a restarted server is replaying the game
  const { stage, play: now, closing } = (scene = next);
  received = performance.now();
  if (wasOffline) rescore();
  const early = stage === "briefing" || stage === "waiting";
  const shown = {
    briefing: early || isReading(),
    ready: stage === "briefing",
    waiting: stage === "waiting",
    table: now,
    reminder: !early,
    "to-move": stage === "playing",
    "to-turn": now?.yours,
    closing,
    leave: early ? data.canLeaveEarly : stage === "playing",
  };
  for (const [id, is] of Object.entries(shown)) one(`#${id}`).hidden = !is;
  if (stage === "waiting") update(one("#waiting"), next, () => waitingFor(next));
  if (now) showTable(now, stage === "over");
  if (stage === "playing") showGone(now.gone);
  if (closing) showClosing(closing);
  fill(one("#progress"), stage === "playing" && progress(now));
  document.title = now?.yours ? "Your turn! Negotiation" : "Negotiation";
  fill(one("#table-number"), next.table && `Table ${next.table}`);
  showClocks();
  attend(before);
}

// A script answers at once, so the second half of a double click would make the next move.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("#move button") && event.stopPropagation(), true);
one("#ready").addEventListener("click", () => send("ready"));
one("#leave").addEventListener("click", leave);
setInterval(showClocks, 250);
follow(show, () => isFinished(scene?.closing));
