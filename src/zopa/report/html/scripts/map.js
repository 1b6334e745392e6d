// The deal map's behaviour: hovering, pinning, layers, pan and zoom.

const HOVER_REACH = 12;

class DealMap {
  hidden = new Set();
  pinned = null;

  constructor(figureNode) {
    const places = everyDeal.map((deal) => deal.place);
    this.figure = figureNode;
    this.across = dimension(places.map((place) => place[0]), false);
    this.up = dimension(places.map((place) => place[1]), !isPair);
    this.frontier = d3.sort(everyDeal.filter((deal) => deal.standing), (deal) => deal.place[0], (deal) => -deal.place[1]);
    this.node = configure(canvas(frame(0, 0), "The deal map"), {
      tabindex: 0,
      onpointermove: (event) => this.#hover(event),
      onpointerleave: hideTip,
      onclick: (event) => this.#click(event),
    });
    this.view = new Viewport(this.node, (event) => this.#locate(event), () => this.redraw());
    this.redraw();
    this.#controls();
    const recall = () => this.#show(everyDeal.find((deal) => deal.indices.join("-") === choices.get("deal")) ?? agreedDeal);
    recall();
    onOtherChoices(recall);
    addEventListener("keydown", (event) => this.#step(event));
  }

  redraw() {
    showChart(this.figure, (width) => this.#draw(width));
  }

  /** Back undoes a `step`. */
  pin(deal, step = false) {
    choose({ deal: deal === agreedDeal ? null : deal?.indices.join("-") }, { step });
    this.#show(deal);
  }

  #show(deal) {
    this.pinned = deal;
    const invitation = html("p", { class: "note" }, "Click any deal to see what it gives each party.");
    fill(one("#pinned"), deal ? breakdown(deal) : invitation);
    const inView = deal && this.#shows(deal);
    fill(this.halo, inView && svg("circle", { class: "pin", r: 17, cx: this.pixel(deal)[0], cy: this.pixel(deal)[1] }));
  }

  bringUp(deal) {
    this.view.centre([this.across.unit(deal.place[0]), this.up.unit(deal.place[1])]);
    this.pin(deal);
  }

  #controls() {
    for (const button of all("[data-zoom]", this.figure)) {
      button.addEventListener("click", () => this.view.zoom(Number(button.dataset.zoom)));
    }
    const used = new Set([...backdrop.map((deal) => STANDING_LAYERS[deal.standing]), ...data.marks.map((mark) => mark.kind)]);
    const items = Object.entries(LAYERS).filter(([layer]) => used.has(layer)).map(([layer, [name, kind, shape]]) => {
      const toggle = ({ target }) => {
        this.hidden[target.checked ? "delete" : "add"](layer);
        this.redraw();
      };
      const box = html("input", { type: "checkbox", checked: "", onchange: toggle });
      return html("li", {}, html("label", {}, box, icon(stamps(kind, shape, [[0, 0]])), name));
    });
    fill(one(".legend", this.figure), items);
  }

  #draw(width) {
    const box = (this.box = frame(width, Math.round(Math.min(540, Math.max(400, width * 0.68)))));
    const { x: left, y: bottom, side } = this.view;
    const x = this.across.scale(left, side, box.left, box.right);
    const y = this.up.scale(bottom, side, box.bottom, box.top);
    this.pixel = (deal) => [x(deal.place[0]), y(deal.place[1])];
    this.dots = backdrop.filter((deal) => !this.hidden.has(STANDING_LAYERS[deal.standing]) && this.#shows(deal));
    const narrow = width < 500;
    const spots = spotsOf(marked.filter((deal) => this.#shows(deal)), this.pixel, this.hidden, narrow);
    const frontier = this.dots.filter((deal) => deal.standing).map((deal) => square(...this.pixel(deal), 2));
    const labels = placeLabels(spots, box, [{ ...box, top: y(0), bottom: y(0) }, { ...box, left: x(0), right: x(0) }, ...frontier], narrow);
    this.halo = svg("g");
    configure(this.node, { width, height: box.height, viewBox: `0 0 ${width} ${box.height}` });
    this.node.classList.toggle("zoomed", side < 1);
    fill(
      this.node,
      mapAxes(box, x, y),
      backdropDots(this.dots, this.pixel),
      !this.hidden.has("agreement") && reachLines(box, this.pixel),
      this.halo,
      [...labels.values()].map(({ leader }) => leader && segment("leader", ...leader)),
      spots.toReversed().map((spot) => this.#spot(spot, labels.get(spot))),
    );
    if (this.pinned) this.#show(this.pinned);
    return this.node;
  }

  #spot(spot, place) {
    const press = () => {
      const move = !this.hidden.has("offer") && moveOf(spot.deal);
      this.pin(spot.deal, !move);
      if (move) jumpToTurn(move.turn, "#deal-map");
    };
    const name = spot.marks.map((mark) => (mark.kind === "oracle" || mark.kind === "agreement" ? mark.kind : mark.name));
    const target = svg("circle", { class: "target", cx: spot.x, cy: spot.y, r: spot.radius + 1 });
    const shapes = [spotShapes(spot), target, place && spotLabel(spot, place)];
    return pressable([...new Set(name)].join(", "), () => dealTip(spot.deal), press, shapes);
  }

  #shows(deal) {
    return within(square(...this.pixel(deal), 0), this.box);
  }

  #pointer(event) {
    const { left, top } = this.node.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #locate(event) {
    const [[x, y], { left, right, top, bottom }] = [this.#pointer(event), this.box];
    return [(x - left) / (right - left), (bottom - y) / (bottom - top)];
  }

  #nearest(event) {
    const [x, y] = this.#pointer(event);
    const gap = (deal) => Math.hypot(this.pixel(deal)[0] - x, this.pixel(deal)[1] - y);
    return d3.least(this.dots.filter((deal) => gap(deal) < HOVER_REACH), gap);
  }

  #hover(event) {
    if (!hovers(event) || event.target.closest('[role="button"]')) return;
    const deal = this.#nearest(event);
    if (deal) showTip(event.clientX, event.clientY, dealTip(deal));
    else hideTip();
  }

  #click(event) {
    if (this.view.dragged || event.target.closest('[role="button"]')) return;
    this.pin(this.#nearest(event) ?? this.pinned, true);
  }

  /** From the pinned deal, or from the point of the frontier nearest to it. It stops at the ends. */
  #step(event) {
    const stride = { n: 1, p: -1 }[event.key];
    if (!stride || event.ctrlKey || event.metaKey || event.altKey || !this.node.checkVisibility()) return;
    const { frontier, pinned } = this;
    const gap = (deal) => (pinned ? Math.hypot(...d3.zip(this.pixel(deal), this.pixel(pinned)).map(([a, b]) => a - b)) : 0);
    const at = frontier.indexOf(pinned);
    this.bringUp(at < 0 ? d3.least(frontier, gap) : (frontier[at + stride] ?? pinned));
    const { top, bottom } = this.node.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) reveal(this.node);
    this.node.focus({ preventScroll: true });
  }
}
