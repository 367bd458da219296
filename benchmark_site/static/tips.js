// Shows an element's data-tip on hover and focus. One box serves them all, so no scrolling table clips it.
"use strict";
{
  const MARGIN = 8;
  const tip = Object.assign(document.createElement("div"), { id: "tip", role: "tooltip", hidden: true });
  document.body.append(tip);
  let subject = null;

  const show = (element) => {
    subject?.removeAttribute("aria-describedby");
    subject = element;
    tip.hidden = !element;
    if (!element) return;
    element.setAttribute("aria-describedby", tip.id);
    tip.textContent = element.dataset.tip;
    const box = element.getBoundingClientRect();
    const centred = box.left + (box.width - tip.offsetWidth) / 2;
    const limit = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
    const above = box.top - tip.offsetHeight - MARGIN;
    tip.style.left = `${Math.max(MARGIN, Math.min(centred, limit))}px`;
    tip.style.top = `${above > 0 ? above : box.bottom + MARGIN}px`;
  };

  for (const name of ["pointerover", "focusin"]) {
    document.addEventListener(name, ({ target }) => show(target.closest("[data-tip]")));
  }
  document.addEventListener("focusout", () => show(null));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && show(null));
  document.addEventListener("scroll", () => show(subject), { capture: true, passive: true });
}
