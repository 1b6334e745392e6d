// Starts the study's page.

const episodeList = new EpisodeList();
startForests();
new Distribution(one("#distribution"));
startOutcomes();
if (present(data.live)) followRun();

const hasZone = (episode) => episode.label("category") !== "no_zone";
const zoned = originals.some(hasZone);
for (const cell of all("[data-lineups]")) {
  cell.addEventListener("click", () => {
    const lineups = JSON.parse(cell.dataset.lineups);
    const counted = (each) => lineups.includes(each.label("lineup")) && (!zoned || hasZone(each));
    listOnly(originals.filter(counted), lineups.join(" and "));
  });
}

const DOWNLOADS = {
  writeup: ["findings.md", "text/markdown", () => data.writeup],
  episodes: ["episodes.csv", "text/csv", episodesCsv],
  findings: ["findings.json", "application/json", () => JSON.stringify(data.findings, null, 1)],
};
for (const [key, [name, type, text]] of Object.entries(DOWNLOADS)) {
  one(`#save-${key}`).addEventListener("click", () => download(name, type, text()));
}
