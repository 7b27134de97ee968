// Keeps the what-if in the address, and redraws the results when it changes.

const results = document.querySelector(".bench > main");
const panel = document.getElementById("levers");

// The punctuation of changes is legal in a query, and links read better with it left as it is.
const readable = (url) => url.pathname + url.search.replace(/%(2F|3A|3D)/g, decodeURIComponent);

let newest = 0;
let lastAsked = 0;
let timer;
let dimming;
let retry;

// htmx aborts the request before this one, which ends its replay, so an old result cannot paint over a new one.
// A page that is being opened is sent before its further replays end, where one that is in sight waits for them.
async function redraw({ opening = false, polling = false } = {}) {
  const asked = ++newest;
  clearTimeout(retry);
  lastAsked = performance.now();
  // Figures that stay out of date for long enough to be read are dimmed.
  if (!polling) dimming ??= setTimeout(() => results.classList.add("stale"), 300);
  await htmx.ajax("GET", location.href, { source: results, target: results, swap: "innerMorph", headers: { "Headroom-Opening": opening } });
  if (asked !== newest) return;
  dimming = clearTimeout(dimming);
  results.classList.remove("stale");
  document.dispatchEvent(new Event("headroom:redrawn"));
  askAgain();
}

// After a refusal, the wait is drawn out at random so that those refused together do not return together.
function askAgain() {
  const seconds = results.querySelector("[data-retry]")?.dataset.retry;
  if (seconds) retry = setTimeout(redraw, 1000 * seconds * (1 + Math.random() / 2), { polling: true });
  else if (results.querySelector("[data-pending]")) redraw({ polling: true });
}

// A drag fires faster than any replay. Leaving a little time between requests lets quick ones paint.
const dragInterval = 110;

function show(url, { replace = false, opening = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", readable(url));
  clearTimeout(timer);
  const wait = replace ? lastAsked + dragInterval - performance.now() : 0;
  if (wait > 0) timer = setTimeout(redraw, wait);
  else redraw({ opening });
}

// One drag, or one number typed, is one step of the browser's history.
let moving = null;

const formulaPrefix = /^score\s*:/i;

// A formula stands in the list of choices as one more, with a box below in which to edit it.
function showFormula(lever, value) {
  const box = lever.querySelector(".formula");
  if (!box) return;
  box.hidden = !formulaPrefix.test(value);
  if (!box.hidden) lever.querySelector("[data-formula]").value = box.querySelector("textarea").value = value;
}

// Half a formula is an error, so it is applied only once it is whole.
function applyFormula(box) {
  const lever = box.closest(".lever");
  const formula = "score: " + box.value.trim().replace(formulaPrefix, "").trim().replace(/\s+/g, " ");
  if (formula !== lever.querySelector("[data-formula]").value) move(lever, formula);
  moving = null;
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".formula textarea")) return;
  event.preventDefault();
  applyFormula(event.target);
});

