// Shortcuts, and the link from a claim to its evidence. The page works without them.
const form = document.getElementById("decision");
const editor = document.getElementById("editor");

document.addEventListener("keydown", (event) => {
  // A key held down must not decide the next item too.
  if (event.repeat || event.isComposing) return;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.target.matches("textarea, input")) {
    if (event.key === "Enter" && event.target.matches("input")) event.preventDefault(); // it would press the first button
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && modified && editor?.open) form.querySelector("[value=edit], [value=check]")?.click();
    return;
  }
  if (modified || !/^[a-z]$/i.test(event.key)) return;
  const control = form.querySelector(`[aria-keyshortcuts="${event.key.toLowerCase()}"]`);
  if (!control) return;
  event.preventDefault();
  control.click();
  if (editor?.open && editor.contains(control)) editor.querySelector("textarea").focus();
});

// While the editor is open, Approve would seem to send the edit, and would send the old text.
function followEditor() {
  const approve = form.querySelector("[value=approve]");
  if (approve) approve.hidden = approve.disabled = editor.open;
}
editor?.addEventListener("toggle", followEditor);
if (editor) followEditor();

let sent = false;
form.addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = true;
});
window.addEventListener("pageshow", () => (sent = false));

for (const claim of document.querySelectorAll("[data-claim]")) {
  const evidence = document.querySelectorAll(`[data-evidence~="${claim.dataset.claim}"]`);
  const light = (on) => evidence.forEach((piece) => piece.classList.toggle("lit", on));
  for (const name of ["mouseenter", "focus"]) claim.addEventListener(name, () => light(true));
  for (const name of ["mouseleave", "blur"]) claim.addEventListener(name, () => light(false));
  claim.addEventListener("focus", () => evidence[0]?.scrollIntoView({ block: "nearest" }));
}
