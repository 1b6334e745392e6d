// The list of episodes: filtered, sorted, and shown a page at a time.

const PAGE = 25;
const MOST_OPTIONS = 200;
const PHONE = matchMedia("(max-width: 700px)");
const capital = (text) => text[0].toUpperCase() + text.slice(1);

function statusBadge(episode) {
  const [name, tone] = data.statuses[episode.label("status")];
  return html("span", { class: `badge ${tone}` }, name);
}

function nameCell(episode) {
  const name = html("code", { title: episode.id }, /^[0-9a-f]{16}$/.test(episode.id) ? episode.id.slice(0, 8) : episode.id);
  const origin = present(episode.origin) && episodeCalled(episode.origin);
  return [
    episode.address ? html("a", { href: episode.address }, name) : html("button", { type: "button", class: "link bare", onclick: () => compare(episode) }, name),
    origin && html("button", { type: "button", class: "link", onclick: () => compare(origin, episode) }, "beside its origin"),
  ];
}

const labelColumn = (name, cell = (each) => each.label(name)) => ({
  name, title: capital(labelName(name)), text: true, key: (each) => each.label(name), cell,
});

const listColumns = () => [
  { name: "id", title: "Episode", text: true, key: (each) => each.id, cell: nameCell },
  labelColumn("lineup"),
  ...["game", "arm", "cohort"].filter((name) => varying.includes(name)).map((name) => labelColumn(name)),
  labelColumn("status", statusBadge),
  ...[...new Set([data.metrics[0].key, "efficiency", "joint_welfare", "worst_off", "pareto_distance"])].map((name) => ({
    name,
    title: capital(metrics.get(name).title),
    key: (each) => each.value(name),
    cell: (each) => html("span", { class: !present(each.value(name)) && "note" }, each.shown(name)),
  })),
];

/** Missing figures go last in either direction: they are not small. */
function sorted(members, { key, text }, direction) {
  const order = text ? inOrder : (a, b) => a - b;
  const keyed = members.map((each) => [key(each), each]);
  const valued = keyed.filter(([value]) => present(value)).sort(([a], [b]) => direction * order(a, b));
  return [...valued, ...keyed.filter(([value]) => !present(value))].map(([, each]) => each);
}

function changeList(changes) {
  choose({ page: null, ...changes });
  keepingPlace(drawList);
}

/** A value that the address asks for stays in its menu, even if no episode has it any more. */
function drawFilters() {
  for (const select of all("#filters select")) {
    const { name } = select;
    const offered = varying.includes(name) && data.labels[name].length <= MOST_OPTIONS;
    const values = new Set([...(offered ? data.labels[name] : []), ...choices.getAll(name).slice(0, 1)]);
    const entries = [...values].map((value) => [value, valueName(name, value)]).sort((a, b) => inOrder(a[1], b[1]));
    menu(select, name, [[null, `Any ${labelName(name)}`], ...entries], () => changeList({}));
    select.hidden = !values.size;
  }
  const search = one("#filters input");
  if (search.value !== (choices.get("search") ?? "")) search.value = choices.get("search") ?? "";
}

function filtered(members) {
  const words = (choices.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = LABELS.filter((name) => choices.has(name)).map((name) => [name, choices.get(name)]);
  // Each label's few values are searched once, and not again for every episode.
  const holders = words.map((word) => LABELS.map((name) => [LABEL_COLUMNS[name], data.labels[name].map((value) => `${value} ${valueName(name, value)}`.toLowerCase().includes(word))]));
  return members.filter((each) => {
    if (!wanted.every(([name, value]) => each.label(name) === value)) return false;
    return words.every((word, i) => each.id.toLowerCase().includes(word) || holders[i].some(([column, has]) => has[each.row[column]]));
  });
}

function listHead({ name, title, text }) {
  const order = choices.get("sort") === name ? "ascending" : choices.get("sort") === `-${name}` && "descending";
  const onclick = () => changeList({ sort: order === "ascending" ? `-${name}` : name });
  return html("th", { scope: "col", class: text && "text", "data-column": name, "aria-sort": order }, html("button", { type: "button", onclick }, title));
}

function tick(episode) {
  const other = choices.has("ticked") && episodeCalled(choices.get("ticked"));
  choose({ ticked: other ? null : episode.key });
  if (!other || other === episode) return;
  drawList();
  compare(other, episode);
}

function listRow(episode, columns) {
  const checked = choices.get("ticked") === episode.key && "";
  const box = html("input", { type: "checkbox", autocomplete: "off", checked, "aria-label": `Compare ${episode.id}`, onchange: () => tick(episode) });
  return html("tr", {}, html("td", {}, box), columns.map(({ text, cell }) => html("td", { class: text && "text" }, cell(episode))));
}

/** The episodes that the reader has chosen, in their order, on all of the list's pages. */
function listed() {
  const members = filtered(selection()?.[1] ?? episodes);
  const sort = choices.get("sort") ?? "";
  const column = listColumns().find(({ name }) => name === sort.replace(/^-/, ""));
  return column ? sorted(members, column, sort[0] === "-" ? -1 : 1) : members;
}

/** On a phone the outcome comes straight after the id, where it shows without scrolling. */
function shownColumns() {
  const first = PHONE.matches ? ["id", "status", data.metrics[0].key] : [];
  return d3.sort(listColumns(), ({ name }) => !first.includes(name));
}

function drawList() {
  drawFilters();
  const [columns, members, about] = [shownColumns(), listed(), selection()?.[0]];
  const unpaged = members.filter((each) => !each.address && each.label("status") !== "pending");
  const advice = `No page for ${figure(unpaged.length)} of these. Choose an id for its outcome, and for the command that writes its page.`;
  fill(one("#unpaged"), advice).hidden = !unpaged.length;
  fill(one("#save-episodes"), "Episodes (CSV)", members.length < episodes.length && `: the ${figure(members.length)} listed`);
  const last = Math.ceil(members.length / PAGE);
  const page = Math.max(1, Math.min(last, parseInt(choices.get("page")) || 1));
  const first = (page - 1) * PAGE;
  const shown = members.slice(first, first + PAGE);
  fill(one("#selection"), about && `Only ${about} ✕`).hidden = !about;
  fill(one("#list thead"), html("tr", {}, html("th", { "aria-label": "Compare" }), columns.map(listHead)));
  fill(one("#list tbody"), shown.map((each) => listRow(each, columns)));
  fill(one("#count"), last > 1 && `${figure(first + 1)} to ${figure(first + shown.length)} of `, plural(members.length, "episode"));
  Object.assign(one("#previous"), { disabled: page === 1, onclick: () => changeList({ page: page - 1 }) });
  Object.assign(one("#next"), { disabled: page >= last, onclick: () => changeList({ page: page + 1 }) });
}

PHONE.addEventListener("change", drawList);
one("#filters").append(...LABELS.map((name) => html("select", { name, autocomplete: "off", "aria-label": capital(labelName(name)) })));
one("#filters input").addEventListener("input", ({ target }) => changeList({ search: target.value || null }));
one("#selection").addEventListener("click", () => changeList({ only: null }));
