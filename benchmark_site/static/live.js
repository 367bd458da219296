// hx-swap="patch" changes only what differs, so that focus, selection and scrolling survive each poll.
"use strict";

function patch(old, fresh) {
  if (!(old instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("[data-chart]")) return; // Plotly owns it
  const readers = (name) => name === "open" || name === "aria-describedby"; // set by what the reader did
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !readers(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

function patchChildren(parent, fresh) {
  const spare = Map.groupBy(parent.childNodes, kind);
  const children = [...fresh.childNodes].map((child) => {
    const match = spare.get(kind(child))?.shift();
    if (match) patch(match, child);
    return match ?? child;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  // Moving a node drops its focus and selection, so the others move around the one that has them.
  const selection = getSelection();
  const held = selection.isCollapsed ? document.activeElement : selection.anchorNode;
  let next = null;
  for (const child of children.reverse()) {
    const inPlace = child.parentNode === parent && (child.nextSibling === next || child.contains(held));
    if (!inPlace) parent.insertBefore(child, next);
    next = child;
  }
}

function kind(node) {
  return `${node.nodeName}#${node.id ?? ""}`;
}

htmx.defineExtension("patch", {
  handleSwap(style, target, fragment) {
    if (style !== "patch") return false;
    const fresh = fragment.querySelector(`#${target.id}`);
    if (fresh) patch(target, fresh);
    else location.reload(); // another page came back, such as the one to sign in
    htmx.process(target); // now, not after htmx's delay, in which a poll could still use its old address
    return true;
  },
});

// The page itself can say why it is no longer there for this reader. Polls outlast a server's restart.
document.addEventListener("htmx:responseError", ({ detail }) => {
  if (detail.xhr.status < 500) location.reload();
});
