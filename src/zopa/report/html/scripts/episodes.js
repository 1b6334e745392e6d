// The episodes of a study's page.

const LABELS = Object.keys(data.labels);
const LABEL_COLUMNS = Object.fromEntries(LABELS.map((name, i) => [name, 3 + i]));

class Episode {
  constructor(row) {
    this.row = row;
  }

  get id() {
    return this.row[0];
  }

  /** What the page's address calls it: its id, unless that may come twice. */
  get key() {
    return typeof this.row[1] === "string" ? this.row[1] : this.id;
  }

  get address() {
    const page = this.row[1];
    return page ? `episodes/${page === 1 ? this.id : page}.html` : null;
  }

  /** Null unless the outcome is known. */
  get outcome() {
    return data.outcomes[this.row[2]] ?? null;
  }

  get isRetry() {
    return present(this.origin) && !present(this.parting);
  }

  label(name) {
    return data.labels[name][this.row[LABEL_COLUMNS[name]]];
  }

  value(metric) {
    return this.outcome?.[metrics.get(metric).column] ?? null;
  }

  /** Its terms and surpluses, by their labels. */
  get facts() {
    return new Map(this.outcome?.[3].map((place) => data.facts[place]));
  }

  /** A missing figure says why it is missing. */
  shown(metric) {
    const value = this.value(metric);
    return present(value) ? metrics.get(metric).format(value) : this.outcome ? "n/a" : "unknown";
  }
}

let metrics, episodes, originals, varying;

/** Done again whenever the viewer brings new `data`. */
function readEpisodes() {
  metrics = new Map(data.metrics.map((metric, i) => {
    const title = metric.unit ? `${metric.name} (${metric.unit})` : metric.name;
    return [metric.key, { ...metric, title, column: 4 + i, format: aligned(data.outcomes.map((row) => row[4 + i])) }];
  }));
  episodes = data.rows.map((row) => new Episode(row));
  for (const [place, origin, parting] of data.origins) Object.assign(episodes[place], { origin, parting });
  originals = episodes.filter((episode) => !episode.isRetry);
  varying = LABELS.filter((name) => data.labels[name].length > 1);
}

const episodeCalled = (key) => episodes.find((each) => each.key === key) ?? episodes.find((each) => each.id === key);
const evaluated = data.findings.card?.agent;
/** On a report card, the baselines' episodes are there only for comparison. */
const isEvaluated = (episode) => !evaluated || episode.label("lineup").startsWith(`${evaluated} vs `);
const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const labelName = (name) => (name === "lineup" ? "matchup" : name);
const valueName = (name, value) => (name === "status" && data.statuses[value]?.[0]) || value || "(none)";

/** Shows the choice named `key` among `entries` of a value and a text, and gives it. The first is the default. */
function menu(select, key, entries, changed) {
  // Filling it again would close it in the hands of a reader.
  if (select.listed !== JSON.stringify(entries)) fill(select, entries.map(([value, text]) => html("option", { value: value ?? "" }, text)));
  select.listed = JSON.stringify(entries);
  const place = Math.max(0, entries.findIndex(([value]) => value === choices.get(key)));
  if (select.selectedIndex !== place) select.selectedIndex = place;
  select.onchange = () => {
    choose({ [key]: select.selectedIndex ? entries[select.selectedIndex][0] : null });
    changed();
  };
  return entries[place][0];
}

/** An apostrophe keeps a spreadsheet from running text as a formula. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^\s*[=+\-@]/.test(value) ? `'${visible(value)}` : visible(value);
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function episodesCsv(members) {
  const keys = [...metrics.keys()];
  const line = (each) => [
    each.id, ...LABELS.map((name) => each.label(name)), Boolean(each.outcome), ...keys.map((key) => each.value(key)),
  ];
  const lines = [["id", ...LABELS, "known", ...keys], ...members.map(line)];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
}
