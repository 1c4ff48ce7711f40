// Sends a rating without leaving the page. It listens on the document, so answers added later work too.
let lastRating = Promise.resolve(); // ratings go one at a time, so that the last click wins

document.addEventListener("submit", (event) => {
  const rating = event.target.closest(".rating");
  if (!rating) return;
  event.preventDefault();
  const button = event.submitter;
  const body = new URLSearchParams(new FormData(event.target, button));
  rating.ariaBusy = "true";
  lastRating = lastRating.then(() => sendRating(rating, event.target.action, body, button));
});

async function sendRating(rating, address, body, button) {
  const place = [...button.form.elements].indexOf(button);
  const isReason = button.form.matches(".reasons");
  const status = rating.querySelector("[role=status]");
  try {
    const response = await fetch(address, { method: "POST", body, headers: { "X-Requested-With": "fetch" } });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(rating.id);
    const hadFocus = rating.contains(document.activeElement);
    // The status stays in place, or a screen reader would not announce its new text.
    status.textContent = fresh.querySelector("[role=status]").textContent;
    for (const form of rating.querySelectorAll("form")) form.remove();
    status.before(fresh.querySelector("form"));
    status.after(...fresh.querySelectorAll("form"));
    if (hadFocus) rating.querySelector(isReason ? ".reasons" : "form")?.elements[place]?.focus({ preventScroll: true });
    if (!("inReview" in fresh.dataset)) rating.closest(".answer").querySelector(".outcome.pending")?.remove();
    rating.querySelector(".reasons")?.scrollIntoView({ block: "nearest" }); // clear of the composer
  } catch {
    status.textContent = rating.dataset.failed;
  }
  rating.ariaBusy = null;
}
