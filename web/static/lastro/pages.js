// Conveniences of every page. They listen on the document, so they also serve what is added later.
const CONFIRMED_MILLISECONDS = 2000;

// A menu closes on Escape, and when a click or the focus goes elsewhere.
const openMenus = () => document.querySelectorAll(".menu[open]");
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, ({ target }) => openMenus().forEach((menu) => (menu.open = menu.contains(target))));
}
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of openMenus()) {
    event.preventDefault();
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
document.addEventListener("toggle", ({ target }) => {
  if (target.matches(".menu[open]")) target.querySelector("label input")?.select();
}, true);

// A button copies the address that it names, or else the template after it.
document.documentElement.classList.toggle("copies", Boolean(navigator.clipboard));
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const { copy, done } = button.dataset;
  const text = copy ? new URL(copy, location).href : button.nextElementSibling.content.textContent;
  await navigator.clipboard.writeText(text.replace(/\n{3,}/g, "\n\n"));
  const label = button.querySelector("span");
  button.dataset.idle ??= label.textContent;
  label.textContent = done;
  setTimeout(() => (label.textContent = button.dataset.idle), CONFIRMED_MILLISECONDS);
});

// A slow form says that it is at work, until the Back button restores it.
for (const form of document.querySelectorAll("[data-busy]")) {
  const button = form.querySelector(".primary");
  const idle = button.textContent;
  const show = (busy, text) => ([form.ariaBusy, button.textContent] = [busy, text]);
  form.addEventListener("submit", () => show("true", form.dataset.busy));
  addEventListener("pageshow", () => show(null, idle));
}
