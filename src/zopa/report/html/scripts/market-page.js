// Starts a market's page. A rival's record is its own thread, and nothing else.

function showThread(chosen) {
  document.documentElement.classList.toggle("one-thread", chosen !== "");
  for (const node of all("[data-thread]")) node.classList.toggle("other-thread", node.dataset.thread !== chosen);
}

/** The page holds every thread, so what a rival is given must be a file of its own. */
function saveRecord() {
  const turns = all(`[data-thread="${recordOf.value}"] .turn:not(.private)`).map((turn) => turn.innerText);
  download(`${recordOf.selectedOptions[0].text}.txt`, "text/plain", `${turns.join("\n\n")}\n`);
}

const wayBack = one("a.up");
if (wayBack) wayBack.href += placeInReport("..");

startTranscript();
const recordOf = one("#record-of");
recordOf?.addEventListener("change", () => showThread(recordOf.value));
one("#save-record")?.addEventListener("click", saveRecord);
addEventListener("pageshow", () => showThread(recordOf?.value ?? ""));
