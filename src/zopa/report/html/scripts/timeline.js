// The course of an episode: what each offer was worth, and what each turn cost.

const turnScale = (box, first) => linear([first - 0.6, data.steps.length - 0.4], [box.left, box.right], isCount);

function turnColumn(box, x, turn) {
  return block("target", x(turn - 0.5), box.top, x(turn + 0.5), box.bottom);
}

function drawOffers(width) {
  const offers = data.marks
    .filter((mark) => mark.kind === "offer")
    .map((mark) => ({ ...mark, at: mark.turn ?? -1, deal: marked[mark.deal] }))
    .sort((a, b) => a.at - b.at);
  const box = frame(width, width > 450 && data.regrets.length > 1 ? 400 : 280);
  const x = turnScale(box, Math.min(0, offers[0]?.at ?? 0));
  const y = linear(padded([0, ...offers.flatMap((offer) => offer.deal.surplus)]), [box.bottom, box.top]);
  const lines = data.parties.map((_, seat) => {
    const points = offers.filter((offer) => !hasLeft(seat, offer.at)).map((offer) => `${x(offer.at)},${y(offer.deal.surplus[seat])}`).join(" ");
    return svg("polyline", { class: `line ${colour(seat)}`, points });
  });
  const columns = offers.map((offer) => {
    const dots = offer.deal.surplus.map((gain, seat) => {
      const own = seat === offer.seat;
      return !hasLeft(seat, offer.at) && svg("circle", { class: `dot ${colour(seat)}${own ? " own" : ""}`, cx: x(offer.at), cy: y(gain), r: own ? 4.5 : 2.6 });
    });
    const press = () => jumpToTurn(offer.turn ?? 0, "#course");
    return pressable(`${offer.name} by ${proposer(offer)}`, () => dealTip(offer.deal), press, turnColumn(box, x, offer.at), dots);
  });
  const agreed = offers.find((offer) => offer.name === (agreedDeal && marksOf(agreedDeal, "agreement")[0].name));
  return canvas(
    box, "Each party's surplus from each offer",
    axisUp(box, y, "Surplus (points)"),
    axisAcross(box, x, "Turn", { grid: false, gap: 40 }),
    agreed && segment("closing", x(agreed.at), box.top, x(agreed.at), box.bottom),
    !offers.length && caption((box.left + box.right) / 2, box.top + 40, "Nobody made an offer.", "middle"),
    lines, columns,
  );
}

function drawRegret({ oracle, points }, width) {
  const box = frame(width, data.regrets.length > 1 ? 180 : 280);
  const x = turnScale(box, 0);
  const most = d3.max(data.regrets.flatMap((each) => each.points));
  const y = linear([0, most * 1.08 || 1], [box.bottom, box.top]);
  const half = Math.min(14, (x(1) - x(0)) * 0.36);
  const bars = points.map((regret, turn) => {
    const { seat, kind, summary } = data.steps[turn];
    const label = `Turn ${turn}, ${data.parties[seat]} ${summary}: ${oracle} regret of ${figure(regret)} points`;
    const look = kind === "forfeited" ? "hatched" : `fill ${colour(seat)}`;
    const bar = block(look, x(turn) - half, Math.min(y(regret), box.bottom - 1.5), x(turn) + half, box.bottom);
    return pressable(label, () => label, () => jumpToTurn(turn, "#course"), turnColumn(box, x, turn), bar);
  });
  const axes = [axisUp(box, y, "Regret (points)", 36), axisAcross(box, x, "Turn", { grid: false, gap: 40 })];
  return canvas(box, `Regret by the ${oracle} oracle`, hatching(), axes, bars);
}

function startTimeline() {
  const offers = one("#offers");
  if (!offers) return;
  showChart(offers, drawOffers);
  setLegend(offers, [
    ...data.parties.map((name, seat) => [segment(`line ${colour(seat)}`, -10, 0, 10, 0), name]),
    agreedDeal && [segment("closing", 0, -10, 0, 10), "The offer agreed"],
  ]);
  for (const each of data.regrets) showChart(one(`#regret-${each.oracle}`), (width) => drawRegret(each, width));
}
