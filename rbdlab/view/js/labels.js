// Labels are HTML over the picture. Each takes the nearest free place around its point,
// off the arrows if it can.

const TURNS = [0, 1, -1, 2, -2, 3, -3, 4].map((k) => (k * Math.PI) / 4);

class Labels {
  constructor(parent) {
    this.layer = element("div", "rbd-labels", parent);
    this.nodes = [];
  }

  // wanted: [{html, color, x, y, angle, minor}]. A minor label is left out where it has no room.
  place(wanted, strokes, width, height) {
    while (this.nodes.length > wanted.length) this.nodes.pop().remove();
    wanted.forEach(({ html, color, minor }, i) => {
      const node = (this.nodes[i] ??= element("span", "", this.layer));
      if (node.html !== html) Object.assign(node, { html, innerHTML: html, size: null });
      node.className = minor ? "rbd-minor" : "";
      node.style.color = color;
    });
    for (const node of this.nodes) {
      if (!node.size?.[0]) node.size = [node.offsetWidth, node.offsetHeight];
    }
    const taken = [];
    const inked = strokes.flatMap(([a, b]) => {
      const n = clamp(Math.ceil(Math.hypot(b.x - a.x, b.y - a.y) / 8), 1, 80);
      const dot = (s) => ({ x: a.x + s * (b.x - a.x), y: a.y + s * (b.y - a.y), w: 0, h: 0 });
      return Array.from({ length: n + 1 }, (_, i) => dot(i / n));
    });
    wanted.forEach((label, i) => {
      const node = this.nodes[i];
      const search = (gaps, blocked) =>
        this.freePlace(label, node.size, gaps, blocked, width, height);
      const near = label.minor ? [3] : [6, 14],
        far = label.minor ? [1] : [6, 16, 28, 42, 60, 85, 120];
      const box = label.seen && (search(near, [...taken, ...inked]) ?? search(far, taken));
      node.style.visibility = box ? "visible" : "hidden";
      if (!box) return;
      taken.push(box);
      node.style.transform = `translate(${Math.round(box.x)}px,${Math.round(box.y)}px)`;
    });
  }

  freePlace({ x, y, angle, minor, margin = 0 }, [w, h], gaps, taken, width, height) {
    for (const gap of gaps.map((gap) => gap + margin)) {
      for (const turn of minor ? TURNS.slice(0, 5) : TURNS) {
        const c = Math.cos(angle + turn),
          s = Math.sin(angle + turn);
        const box = {
          x: clamp(x + c * gap + (clamp(1.5 * c, -1, 1) - 1) * (w / 2), 0, width - w),
          y: clamp(y + s * gap + (clamp(1.5 * s, -1, 1) - 1) * (h / 2), 0, height - h),
          w,
          h,
        };
        const hits = (b) =>
          box.x < b.x + b.w + 2 &&
          b.x < box.x + w + 2 &&
          box.y < b.y + b.h + 1 &&
          b.y < box.y + h + 1;
        if (!taken.some(hits)) return box;
      }
    }
    return null;
  }
}
