// Pan and zoom. A view is the part of the unit square that shows: its corner and its side.

const SMALLEST_SIDE = 1 / 200;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": 1.6, "=": 1.6, "-": 0.625, 0: 0 };

class Viewport {
  x = 0;
  y = 0;
  side = 1;

  /** `locate` gives an event's place in the plot, from 0 to 1 across and up. */
  constructor(node, locate, changed) {
    Object.assign(this, { locate, changed });
    node.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    node.addEventListener("dblclick", (event) => this.zoom(2, locate(event)));
    node.addEventListener("keydown", (event) => (event.target === node || !event.key.startsWith("Arrow")) && this.#key(event, node));
    node.addEventListener("pointerdown", (event) => this.#drag(event, node));
  }

  /** A factor of 0 shows everything again. */
  zoom(factor, [across, up] = [0.5, 0.5]) {
    const side = Math.min(1, Math.max(SMALLEST_SIDE, this.side / factor));
    this.#show(this.x + (this.side - side) * across, this.y + (this.side - side) * up, side);
  }

  centre([x, y]) {
    this.#show(x - this.side / 2, y - this.side / 2, this.side);
  }

  #pan(across, up) {
    this.#show(this.x + across * this.side, this.y + up * this.side, this.side);
  }

  #show(x, y, side) {
    const inside = (corner) => Math.min(1 - side, Math.max(0, corner));
    Object.assign(this, { x: inside(x), y: inside(y), side });
    hideTip();
    this.changed();
  }

  // The wheel alone scrolls the page, so that a reader is never trapped in the map.
  #wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 120), this.locate(event));
  }

  #key(event, node) {
    const [arrow, factor] = [this.side < 1 && ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || (!arrow && !present(factor))) return;
    event.preventDefault();
    node.focus({ preventScroll: true });
    if (arrow) this.#pan(arrow[0] / 8, arrow[1] / 8);
    else this.zoom(factor);
  }

  #drag(start, node) {
    if (this.side === 1 || start.button) return;
    const over = new AbortController();
    const until = { signal: over.signal };
    let last = this.locate(start);
    this.dragged = false;
    const move = (event) => {
      this.dragged ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 4;
      if (!this.dragged) return;
      node.setPointerCapture(event.pointerId);
      const now = this.locate(event);
      this.#pan(last[0] - now[0], last[1] - now[1]);
      last = now;
    };
    const stop = () => {
      over.abort();
      setTimeout(() => (this.dragged = false));
    };
    addEventListener("pointermove", move, until);
    addEventListener("pointerup", stop, until);
    addEventListener("pointercancel", stop, until);
  }
}
