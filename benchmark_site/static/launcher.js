// Says on the button how large the grid is, and ticks a model whose parameters are being changed.
"use strict";
{
  const form = document.getElementById("launcher");
  const count = () => {
    const ticked = new FormData(form);
    const runs = ticked.getAll("models").length * (ticked.getAll("representations").length || 1);
    const label = runs ? `Launch ${runs} run${runs === 1 ? "" : "s"}` : "Launch";
    document.getElementById("launch-button").textContent = label;
  };
  form?.addEventListener("input", ({ target }) => {
    if (target.closest("details")) target.closest(".choice").querySelector("[name=models]").checked = true;
    count();
  });
  if (form) addEventListener("pageshow", count); // by then the browser has restored the ticks
}
