// Keeps the review of an import in step with the answers.

const form = document.getElementById("import");
const outcome = document.getElementById("outcome");
let opened = [];

form.addEventListener("change", ({ target }) => {
  if (target.name === "files") return outcome.replaceChildren();
  if (!form.elements.reviewed || target.name === "name") return;
  // A unit goes with its column, and a column with its table.
  const stale = target.dataset.clears ? target.closest(target.dataset.clears) : target.name === "table" && outcome;
  for (const field of stale ? stale.querySelectorAll("select, [type=radio]") : []) field.disabled = field !== target;
  form.requestSubmit(form.elements.preview);
});

// A first review comes into view. A later one leaves open what was open. Both hide the options of other formats.
form.addEventListener("submit", () => (opened = [...outcome.querySelectorAll("details[id][open]")].map(({ id }) => id)));
new MutationObserver(([{ removedNodes }]) => {
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  const format = form.elements.reviewed?.dataset.format;
  for (const options of form.querySelectorAll(".format-options")) options.hidden = !!format && options.dataset.format !== format;
  if (removedNodes.length === 0 && form.elements.reviewed) outcome.scrollIntoView();
}).observe(outcome, { childList: true });
