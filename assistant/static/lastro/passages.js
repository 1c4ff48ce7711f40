// Tells the server, once for each citation, that the asker read, opened or shared it.
const READING_MILLISECONDS = 5000;

function report(citation, kind) {
  const address = citation?.dataset.engages;
  if (!address) return;
  delete citation.dataset.engages;
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  navigator.sendBeacon(address, new URLSearchParams({ kind, csrfmiddlewaretoken: token }));
}

const timers = new Map();
const inView = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    clearTimeout(timers.get(target));
    if (!isIntersecting) continue;
    const citation = target.closest(".citation");
    timers.set(target, setTimeout(() => document.hidden || report(citation, "read"), READING_MILLISECONDS));
  }
}, { threshold: 0.5 });

for (const citation of document.querySelectorAll("[data-engages]")) {
  inView.observe(citation.querySelector("blockquote") ?? citation);
  citation.addEventListener("copy", () => report(citation, "shared"));
  for (const opener of citation.querySelectorAll("summary, a")) {
    opener.addEventListener("click", () => report(citation, "opened"));
  }
}

for (const mark of document.querySelectorAll("a.mark")) {
  mark.addEventListener("click", () => report(document.getElementById(mark.hash.slice(1)), "opened"));
}

for (const button of document.querySelectorAll("[data-copies]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    report(button.closest(".citation"), "shared");
    await navigator.clipboard.writeText(new URL(button.dataset.copies, location).href);
    button.textContent = button.dataset.done;
  });
}
