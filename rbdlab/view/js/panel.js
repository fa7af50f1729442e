// What stands beside and below the picture. Each builder fills a node, and may return a function
// that shows the item at a time.

function formatEntry(x, { digits, scientific }) {
  if (Number.isNaN(x)) return "·";
  if (!Number.isFinite(x)) return x > 0 ? "∞" : "−∞";
  const plain = scientific ? x === 0 : Math.abs(x) < 1e6;
  return plain ? fixed(x, scientific ? 0 : digits) : x.toExponential(digits).replaceAll("-", "−");
}

function buildReadout(node, item) {
  const shape = item.value.shape.slice(1),
    columns = shape.at(-1) ?? 1;
  const all = unpack(item.value),
    count = all.length / item.value.shape[0];
  node.replaceChildren();
  if (item.label) element("span", "", node, `${item.label} =`).style.color = item.color;
  const table = element("span", shape.length ? "rbd-numbers rbd-matrix" : "rbd-numbers", node);
  table.style.gridTemplateColumns = `repeat(${columns}, auto)`;
  table.classList.toggle("rbd-dense", columns > 4);
  // Room for the widest entry and a sign, so that nothing shifts as the numbers change.
  const largest = all.reduce((most, x) => (Math.abs(x) > most ? Math.abs(x) : most), 0);
  const room = formatEntry(-largest - 10 ** -item.digits, item).length - 0.3;
  const cells = Array.from({ length: count }, (_, i) => {
    const cell = element("span", item.mark.includes(i) ? "rbd-marked" : "", table);
    if (item.split && i % columns === item.split) cell.classList.add("rbd-left");
    if (item.split && Math.floor(i / columns) === item.split) cell.classList.add("rbd-top");
    if (shape.length || item.value.shape[0] > 1) cell.style.minWidth = `${room}ch`;
    return cell;
  });
  element("span", "rbd-unit", node, item.unit);
  return (frame) =>
    sample(item.value, frame).forEach((x, i) => {
      const text = formatEntry(x, item);
      setText(cells[i], text);
      cells[i].classList.toggle("rbd-zero", count > 1 && !/[1-9∞]/.test(text));
    });
}

function buildMarkup(node, item) {
  node.innerHTML = item.html;
  node.style.color = item.color ?? "";
}

function buildSource(node, item) {
  const { scrollTop } = node;
  node.innerHTML = item.html;
  node.scrollTop = scrollTop;
  const marked = node.querySelectorAll(".rbd-marked");
  if (!marked.length) return;
  const last = marked[marked.length - 1];
  const lowest = last.offsetTop + 2 * last.offsetHeight - node.clientHeight;
  node.scrollTop = clamp(
    scrollTop,
    lowest,
    Math.max(lowest, marked[0].offsetTop - last.offsetHeight),
  );
}

const BUILDERS = {
  readout: buildReadout,
  text: buildMarkup,
  figure: buildMarkup,
  source: buildSource,
  plot: buildPlot,
};

class Panel {
  constructor(beside, below) {
    Object.assign(this, { beside, below, parts: new Map() });
  }

  update(items) {
    mirror(
      this.parts,
      items,
      (item) => item.kind in BUILDERS,
      (item) => {
        const node = element("div", `rbd-${item.kind}`);
        return { node, dispose: () => node.remove() };
      },
    );
    const ordered = [...this.parts.values()].sort((a, b) => a.item.order - b.item.order);
    for (const [parent, below] of [
      [this.beside, false],
      [this.below, true],
    ]) {
      const nodes = ordered.filter(({ item }) => item.below === below).map(({ node }) => node);
      if (nodes.some((node, i) => parent.children[i] !== node)) parent.replaceChildren(...nodes);
    }
  }

  draw(frame) {
    for (const part of this.parts.values()) {
      if (part.stale) part.show = BUILDERS[part.item.kind](part.node, part.item);
      if (part.stale || frame !== this.frame) part.show?.(frame);
      part.stale = false;
    }
    this.frame = frame;
  }
}
