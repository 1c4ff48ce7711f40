// Django's autocomplete hides the labelled field and draws parts that a screen reader has no name for.
// It runs after Django's own script, which is queued the same way.
django.jQuery(() => {
  for (const field of document.querySelectorAll("select.admin-autocomplete")) {
    const drawn = field.nextElementSibling;
    for (const part of drawn.querySelectorAll("[role=combobox], [role=textbox], input")) {
      part.removeAttribute("aria-labelledby");
      part.setAttribute("aria-label", field.labels[0].textContent);
    }
    drawn.querySelector("ul")?.setAttribute("role", "presentation");
  }
});
