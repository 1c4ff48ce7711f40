// Lights a claim and its evidence, and tells the server once that the asker read, opened or shared a source.
const READING_MILLISECONDS = 5000;
const shownSource = () => document.querySelector(".evidence :target");
let opener;

function report(citation, kind) {
  const address = citation?.dataset.engages;
  if (!address) return;
  delete citation.dataset.engages;
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  navigator.sendBeacon(address, new URLSearchParams({ kind, csrfmiddlewaretoken: token }));
}

function light(claim) {
  document.querySelectorAll(".lit").forEach((each) => each.classList.remove("lit"));
  if (!claim) return;
  const parts = document.querySelectorAll(`[data-claim="${claim}"], [data-evidence~="${claim}"]`);
  parts.forEach((each) => each.classList.add("lit"));
}

// The panel changes the width of the thread, and on a phone it covers the lower part.
function keepInSight(element) {
  const panel = shownSource()?.closest(".evidence");
  element.scrollIntoView({ block: panel?.offsetLeft === 0 ? "start" : "nearest" });
}

function close() {
  const source = shownSource();
  if (!source) return;
  const answer = source.closest(".answer");
  const { scrollY: before } = window;
  location.replace(`#${answer.id}`);
  scrollTo(0, before);
  (answer.contains(opener) ? opener : answer).focus();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".answer a[href^='#s-']");
  if (link) {
    opener = link;
    light(link.dataset.claim ?? (link.matches(".mark") && link.previousElementSibling?.dataset.claim));
    report(document.getElementById(link.hash.slice(1)), "opened");
    requestAnimationFrame(() => {
      shownSource()?.querySelector(".lit")?.scrollIntoView({ block: "nearest" });
      keepInSight(link);
    });
  } else if (event.target.closest(".evidence .close")) {
    event.preventDefault();
    close();
  } else if (event.target.closest("[data-copy]")) {
    report(event.target.closest(".citation"), "shared");
  } else if (event.target.closest("summary, a")) {
    report(event.target.closest(".citation"), "opened");
  }
});
document.addEventListener("copy", ({ target }) => report(target.closest?.(".citation"), "shared"));
document.addEventListener("keydown", (event) => event.key === "Escape" && !event.defaultPrevented && close());

// A source that stays in view has been read.
const timers = new WeakMap();
const inView = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    clearTimeout(timers.get(target));
    const citation = target.closest(".citation");
    const read = () => document.hidden || report(citation, "read");
    if (isIntersecting) timers.set(target, setTimeout(read, READING_MILLISECONDS));
  }
}, { threshold: 0.5 });

export function watchReading() {
  document.querySelectorAll("[data-engages] blockquote").forEach((quote) => inView.observe(quote));
}

watchReading();
addEventListener("load", () => shownSource() && keepInSight(shownSource().closest(".answer")));
