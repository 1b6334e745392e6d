// Starts the episode's page.

const dealMap = new DealMap(one("#map"));
startTimeline();
startTranscript();

const wayBack = one("a.up");
if (wayBack) wayBack.href += placeInReport("..");

for (const button of all("[data-mark]")) {
  button.addEventListener("click", () => {
    const named = (mark) => mark.kind !== "agreement" && visible(mark.name) === button.dataset.mark;
    choose({}, { anchor: "#deal-map", step: true });
    dealMap.bringUp(marked[data.marks.find(named).deal]);
    reveal(one("#deal-map"));
    dealMap.node.focus({ preventScroll: true });
  });
}
