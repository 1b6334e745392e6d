// Building the page's parts. Data only ever becomes text nodes, so it cannot become markup.

const dataOf = (page) => JSON.parse(page.getElementById("data").textContent);
let data = dataOf(document);
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const UNSEEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

function visible(text) {
  return String(text).replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

const present = (value) => value !== null && value !== undefined && value !== false;

function fill(node, ...children) {
  const parts = children.flat(Infinity).filter(present);
  const content = document.createDocumentFragment();
  for (const part of parts) content.append(part instanceof Node ? part : visible(part));
  node.replaceChildren(content);
  return node;
}

/** Attributes named on… are listeners. */
function configure(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (present(value)) node.setAttribute(name, value);
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(configure(document.createElement(tag), attributes), children);
}

function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(configure(node, attributes), children);
}

const FEW_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

const figure = (value) => (Math.abs(value) >= 1000 ? WHOLE : FEW_DIGITS).format(value || 0);
const plural = (count, noun) => `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const colour = (seat) => (present(seat) ? `c${seat % 8}` : "");

/** A format with the same decimals for a whole column of values, so that they line up. */
function aligned(values) {
  const largest = d3.max(values, Math.abs) || 1;
  const places = Math.min(12, Math.max(0, 2 - Math.floor(Math.log10(largest))));
  const options = { minimumFractionDigits: places, maximumFractionDigits: places, signDisplay: "negative" };
  return new Intl.NumberFormat("en", options).format;
}

/** Replaces parts of the page, and leaves the focus and each table's sideways scroll where they were. */
function keepingPlace(change) {
  const path = [];
  for (let node = document.activeElement; node?.parentElement; node = node.parentElement) {
    path.unshift([...node.parentElement.children].indexOf(node));
  }
  const offsets = new Map(all(".scroll").map((table) => [table.ariaLabel, table.scrollLeft]));
  change();
  for (const table of all(".scroll")) table.scrollLeft = offsets.get(table.ariaLabel) ?? 0;
  if (document.activeElement !== document.body) return;
  path.reduce((node, place) => node?.children[place], document.documentElement)?.focus({ preventScroll: true });
}

/** Makes a group of marks or buttons one Tab stop, within which the arrow keys move. */
function oneTabStop(group, selector) {
  const restOn = (stop) => all(selector, group).forEach((each) => (each.tabIndex = each === stop ? 0 : -1));
  restOn(one(selector, group));
  group.onkeydown = (event) => {
    const members = all(selector, group);
    const at = members.indexOf(event.target);
    const place = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: members.length - 1 }[event.key];
    if (at < 0 || !present(place) || event.altKey || event.metaKey) return;
    event.preventDefault();
    restOn(members[place] ?? event.target);
    members[place]?.focus();
  };
}

/** Unlike scrollIntoView, this leaves a page around the frame where it is. */
function reveal(node) {
  hideTip();
  const margin = parseFloat(getComputedStyle(node).scrollMarginTop) + 60;
  scrollTo({ top: node.getBoundingClientRect().top + scrollY - margin });
}

const tip = document.body.appendChild(html("div", { id: "tip", role: "tooltip", hidden: "" }));

function showTip(x, y, ...content) {
  fill(tip, content).hidden = false;
  const { width, height } = tip.getBoundingClientRect();
  const left = x + 18 + width < innerWidth ? x + 18 : x - 18 - width;
  tip.style.left = `${Math.max(8, left)}px`;
  tip.style.top = `${Math.max(8, Math.min(y + 14, innerHeight - height - 8))}px`;
}

function hideTip() {
  tip.hidden = true;
}

addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
addEventListener("hashchange", hideTip);
addEventListener("wheel", hideTip, { passive: true });
addEventListener("touchmove", hideTip, { passive: true });
document.body.classList.toggle("framed", window !== top);
