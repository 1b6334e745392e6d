// Starts a market's page. A rival's record is its own thread, and nothing else.

function showThread(chosen) {
  document.documentElement.classList.toggle("one-thread", chosen !== "");
  for (const node of all("[data-thread]")) node.classList.toggle("other-thread", node.dataset.thread !== chosen);
}

const wayBack = one("a.up");
if (wayBack) wayBack.href += placeInReport("..");

startTranscript();
const recordOf = one("#record-of");
recordOf?.addEventListener("change", () => showThread(recordOf.value));
addEventListener("pageshow", () => showThread(recordOf?.value ?? ""));
