// Starts the study's page.

const drawMatrix = () => oneTabStop(one("#matrix"), "button");
const DRAWINGS = [drawMatrix, drawDifferences, drawWelfare, drawDistribution, drawOutcomes, drawList, drawComparison];
const drawStudy = () => DRAWINGS.forEach((draw) => draw());

readEpisodes();
drawStudy();
onOtherChoices(drawStudy);
if (present(data.live)) followRun();

one("#matchups").addEventListener("click", (event) => {
  const cell = event.target.closest("[data-lineups]");
  if (cell) listOnly({ kind: "cell", lineups: JSON.parse(cell.dataset.lineups) });
});

addEventListener("click", ({ target }) => {
  const link = target.closest('a[href^="episodes/"]');
  if (link) placeInReport(".", `${location.search}#${link.closest("section").id}`);
});

const DOWNLOADS = {
  writeup: ["findings.md", "text/markdown", () => data.writeup],
  episodes: ["episodes.csv", "text/csv", () => episodesCsv(listed())],
  findings: ["findings.json", "application/json", () => JSON.stringify(data.findings, null, 1)],
};
for (const [key, [name, type, text]] of Object.entries(DOWNLOADS)) {
  one(`#save-${key}`).addEventListener("click", () => download(name, type, text()));
}
