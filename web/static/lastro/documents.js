// Sends chosen or dropped files one at a time, and keeps the page current while documents are being read.
const POLL_MILLISECONDS = 2000;
let nextPoll;

async function refresh() {
  clearTimeout(nextPoll);
  const region = document.querySelector("[data-live]");
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const fresh = page.getElementById(region.id);
    const focused = document.activeElement.id;
    region.dataset.live = fresh?.dataset.live ?? ""; // it is gone, or the session is over
    if (fresh && fresh.textContent !== region.textContent) region.replaceChildren(...fresh.childNodes);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  } catch {
    // The server is out of reach: the next poll tries again.
  }
  poll();
}

function poll() {
  clearTimeout(nextPoll);
  if (document.querySelector("[data-live=waiting]")) nextPoll = setTimeout(refresh, POLL_MILLISECONDS);
}

function takeUploads(form) {
  const input = form.elements.files;
  const list = document.getElementById("chosen");
  const staged = new Map(); // files by their line in the list
  const size = new Intl.NumberFormat(document.documentElement.lang, { maximumFractionDigits: 1 });
  let sending = false;

  function show(line, state, text) {
    line.className = state;
    line.querySelector("span").textContent = text;
    line.querySelector("progress").hidden = state !== "sending";
    line.querySelector(".remove").hidden = state === "sending" || state === "sent";
    for (const choice of line.querySelectorAll("button[value]")) choice.hidden = state !== "staged asks";
  }

  function stage(file, isFolder = false) {
    list.querySelectorAll(".sent").forEach((line) => line.remove());
    const line = document.getElementById("chosen-file").content.firstElementChild.cloneNode(true);
    line.querySelector("b").textContent = file.name;
    for (const choice of line.querySelectorAll("button[value]")) {
      choice.addEventListener("click", async () => {
        const description = new FormData(form);
        description.set("same_name", choice.value);
        await send(line, file, description);
        await refresh();
      });
    }
    line.querySelector(".remove").addEventListener("click", () => {
      staged.delete(line);
      line.remove();
      input.focus();
    });
    list.append(line);
    if (isFolder) return show(line, "refused", form.dataset.folder);
    if (file.size > Number(form.dataset.largest)) return show(line, "refused", form.dataset.tooLarge);
    staged.set(line, file);
    const megabytes = file.size / 2 ** 20;
    show(line, "staged", megabytes < 1 ? `${Math.ceil(file.size / 1024)} KB` : `${size.format(megabytes)} MB`);
  }

  function send(line, file, description) {
    const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
    description.set("files", file);
    show(line, "sending", "");
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (line.querySelector("progress").value = loaded / total);
    return new Promise((done) => {
      request.onloadend = () => {
        const sent = request.status === 200 && request.response;
        const text = request.status === 413 ? form.dataset.tooLarge : request.response?.text;
        // One that was not taken stays chosen, to be sent again.
        show(line, sent ? "sent" : `staged ${request.response?.asks ? "asks" : "refused"}`, text ?? form.dataset.notSent);
        if (sent) staged.delete(line);
        done();
      };
      request.send(description);
    });
  }

  form.classList.add("scripted");
  input.addEventListener("change", () => {
    for (const file of input.files) stage(file);
    input.value = "";
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    const description = new FormData(form);
    for (const [line, file] of [...staged]) {
      if (!staged.has(line)) continue;
      await send(line, file, description);
      await refresh();
    }
    sending = false;
    if (!staged.size) input.focus({ preventScroll: true });
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.add("dragging");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || form.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.remove("dragging");
    for (const item of event.dataTransfer.items) {
      if (item.kind === "file") stage(item.getAsFile(), item.webkitGetAsEntry()?.isDirectory);
    }
  });
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
}

document.querySelectorAll("#upload").forEach(takeUploads);
poll();
