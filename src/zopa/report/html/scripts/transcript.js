// Walking the transcript.

const turns = all(".turn").sort((a, b) => turnIn(`#${a.id}`) - turnIn(`#${b.id}`));  // a market lays them out by thread
const rail = one(".rail");
let currentTurn = -1;

function markTurn(number) {
  currentTurn = number;
  choose({}, { anchor: `#turn-${number}` });
  for (const node of all("#transcript [aria-current]")) node.removeAttribute("aria-current");
  const link = rail.children[number];
  for (const node of [turns[number], link]) node.setAttribute("aria-current", "step");
  rail.scrollTo(link.offsetLeft - rail.clientWidth / 2, link.offsetTop - rail.clientHeight / 2);
}

function goToTurn(wanted) {
  if (!turns.length) return;
  const number = Math.max(0, Math.min(turns.length - 1, wanted));
  markTurn(number);
  reveal(turns[number]);
  if (document.hasFocus()) turns[number].focus({ preventScroll: true });
}

/** Back undoes it, and returns to the section `from`. */
function jumpToTurn(number, from = location.hash) {
  choose({}, { anchor: from });
  choose({}, { anchor: `#turn-${number}`, step: true });
  goToTurn(number);
}

/** From the marked turn while it is on the screen; else from where the reader has scrolled to. */
function walk(stride) {
  const showing = (turn) => {
    const { top, bottom } = turn.getBoundingClientRect();
    return bottom > 60 && top < innerHeight;
  };
  const onScreen = turns.findIndex(showing);
  const follows = currentTurn >= 0 && (onScreen < 0 || showing(turns[currentTurn]));
  goToTurn(follows ? currentTurn + stride : onScreen);
}

function requestBody(place) {
  const chain = [];
  for (let at = place; present(at); at = data.requests[at][0]) chain.push(data.requests[at]);
  return chain.reduceRight((body, [, shared, rest]) => body.slice(0, shared) + rest, "");
}

function fillRequests(panel) {
  for (const node of all("pre[data-request]:empty", panel)) fill(node, requestBody(Number(node.dataset.request)));
}

function turnIn(hash) {
  const number = /^#turn-(\d+)$/.exec(hash ?? "")?.[1];
  return number ? Number(number) : null;
}

function listenForTurns() {
  addEventListener("keydown", (event) => {
    const stride = { j: 1, k: -1 }[event.key];
    if (stride && !event.ctrlKey && !event.metaKey && !event.altKey) walk(stride);
  });
  document.addEventListener("click", (event) => {
    const number = turnIn(event.target.closest("a")?.getAttribute("href"));
    if (!present(number) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    jumpToTurn(number, event.target.closest("#deal-map") ? "#deal-map" : undefined);
  });
  turns.forEach((turn, number) => {
    for (const kind of ["click", "focusin"]) turn.addEventListener(kind, () => markTurn(number));
  });
  const follow = () => present(turnIn(location.hash)) && goToTurn(turnIn(location.hash));
  addEventListener("hashchange", follow);
  const start = turnIn(location.hash) ?? data.start;
  if (present(start)) goToTurn(start);
}

function startTranscript() {
  const section = one("#transcript");
  if (!section) return;
  const openAll = (open) => all("details", section).forEach((panel) => (panel.open = open));
  one("#expand").addEventListener("click", () => openAll(true));
  one("#collapse").addEventListener("click", () => openAll(false));
  section.addEventListener("toggle", (event) => fillRequests(event.target), true);
  oneTabStop(rail, "a");
  listenForTurns();
}
