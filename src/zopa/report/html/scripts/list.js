// The list of episodes: filtered, sorted, and shown a page at a time.

const PAGE = 25;
const LISTED_METRICS = [...new Set([data.metrics[0][0], "efficiency", "joint_welfare", "worst_off", "pareto_distance"])];
const capital = (text) => text[0].toUpperCase() + text.slice(1);

function statusBadge(episode) {
  const [name, tone] = data.statuses[episode.label("status")];
  return html("span", { class: `badge ${tone}` }, name);
}

function nameCell(episode) {
  const name = html("code", { title: episode.id }, /^[0-9a-f]{16}$/.test(episode.id) ? episode.id.slice(0, 8) : episode.id);
  const origin = byId.get(episode.origin);
  const pair = () => compare([origin, episode], episode.parting);
  return [
    episode.address ? html("a", { href: episode.address }, name) : name,
    origin && html("button", { type: "button", class: "link", onclick: pair }, "beside its origin"),
  ];
}

const labelColumn = (name, cell = (each) => each.label(name)) => ({
  title: capital(labelName(name)), text: true, key: (each) => each.label(name), cell,
});

const COLUMNS = [
  { title: "Episode", text: true, key: (each) => each.id, cell: nameCell },
  labelColumn("lineup"),
  ...["game", "arm", "cohort"].filter((name) => varying.includes(name)).map((name) => labelColumn(name)),
  labelColumn("status", statusBadge),
  ...LISTED_METRICS.map((metric) => ({
    title: capital(METRIC_NAMES.get(metric)),
    key: (each) => each.value(metric),
    cell: (each) => html("span", { class: !present(each.value(metric)) && "note" }, each.shown(metric)),
  })),
];

/** Missing figures go last in either direction: they are not small. */
function sorted(members, { key, text }, direction) {
  const order = text ? inOrder : (a, b) => a - b;
  const keyed = members.map((each) => [key(each), each]);
  const valued = keyed.filter(([value]) => present(value)).sort(([a], [b]) => direction * order(a, b));
  return [...valued, ...keyed.filter(([value]) => !present(value))].map(([, each]) => each);
}

class EpisodeList {
  chosen = null;
  column = null;
  direction = 1;
  ticked = [];

  constructor() {
    const refresh = () => this.refresh();
    this.search = configure(one("#filters input"), { oninput: refresh });
    this.filters = varying.filter((name) => data.labels[name].length <= 200).map((name) => {
      const values = data.labels[name].map((value, i) => [i, valueName(name, value)]).sort((a, b) => inOrder(a[1], b[1]));
      const select = html("select", { name, "aria-label": capital(labelName(name)) });
      return one("#filters").appendChild(options(select, [["", `Any ${labelName(name)}`], ...values], refresh));
    });
    this.heads = COLUMNS.map((column) => {
      const button = html("button", { type: "button", onclick: () => this.#sort(column) }, column.title);
      return html("th", { scope: "col", class: column.text && "text" }, button);
    });
    fill(one("#list thead"), html("tr", {}, html("th", { "aria-label": "Compare" }), this.heads));
    one("#selection").addEventListener("click", () => this.choose(null));
    one("#previous").addEventListener("click", () => this.#show(this.first - PAGE));
    one("#next").addEventListener("click", () => this.#show(this.first + PAGE));
    this.refresh();
  }

  /** Lists just these episodes, or all of them again. */
  choose(members, about) {
    this.chosen = members;
    for (const control of [this.search, ...this.filters]) control.value = "";
    fill(one("#selection"), members && `Only ${about} ✕`).hidden = !members;
    this.refresh();
  }

  refresh() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = this.filters.filter(({ value }) => value).map(({ name, value }) => [name, data.labels[name][value]]);
    const matches = (each) => {
      if (!wanted.every(([name, value]) => each.label(name) === value)) return false;
      const text = words.length && [each.id, ...LABELS.map((name) => each.label(name))].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    };
    const found = (this.chosen ?? episodes).filter(matches);
    this.members = this.column ? sorted(found, this.column, this.direction) : found;
    this.#show(0);
  }

  #sort(column) {
    this.direction = column === this.column ? -this.direction : 1;
    this.column = column;
    for (const head of this.heads) head.removeAttribute("aria-sort");
    this.heads[COLUMNS.indexOf(column)].setAttribute("aria-sort", this.direction > 0 ? "ascending" : "descending");
    this.refresh();
  }

  #show(first) {
    const [page, total] = [this.members.slice(first, first + PAGE), this.members.length];
    this.first = first;
    fill(one("#list tbody"), page.map((each) => this.#row(each)));
    fill(one("#count"), total > PAGE && `${first + 1} to ${first + page.length} of `, plural(total, "episode"));
    one("#previous").disabled = first === 0;
    one("#next").disabled = first + PAGE >= total;
  }

  #row(episode) {
    const box = html("input", { type: "checkbox", "aria-label": `Compare ${episode.id}`, onchange: () => this.#tick(episode) });
    box.checked = this.ticked.includes(episode);
    const cells = COLUMNS.map(({ text, cell }) => html("td", { class: text && "text" }, cell(episode)));
    return html("tr", {}, html("td", {}, box), cells);
  }

  #tick(episode) {
    this.ticked = this.ticked.includes(episode) ? [] : [...this.ticked, episode];
    if (this.ticked.length < 2) return;
    compare(this.ticked.splice(0));
    this.#show(this.first);
  }
}

function listOnly(members, about) {
  episodeList.choose(members, about);
  reveal(one("#episodes"));
  one("#selection").focus({ preventScroll: true });
}
