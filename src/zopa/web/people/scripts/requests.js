// Talking to the server. A request carries the page's query, which may hold a participant's ids.

const SILENCE = 40_000; // milliseconds; the server ends a stream long before that
const home = new URL(data.home ?? "", location).pathname;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A random key that all the tabs of this browser share. */
function browserKey(name) {
  const fresh = [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36).padStart(7, "0"));
  return remembered(name) ?? remembered(name, fresh.join(""));
}

/** Gives the server's answer, or throws an error that a person can read. */
async function request(name, body) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  let response, answer;
  try {
    const signal = AbortSignal.timeout(60_000);
    response = await fetch(`${home}/${name}${location.search}`, { ...options, signal });
    answer = await response.json();
  } catch {
    throw new Error("The server did not answer. Check your connection, and try again.");
  }
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/**
 * Calls `show(state, wasOffline)` with each state that the server sends, until `isDone()`.
 * A browser's own retries end for good at a proxy's error page, and never notice a dead line.
 */
function follow(show, isDone = () => false) {
  const source = new EventSource(`${home}/events?browser=${browserKey("zopa-tabs")}`);
  const offline = one("#offline");
  const watch = setTimeout(lost, SILENCE);

  function again(delay) {
    source.close();
    clearTimeout(watch);
    if (!isDone()) setTimeout(follow, delay, show, isDone);
  }

  function lost() {
    offline.hidden = Boolean(isDone());
    again(500 + 1000 * Math.random());
  }

  source.onerror = lost;
  source.addEventListener("again", (event) => again(Number(event.data)));
  source.onmessage = (event) => {
    const wasOffline = !offline.hidden;
    offline.hidden = true;
    if (wasOffline) one("#fault").hidden = true;
    show(JSON.parse(event.data), wasOffline);
  };
}
