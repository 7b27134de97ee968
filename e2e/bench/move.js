// Moves the first lever to a value that has not been replayed. It gives the milliseconds until the
// browser has painted the first figures, the whole result's figures with the first chart, and every chart.
async (move) => {
  await new Promise((rested) => setTimeout(rested, 100));
  const lever = document.querySelector(".lever");
  const input = lever.querySelector("[type=number]");
  const began = performance.now();
  // From 15% below the plan's ratio to 15% above it, in an order that never repeats.
  input.value = Math.max(1 + move / 1e6, lever.dataset.base * (0.85 + 0.3 * ((move * 0.618034) % 1))).toFixed(6);
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  const paint = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() - began))));
  let figures, painted;
  // It listens before the charts do, so that its turn comes before that of those drawn later.
  const redrawn = () => new Promise((drawn) => addEventListener("headroom:redrawn", () => drawn(void (painted = paint())), { once: true, capture: true }));
  do {
    await redrawn();
    if (document.querySelector(".tiles, #verdict")) figures ??= painted;
  } while (document.querySelector("[data-pending]"));
  if (!document.getElementById("verdict")) throw new Error(document.querySelector("main").innerText);
  const first = await painted;
  return [await figures, first, await paint()];
}
