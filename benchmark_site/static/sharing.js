// Browsers offer the clipboard only on HTTPS and localhost. Elsewhere, a click selects the whole secret.
const button = document.getElementById("copy-secret");
button.hidden = !navigator.clipboard;
button.addEventListener("click", async () => {
  await navigator.clipboard.writeText(document.getElementById("secret").textContent);
  button.textContent = "Copied";
});
