// An open board notices entries that others add or withdraw: it asks for a short stamp, and redraws if that changed.
"use strict";
{
  const PERIOD = 5000;

  const look = async () => {
    const board = document.getElementById("board");
    if (document.hidden || board.querySelector("#poll")) return;
    const response = await fetch(board.dataset.stampSource).catch(() => null); // outlasts a server's restart
    if (!response?.ok || (await response.json()).stamp === board.dataset.stamp) return;
    htmx.ajax("GET", location.pathname + location.search, { source: board });
  };

  setInterval(look, PERIOD);
  document.addEventListener("visibilitychange", look);
}
