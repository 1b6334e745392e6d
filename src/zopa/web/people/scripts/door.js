// Consent, a name, and coming in by the open link.

const key = data.open && browserKey("zopa-visitor");

async function enter(agree) {
  try {
    const name = one("#name")?.value;
    const { seat } = await request("join", data.open ? { key, agree, name } : { name });
    if (!data.open) location.reload();
    else if (seat) location.replace(`../seat/${seat}`);
    else one("#welcome").hidden = false;
  } catch (error) {
    fill(one("#notice"), error.message);
  }
}

one("#welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  enter(true);
});
one("#decline")?.addEventListener("click", () => {
  one("#welcome").hidden = true;
  fill(one("#notice"), "Thank you. Nothing about you was saved, and you can close this page.");
});
if (data.open) enter(false);
else one("#welcome").hidden = false;
