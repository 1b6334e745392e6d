// The theme follows the system until the reader chooses. A sandboxed frame has no storage.

function remembered(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key);
  } catch {
    return value ?? null;
  }
}

function applyTheme(theme) {
  if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
}

function currentTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return document.documentElement.dataset.theme ?? system;
}

applyTheme(remembered("zopa-theme"));
addEventListener("storage", () => applyTheme(remembered("zopa-theme")));
document.getElementById("theme").addEventListener("click", () => {
  applyTheme(remembered("zopa-theme", currentTheme() === "dark" ? "light" : "dark"));
});

// In a frame with no address of its own, a link to an anchor would load the page around it.
if (location.href === "about:srcdoc") {
  addEventListener("click", (event) => {
    const anchor = event.target.closest?.('a[href^="#"]');
    if (!anchor || event.defaultPrevented) return;
    event.preventDefault();
    document.getElementById(anchor.getAttribute("href").slice(1))?.scrollIntoView();
  });
}
