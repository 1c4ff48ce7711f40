// Keeps a person's place: their time zone, the address that they are at, and what they have typed.
const secure = location.protocol === "https:" ? "; secure" : "";
document.cookie = `zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax${secure}`;

// A draft stays in this tab alone, and only for the person who typed it.
export const draftKey = (field) => `draft ${field.dataset.draft} ${location.pathname}`;

export function keepDraft(field) {
  if (field.value === field.defaultValue) sessionStorage.removeItem(draftKey(field));
  else sessionStorage.setItem(draftKey(field), field.value);
}

// The page that a form leads to says which drafts it has taken in.
for (const { dataset } of document.querySelectorAll("[data-sent-from]")) {
  for (const key of JSON.parse(sessionStorage.getItem("sent")) ?? []) if (key.includes(dataset.sentFrom)) sessionStorage.removeItem(key);
}
sessionStorage.removeItem("sent");
for (const field of document.querySelectorAll("[data-draft]")) {
  const draft = sessionStorage.getItem(draftKey(field));
  if (draft === null || draft === field.value) continue;
  field.value = draft;
  field.closest("details")?.setAttribute("open", "");
}

document.addEventListener("input", ({ target }) => target.matches("[data-draft]") && keepDraft(target));
document.addEventListener("submit", ({ target: form }) => {
  if (form.matches(".languages")) form.elements.next.value = location.pathname + location.search + location.hash;
  if (form.matches("#logout-form")) sessionStorage.clear();
  else sessionStorage.setItem("sent", JSON.stringify([...form.querySelectorAll("[data-draft]")].map(draftKey)));
});