function move(lever, value) {
  const { prefix, suffix, base } = lever.dataset;
  const scales = prefix.endsWith("*="); // its change stacks on other scales, where one that sets replaces them
  const url = new URL(location);
  const others = url.searchParams.getAll("set").filter((change) => !change.startsWith(prefix) || (scales && !change.endsWith(suffix)));
  // Back at its base a lever has nothing to say, unless another change moves the same column.
  const column = prefix.slice(prefix.lastIndexOf("/")).replace(/\*?=$/, "");
  const atBase = value === base || Number(value) === Number(base);
  const overrides = !scales && others.some((change) => change.startsWith(prefix.slice(0, -1)) || (change.includes(column) && /[*=].*\//.test(change)));
  url.searchParams.delete("set");
  for (const change of atBase && !overrides ? others : [...others, prefix + value + suffix]) url.searchParams.append("set", change);
  if (panel.dataset.revision) url.searchParams.set("rev", panel.dataset.revision);
  lever.dataset.value = value;
  lever.classList.toggle("moved", !atBase);
  showFormula(lever, value);
  for (const input of lever.querySelectorAll("input, select")) {
    if (input !== document.activeElement) input.value = value;
  }
  show(url, { replace: moving === lever });
  moving = lever;
}

document.addEventListener("input", ({ target }) => {
  const lever = target.closest(".lever");
  if (lever && !target.matches("textarea") && target.value !== "" && target.validity.valid) move(lever, target.value);
  if (target.matches("[data-cursor]")) {
    const url = new URL(location);
    url.searchParams.set("at", target.value);
    show(url, { replace: moving === target });
    moving = target;
  }
});
document.addEventListener("change", ({ target }) => {
  moving = null;
  if (target.matches(".formula textarea")) return applyFormula(target);
  // A box must not be left holding a value that the results were not drawn for.
  const lever = target.closest(".lever");
  if (lever && (target.value === "" || !target.validity.valid)) target.value = lever.dataset.value ?? target.defaultValue;
});

function follow(url) {
  const samePage = url.pathname === location.pathname && url.searchParams.get("name") === new URL(location).searchParams.get("name");
  moving = null;
  show(url, { opening: !samePage });
  if (!samePage) scrollTo(0, 0);
}

document.addEventListener("click", (event) => {
  const toggle = event.target.closest(".show-levers");
  if (toggle) {
    toggle.ariaExpanded = panel.classList.toggle("raised");
    toggle.textContent = toggle.ariaExpanded === "true" ? "Close" : "Levers";
  }
  const reset = event.target.closest(".lever .was");
  if (reset) {
    moving = null;
    move(reset.parentElement, reset.parentElement.dataset.base);
    moving = null;
  }
  const link = event.target.closest("a[data-live]");
  if (link && results && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    follow(new URL(link.getAttribute("href"), location)); // in a picture, href is no string
  }
});
document.addEventListener("headroom:follow", ({ detail }) => follow(detail));

// These forms change some parameters of the present address, and keep the rest.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-here]")) return;
  event.preventDefault();
  const url = new URL(location);
  const typed = new FormData(form);
  for (const name of [...url.searchParams.keys()]) {
    if (typed.has(name) || name.startsWith("with.")) url.searchParams.delete(name);
  }
  for (const [name, value] of typed) url.searchParams.append(name, value);
  if (form.dataset.here === "live") follow(url);
  else location.assign(readable(url));
});

// On a phone the tabs scroll, and the present one may be out of sight.
const here = document.querySelector(".tabs [aria-current=page]");
here?.parentElement.scrollTo(here.offsetLeft - (innerWidth - here.offsetWidth) / 2, 0);

if (results) {
  panel.inert = false;
  // The levers are drawn by the server, so going back loads the page afresh.
  let shown = location.search + location.pathname;
  document.addEventListener("headroom:redrawn", () => (shown = location.search + location.pathname));
  addEventListener("popstate", () => {
    if (!location.hash || shown !== location.search + location.pathname) location.reload();
  });
  // A refused form has been shown with what was typed. Its fields are no part of the what-if.
  const url = new URL(location);
  if (url.searchParams.has("add") || url.searchParams.has("unapplied")) {
    for (const name of [...url.searchParams.keys()]) {
      if (name === "add" || name === "unapplied" || name.startsWith("with.")) url.searchParams.delete(name);
    }
    history.replaceState(null, "", readable(url));
  }
  for (const group of panel.querySelectorAll("[data-group]")) {
    const key = "open " + group.dataset.group;
    if (sessionStorage.getItem(key) === "true") group.open = true;
    group.addEventListener("toggle", () => sessionStorage.setItem(key, group.open));
  }
  const refused = panel.querySelector("[role=alert]");
  refused?.scrollIntoView({ block: "center" });
  refused?.parentElement.querySelector("input:not([type=hidden]), select")?.focus({ preventScroll: true });
  document.addEventListener("htmx:error", () => {
    const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
    notice.dataset.retry = 5;
    notice.textContent = "The server could not be reached, so there are no figures for this what-if. This page tries again by itself.";
    results.replaceChildren(notice);
  });
}

if (results) askAgain();
else if (document.querySelector("[data-pending]")) setTimeout(() => location.reload(), 200);
