// Conveniences only: the page works without them.
const question = document.getElementById("question");
const progress = document.getElementById("progress");

question.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    question.form.requestSubmit();
  }
});

for (const form of document.querySelectorAll("[data-asks]")) {
  form.addEventListener("submit", (event) => {
    if (progress.textContent) event.preventDefault(); // already asking
    progress.textContent = progress.dataset.text;
  });
}

// The Back button restores the page as it was left.
window.addEventListener("pageshow", () => (progress.textContent = ""));
