// Small conveniences: the theme, menus, copying, and a grid that behaves like a spreadsheet.

const root = document.documentElement;

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-toggle-theme]")) {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    document.cookie = `headroom_theme=${root.dataset.theme}; path=${root.dataset.root}; max-age=31536000; samesite=lax`;
    document.dispatchEvent(new Event("headroom:theme"));
  }
  if (target.closest("[data-print]")) print();
  if (target.dataset.copy) {
    const input = document.getElementById(target.dataset.copy);
    input.select();
    // Browsers offer the clipboard only over HTTPS and on this machine. Elsewhere the text stays selected.
    navigator.clipboard?.writeText(input.value).then(() => (target.textContent = "Copied"));
  }
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.firstElementChild.focus();
  }
});

const grid = document.getElementById("grid");
if (grid) {
  const body = grid.querySelector("tbody");
  const cellsOf = (row) => [...row.querySelectorAll("td > input:not([type])")];
  const isCell = (element) => element.matches("td > input:not([type], [readonly])");
  let unsaved = "unsaved" in grid.dataset;

  // There is always one blank row at the end.
  function edited(input) {
    unsaved = true;
    input.classList.toggle("edited", input.value !== input.defaultValue);
    const row = input.closest("tr");
    if (row !== body.lastElementChild) return;
    const blank = row.cloneNode(true);
    for (const cell of cellsOf(blank)) {
      cell.value = cell.defaultValue = "";
      cell.classList.remove("edited");
    }
    body.append(blank);
  }
  grid.addEventListener("input", ({ target }) => (isCell(target) ? edited(target) : (unsaved = true)));

  grid.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (!isCell(target) || target.list || (key !== "ArrowDown" && key !== "ArrowUp")) return;
    const row = target.closest("tr");
    const next = key === "ArrowDown" ? row.nextElementSibling : row.previousElementSibling;
    if (!next) return;
    event.preventDefault();
    const cell = cellsOf(next)[cellsOf(row).indexOf(target)];
    cell.focus();
    cell.select();
  });

  // Cells are spread from the one in focus. Whatever has a header, quotes or too many rows goes to
  // the server, which reads it as it reads a file.
  const mostRowsSpread = 100;
  grid.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
    if (!isCell(event.target) || !/[\t\n]/.test(text)) return;
    event.preventDefault();
    const rows = text.split(/\r?\n/).map((line) => line.split("\t"));
    let row = event.target.closest("tr");
    const first = cellsOf(row).indexOf(event.target);
    const header = [...grid.querySelectorAll("[name=column]")].map((column) => column.value);
    const hasHeader = rows[0].some((cell) => header.includes(cell.trim().toLowerCase()));
    if (rows.length > mostRowsSpread || hasHeader || /(^|[\t\n])"/.test(text) || rows.some((cells) => first + cells.length > header.length)) {
      const paste = document.getElementById("paste");
      paste.open = true;
      paste.querySelector("textarea").value = text;
      paste.querySelector("textarea").focus();
      return;
    }
    for (const cells of rows) {
      cellsOf(row).slice(first, first + cells.length).forEach((input, i) => {
        input.value = cells[i];
        edited(input);
      });
      row = row.nextElementSibling;
    }
  });

  grid.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  // Start at the first fault, or in a column that has just been added.
  const added = [...grid.querySelectorAll("[name=column]")].findIndex(({ value }) => value === new URL(location).searchParams.getAll("show").at(-1));
  (grid.querySelector("[aria-invalid]") ?? (body.firstElementChild && cellsOf(body.firstElementChild)[added]))?.focus();
}
