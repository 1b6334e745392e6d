// Following a run that `zopa view` serves. A page opened from a file never gets here.

const POLL_MS = 2000;

function followRun() {
  const notice = one("#live");
  // A reload would undo the reader's choices, so once there are any it waits to be asked.
  let chosen = false;
  for (const kind of ["input", "click", "keydown"]) {
    one("main").addEventListener(kind, () => (chosen = true));
  }
  one("button", notice).addEventListener("click", () => location.reload());
  const poll = async () => {
    const state = await fetch("state").then((answer) => answer.text(), () => null);
    if (state === null) return;
    if (state === data.live) setTimeout(poll, POLL_MS);
    else if (chosen) notice.hidden = false;
    else location.reload();
  };
  setTimeout(poll, POLL_MS);
}
