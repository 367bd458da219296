// Browsers offer the clipboard only on https and on this machine; elsewhere the buttons stay hidden.
for (const button of navigator.clipboard ? document.querySelectorAll(".snippet [data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}
