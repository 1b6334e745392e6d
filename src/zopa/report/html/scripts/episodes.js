// The episodes of a study's page.

const LABELS = Object.keys(data.labels);
const LABEL_COLUMNS = Object.fromEntries(LABELS.map((name, i) => [name, 3 + i]));
const METRIC_NAMES = new Map(data.metrics);
const METRIC_COLUMNS = new Map(data.metrics.map(([key], i) => [key, 3 + i]));
const METRIC_FORMATS = new Map([...METRIC_COLUMNS].map(([key, i]) => [key, aligned(data.outcomes.map((row) => row[i]))]));

class Episode {
  constructor(row) {
    this.row = row;
  }

  get id() {
    return this.row[0];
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
    return this.outcome?.[METRIC_COLUMNS.get(metric)] ?? null;
  }

  /** A missing figure says why it is missing. */
  shown(metric) {
    const value = this.value(metric);
    return present(value) ? METRIC_FORMATS.get(metric)(value) : this.outcome ? "n/a" : "unknown";
  }
}

const episodes = data.rows.map((row) => new Episode(row));
for (const [place, origin, parting] of data.origins) Object.assign(episodes[place], { origin, parting });

const byId = new Map(data.origins.length ? episodes.map((episode) => [episode.id, episode]) : []);
const originals = episodes.filter((episode) => !episode.isRetry);
const evaluated = data.findings.card?.agent;
/** On a report card, the baselines' episodes are there only for comparison. */
const isEvaluated = (episode) => !evaluated || episode.label("lineup").startsWith(`${evaluated} vs `);
const varying = LABELS.filter((name) => data.labels[name].length > 1);
const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const labelName = (name) => (name === "lineup" ? "matchup" : name);
const valueName = (name, value) => (name === "status" ? data.statuses[value][0] : value || "(none)");

function options(select, entries, changed) {
  fill(select, entries.map(([value, text]) => html("option", { value }, text)));
  select.addEventListener("change", changed);
  return select;
}

/** An apostrophe keeps a spreadsheet from running text as a formula. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^\s*[=+\-@]/.test(value) ? `'${visible(value)}` : visible(value);
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function episodesCsv() {
  const metrics = [...METRIC_NAMES.keys()];
  const line = (each) => [
    each.id, ...LABELS.map((name) => each.label(name)), Boolean(each.outcome), ...metrics.map((key) => each.value(key)),
  ];
  const lines = [["id", ...LABELS, "known", ...metrics], ...episodes.map(line)];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
}
