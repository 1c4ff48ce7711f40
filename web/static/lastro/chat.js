// Asks without leaving the page, and tells each stage. The forms work without it.
import { watchReading } from "./evidence.js";
import { draftKey, keepDraft } from "./place.js";

const AWAITED_MILLISECONDS = 20_000;
const composer = document.querySelector(".composer");
const [question, progress, problem] = ["question", "progress", "problem"].map((id) => document.getElementById(id));

class Refusal extends Error {}
class SignedOut extends Error {}

const pageOf = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const frames = (rest + read.value).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) {
      const [, name, data] = frame.match(/^event: (\w+)\ndata: (.*)$/) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

// The address of the conversation, once it has the answer.
async function send(action, body, onStage) {
  const response = await fetch(action, { method: "POST", body, headers: { Accept: "text/event-stream" } });
  if (response.redirected) throw new SignedOut();
  if (response.status === 404) {
    composer.action = "/" + new URL(composer.action).search;
    composer.querySelector(".within")?.remove();
    throw new Refusal(problem.dataset.gone);
  }
  if (!response.headers.get("Content-Type").startsWith("text/event-stream")) {
    throw new Refusal((await pageOf(response)).getElementById("problem")?.textContent);
  }
  for await (const [name, data] of eventsOf(response)) {
    if (name === "answer") return data;
    if (name === "error") throw new Refusal(data.status === 503 ? problem.dataset.unavailable : data.detail);
    onStage(data.stage);
  }
  throw new Refusal();
}

async function showAnswer(address) {
  const page = await pageOf(await fetch(address));
  for (const id of ["thread", "history"]) document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  document.title = page.title;
  composer.action = page.querySelector(".composer").getAttribute("action");
  question.placeholder = page.getElementById("question").placeholder;
  for (const control of composer.querySelectorAll(".threshold input")) {
    const { value, checked } = page.querySelector(`.threshold [name=${control.name}]`);
    Object.assign(control, { value, checked });
  }
  sessionStorage.removeItem(draftKey(question));
  history.replaceState(null, "", address);
  keepDraft(question);
  watchReading();
}

async function ask(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  if (form.matches(".suggestions")) {
    for (const [name, value] of new FormData(composer)) if (!body.has(name)) body.set(name, value);
  }
  const asking = document.getElementById("asking").content.firstElementChild.cloneNode(true);
  const [asked, working] = asking.children;
  const tell = (stage) => (working.textContent = progress.textContent = progress.dataset[stage] ?? progress.textContent);
  asked.textContent = body.get("question");
  if (form === composer) question.value = "";
  keepDraft(question);
  problem.textContent = "";
  composer.ariaBusy = "true";
  composer.before(asking);
  tell("sent");
  asking.scrollIntoView({ block: "end" });
  try {
    const address = await send(form.action, body, tell);
    await showAnswer(address).catch(() => location.assign(address)); // the answer is saved by now
    progress.textContent = [...document.querySelectorAll(".answer > .text")].at(-1)?.textContent ?? "";
  } catch (error) {
    problem.textContent = (error instanceof Refusal && error.message) || problem.dataset.failed;
    progress.textContent = "";
    question.value = [asked.textContent, question.value].filter(Boolean).join("\n");
    keepDraft(question);
    if (error instanceof SignedOut) location.reload(); // to the sign-in page, which leads back here
  }
  asking.remove();
  composer.ariaBusy = null;
  document.getElementById("latest")?.scrollIntoView();
  if (matchMedia("(pointer: fine)").matches) question.focus({ preventScroll: true });
}

// Staff's answer is shown when it comes, unless that would take the place of what the person is doing.
async function showAwaited() {
  const awaited = document.querySelectorAll(".answer[data-awaited]:not(:has(:target, :focus))");
  if (document.hidden || !awaited.length) return;
  const page = await fetch(location.href).then(pageOf, () => null);
  for (const answer of awaited) {
    const fresh = page?.getElementById(answer.id);
    if (fresh && !("awaited" in fresh.dataset)) answer.replaceWith(fresh);
  }
  watchReading();
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-asks]")) return;
  event.preventDefault();
  if (!composer.ariaBusy) ask(event.target, event.submitter);
});
question.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    composer.requestSubmit();
  }
});
setInterval(showAwaited, AWAITED_MILLISECONDS);
document.addEventListener("visibilitychange", showAwaited);
