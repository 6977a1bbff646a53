/** Runs in the page. The text under `root` that is cut off, off the side of the window, or over other text or a button. */
export function layoutFaults(root) {
  const faults = new Set();
  const pieces = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [node, parent] = [walker.currentNode, walker.currentNode.parentElement];
    const isForEyes = !parent.closest(".unseen, .view-pick, textarea, select, svg");
    if (!node.data.trim() || !isForEyes || !parent.checkVisibility({ visibilityProperty: true })) continue;
    const range = new Range();
    range.selectNodeContents(node);
    for (const box of range.getClientRects()) {
      // A line's box is taller than its letters.
      const spare = box.height / 4;
      if (box.width > 0)
        place(node.data, parent, {
          left: box.left + 1,
          right: box.right - 1,
          top: box.top + spare,
          bottom: box.bottom - spare,
        });
    }
  }
  for (const button of root.querySelectorAll("button:not(.view-pick)")) {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    const name = button.ariaLabel ?? button.textContent;
    if (button.checkVisibility())
      place(name, button, { left: left + 1, right: right - 1, top: top + 1, bottom: bottom - 1 });
    if (button.checkVisibility() && button.scrollWidth > button.clientWidth + 1)
      faults.add(`"${name}" spills out of its button`);
  }
  pieces.forEach((a, index) => {
    for (const b of pieces.slice(index + 1)) {
      const isOwn = b.element.matches("button") && b.element.contains(a.element);
      const meet = a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      if (meet && !isOwn) faults.add(`"${a.text}" overlaps "${b.text}"`);
    }
  });
  return [...faults];

  function place(text, element, box) {
    const piece = { text, element, ...box };
    for (let frame = element; frame; frame = frame === root ? null : frame.parentElement) {
      const { overflowX, overflowY } = getComputedStyle(frame);
      if (overflowX === "visible" && overflowY === "visible") continue;
      const edge = frame.getBoundingClientRect();
      const cutsAcross = /hidden|clip/.test(overflowX) && (piece.left < edge.left || piece.right > edge.right);
      const cutsDown =
        /hidden|clip/.test(overflowY) &&
        frame.scrollHeight < 1.5 * frame.clientHeight &&
        (piece.top < edge.top || piece.bottom > edge.bottom);
      if (cutsAcross || cutsDown) faults.add(`"${text}" is cut off by ${frame.className || frame.localName}`);
      // What is scrolled out of view is in nobody's way.
      for (const side of ["left", "top"]) piece[side] = Math.max(piece[side], edge[side]);
      for (const side of ["right", "bottom"]) piece[side] = Math.min(piece[side], edge[side]);
      if (piece.left >= piece.right || piece.top >= piece.bottom) return;
    }
    if (piece.left < 0 || piece.right > innerWidth) faults.add(`"${text}" is off the side of the window`);
    pieces.push(piece);
  }
}
