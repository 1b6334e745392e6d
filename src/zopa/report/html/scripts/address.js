// The reader's choices live in the page's address, so that Back, a reload and a link all keep them.

let choices = new URLSearchParams(location.search);

/** Back and Forward can bring other choices without loading the page again. */
function onOtherChoices(show) {
  addEventListener("popstate", () => {
    const before = String(choices);
    choices = new URLSearchParams(location.search);
    if (String(choices) !== before) show();
  });
}

/** Null takes a choice back. Back undoes a `step`; other changes replace the address. */
function choose(changes, { anchor = location.hash, step = false } = {}) {
  for (const [key, value] of Object.entries(changes)) {
    if (present(value)) choices.set(key, value);
    else choices.delete(key);
  }
  // A frame's own document has no address to keep, and an anchor in it would scroll the page around it.
  if (location.protocol === "about:") return;
  const address = Object.assign(new URL(location), { search: choices, hash: anchor });
  try {
    const isStep = step && window === top && address.href !== location.href;
    history[isStep ? "pushState" : "replaceState"](null, "", address);
  } catch {
    // A browser refuses changes that come too fast; the next one makes up for it.
  }
}

/** Where the reader left the report in a folder: its choices and its section. A sandboxed frame has no storage. */
function placeInReport(folder, place) {
  try {
    const key = `zopa-place ${new URL(folder, location).pathname}`;
    if (place !== undefined) sessionStorage.setItem(key, place);
    return sessionStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}
