// Where the episodes ended, beside the frontier.

const ENDINGS = { on: ["c0", "A deal on the frontier"], off: ["c1", "A deal that wastes value"], none: ["", "No deal"] };
const CELL = 7;

function endingOf(episode) {
  const distance = episode.value("pareto_distance");
  return !present(distance) ? "none" : distance > 0 ? "off" : "on";
}

/** Beside larger tables, a pair too is placed by its mean and its minimum. */
function outcomePlace(episode, pairsOnly) {
  const [across, up, parties] = episode.outcome;
  if (pairsOnly || parties > 2) return [across, up];
  return [(Math.max(0, across) + Math.max(0, up)) / 2, Math.min(across, up)];
}

function outcomeTitles(game, pairsOnly) {
  if (!pairsOnly) return ["Mean normalized surplus", "Minimum normalized surplus"];
  return (game?.parties ?? ["the first party", "the second party"]).map((name) => `Scaled surplus of ${name}`);
}

function outcomeCircles(alike, toPixel, rule) {
  const pixel = (each) => toPixel(outcomePlace(each, rule.pairsOnly));
  const cellOf = ([each]) => `${pixel(each).map((at) => Math.round(at / CELL))} ${endingOf(each)}`;
  const clusters = [...d3.group(alike, cellOf).values()].map((groups) => groups.flat()).sort((a, b) => b.length - a.length);
  return clusters.map((members) => {
    const [[cx, cy], [tone, ending]] = [pixel(members[0]), ENDINGS[endingOf(members[0])]];
    const r = 3 + Math.min(14, clusters[0].length) * Math.sqrt(members.length / clusters[0].length);
    const label = `${ending}: ${plural(members.length, "episode")}`;
    const shapes = [`outcome ${tone}`, "target"].map((kind) => svg("circle", { class: kind, cx, cy, r }));
    const spans = () => [0, 1].map((i) => d3.extent(members, (each) => outcomePlace(each, rule.pairsOnly)[i]));
    return pressable(label, () => label, () => listOnly({ ...rule, ending: endingOf(members[0]), spans: spans() }), shapes);
  });
}

/** The stretch of each two-party frontier on which a deal can close. */
function closingParts() {
  const pairs = data.frontiers.filter((each) => each.parties.length === 2);
  return pairs.map((each) => each.points.filter((point) => point[2])).filter((points) => points.length);
}

function outcomesChart(members, game, lineup, width) {
  const alike = [...d3.group(members.filter((each) => each.outcome), (each) => each.outcome).values()];
  const known = alike.map(([each]) => each);
  const pairsOnly = game ? game.parties.length === 2 : known.every((each) => each.outcome[2] === 2);
  const frontier = game?.points ?? [];
  const traces = game || !pairsOnly ? [] : closingParts();
  const places = [[0, 0], ...traces.flat(), ...frontier.filter(([, up]) => pairsOnly || up > -0.5), ...known.map((each) => outcomePlace(each, pairsOnly))];
  const box = frame(width, Math.min(500, Math.max(340, width * 0.66)));
  const x = linear(padded(places.map((place) => place[0]), 0.06), [box.left, box.right]);
  const y = linear(padded(places.map((place) => place[1]), 0.06), [box.bottom, box.top]);
  const toPixel = ([across, up]) => [x(across), y(up)];
  const part = (closes) => frontier.filter((point) => point[2] === closes).map(toPixel).filter(([, at]) => at <= box.bottom);
  const titles = outcomeTitles(game, pairsOnly);
  return canvas(
    box, "Outcomes against the frontier",
    axisAcross(box, x, titles[0]),
    axisUp(box, y, titles[1]),
    traces.map((points) => svg("polyline", { class: "trace", points: points.map(toPixel).join(" ") })),
    stamps("dots blocked", "ring", part(0)),
    stamps("dots closable", "dot", part(1)),
    outcomeCircles(alike, toPixel, { kind: "circle", game: game?.game, lineup, pairsOnly }),
  );
}

function plotted(game, lineup) {
  return originals.filter((each) => (!game || each.label("game") === game) && (lineup ? each.label("lineup") === lineup : isEvaluated(each)));
}

const drawOutcomes = () => showChart(one("#frontier"), (width, figureNode) => {
  const games = data.frontiers.map((each) => [each.game, each.game]);
  const alone = data.labels.game.length === 1 && games.length === 1;
  const lineups = data.labels.lineup.toSorted(inOrder).map((name) => [name, name]);
  const everyLineup = [null, evaluated ? `All matchups of ${evaluated}` : "All matchups"];
  const game = menu(one('[name="game"]', figureNode), "frontier", alone ? games : [[null, "All games"], ...games], drawOutcomes);
  const lineup = menu(one('[name="lineup"]', figureNode), "plotted", [everyLineup, ...lineups], drawOutcomes);
  const [chosen, members] = [data.frontiers.find((each) => each.game === game), plotted(game, lineup)];
  const missing = members.filter((each) => !each.outcome).length;
  fill(one("#undrawn"), missing > 0 && `Not drawn, as unknown or not yet played: ${plural(missing, "episode")}.`);
  setLegend(figureNode, [
    ...Object.values(ENDINGS).map(([tone, name]) => [svg("circle", { class: `outcome ${tone}`, r: 7 }), name]),
    !chosen && closingParts().length && data.outcomes.every((row) => row[2] === 2) && [
      segment("trace", -10, 6, 10, -6), `The frontiers of ${plural(closingParts().length, "game")}, where deals can close`,
    ],
    chosen && [stamps("dots closable", "dot", [[0, 0]]), "Frontier, can close"],
    chosen && [stamps("dots blocked", "ring", [[0, 0]]), "Frontier, cannot close"],
  ]);
  return outcomesChart(members, chosen, lineup, width);
});
