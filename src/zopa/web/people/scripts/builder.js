// The deal builder. It starts empty, since any first value would be an anchor.

const ASKS_EVERY = 80; // milliseconds, which keeps a dragged slider within the server's limit

function control(node) {
  const field = one("input[type=number], select", node);
  const slider = one("input[type=range]", node);
  if (!field) {
    return {
      get: () => one(":checked", node)?.value ?? "",
      set: (value) => all("input", node).forEach((input) => (input.checked = input.value === value)),
    };
  }
  const mirror = () => {
    if (slider && field.value) slider.value = field.value;
    slider?.classList.toggle("unset", !field.value);
  };
  const lead = () => {
    field.value = slider.value;
    mirror();
  };
  field.addEventListener("input", mirror);
  slider?.addEventListener("input", lead);
  slider?.addEventListener("click", lead);
  return { get: () => field.value, set: (value) => mirror((field.value = value)) };
}

const controls = all("#builder .issue").map(control);
const chosen = () => controls.map((each) => each.get());
let scoring = false;

function choose(values) {
  controls.forEach((each, place) => each.set(values[place] ?? ""));
  rescore();
}

/** The deal as the server scores it, or the `fault` that it has. */
async function scored(values) {
  if (values.includes("")) return { fault: `Choose ${controls.length > 1 ? "every term" : "a value"} to see what a deal is worth to you.`, mild: true };
  return request("score", { deal: values }).catch((error) => ({ fault: error.message }));
}

function meter(deal) {
  const style = `left: ${50 + 50 * Math.min(0, deal.reach)}%; width: ${50 * Math.abs(deal.reach)}%`;
  const bar = html("div", { class: "track" }, html("div", { class: TONES[deal.sign], style }));
  const labels = ["loss", `no deal: ${data.threshold}`, "gain"].map((text) => html("span", {}, text));
  return html("div", { class: "meter", "aria-hidden": "true" }, bar, labels);
}

function showWorth(deal) {
  const fault = html("p", { class: deal.mild ? "note" : "verdict bad" }, deal.fault);
  update(one("#worth"), deal, () => (deal.fault ? fault : [worthLine(deal), meter(deal)]));
}

async function rescore() {
  if (String(drafted("deal")) !== String(chosen())) showFault(null); // it was about other terms
  drafted("deal", chosen());
  if (scoring) return;
  scoring = true;
  for (let asked; asked !== String(chosen()); await pause(ASKS_EVERY)) {
    asked = String(chosen());
    showWorth(await scored(chosen()));
  }
  scoring = false;
}

one("#builder").addEventListener("input", rescore);
all("#builder input[type=range]").forEach((slider) => slider.addEventListener("click", rescore));
choose(drafted("deal") ?? []);
