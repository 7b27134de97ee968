// Follows a running question, and keeps a spare box under each option that can be repeated.

const main = document.getElementById("main");

// The server holds each request until there is something new to show. One that fails is a restart, which the question outlasts.
async function follow() {
  while (main.querySelector("[data-asking]")) {
    const reply = await fetch(location.href, { headers: { "HX-Request": "true" } }).catch(() => null);
    if (reply?.headers.has("HX-Redirect") || reply?.status === 404) return location.reload();
    if (reply?.ok) {
      await htmx.swap({ text: await reply.text(), target: main, sourceElement: main, swap: "innerMorph" });
      document.dispatchEvent(new Event("headroom:redrawn"));
    }
    await new Promise((resume) => setTimeout(resume, reply?.ok ? 20 : 1000));
  }
}
follow();

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".many input:last-of-type") || target.value === "") return;
  target.after(Object.assign(target.cloneNode(), { value: "" }));
});

document.querySelector(".questions [role=alert]")?.parentElement.querySelector(".fields input, .fields select")?.focus();
