// Says on the button how many runs the site would start, marks what is tuned, and ticks a model whose parameters change.
"use strict";
{
  const form = document.getElementById("launcher");
  let request, timer;

  const count = async () => {
    request?.abort();
    const { signal } = (request = new AbortController());
    const asked = fetch(form.dataset.plan, { method: "POST", body: new URLSearchParams(new FormData(form)), signal });
    // Without an answer the button names no number, and a launch says what is wrong.
    const { runs, note } = await asked.then((response) => response.json()).catch(() => ({}));
    if (signal.aborted) return;
    document.getElementById("launch-button").textContent = runs ? `Launch ${runs} run${runs === 1 ? "" : "s"}` : "Launch";
    Object.assign(document.getElementById("left-out"), { textContent: note ?? "", hidden: !note });
  };

  const markTuned = () => {
    for (const field of form.querySelectorAll("details .field")) {
      const values = field.querySelector("[data-lists]")?.value.split(",") ?? field.querySelectorAll(":checked");
      const { dataset } = field.querySelector(".label");
      if (values.length > 1) dataset.values = values.length;
      else delete dataset.values;
    }
  };

  form?.addEventListener("input", ({ target }) => {
    if (target.closest("details")) target.closest(".choice").querySelector("[name=models]").checked = true;
    markTuned();
    clearTimeout(timer);
    timer = setTimeout(count, target.type === "checkbox" ? 0 : 300);
  });
  if (form) for (const step of [markTuned, count]) addEventListener("pageshow", step); // by then the browser has restored the ticks
}
