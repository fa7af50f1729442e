// One view of a scene: controls above, the picture and its panel, the caption below.

const PATIENCE = 2500; // milliseconds before the reader is told that Python has not answered
const views = new Set();

function refreshAll() {
  for (const view of views) {
    if (view.stage) view.stage.dirty = true;
    view.redraw();
  }
}

for (const node of [document.documentElement, document.body]) {
  new MutationObserver(refreshAll).observe(node, {
    attributeFilter: ["data-jp-theme-name", "data-jp-theme-light", "data-theme"],
  });
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refreshAll);

// A theme is dark if its text is light.
function isDark(node) {
  const theme = document.body.dataset.jpThemeLight;
  if (theme) return theme === "false";
  const [r, g, b] = getComputedStyle(node)
    .color.match(/[\d.]+/g)
    .map(Number);
  return r + g + b > 384;
}

export class SceneView {
  // `exported` says that there is no kernel, as on a page made from saved state.
  constructor(model, el, exported) {
    Object.assign(this, { model, el, page: model.get("page") });
    this.redraw = () => (this.request ||= requestAnimationFrame((now) => this.draw(now)));
    const root = (this.root = element("figure", "rbd-scene tex2jax_ignore", el));
    root.addEventListener("keydown", (event) => {
      const ours = /^(Arrow.*|Page.*|Home|End|Enter| )$/.test(event.key);
      const plain = !(event.shiftKey || event.ctrlKey || event.altKey || event.metaKey);
      if (ours && plain) event.stopPropagation(); // or the notebook takes it for a shortcut
    });

    const controls = element("fieldset", "rbd-controls", root);
    this.controls = this.page.controls.map((control) => {
      const change = (setting) => this.ask({ [control.name]: setting });
      return [control.name, buildControl(controls, control, change)];
    });
    const body = element("div", "rbd-body", root);
    this.picture = element("div", "rbd-picture", body);
    this.player = new Player(this.picture, this.redraw);
    this.panel = new Panel(element("div", "rbd-panel", body), element("div", "rbd-below", root));
    this.error = element("pre", "rbd-error", root);
    this.error.setAttribute("role", "alert");
    this.notice = element("div", "rbd-notice", root);
    element("figcaption", "", root, this.page.caption);

    if (exported && this.controls.length) {
      controls.disabled = true;
      controls.after(this.notice);
      this.notice.textContent = "These controls need Python: open the notebook to use them.";
    }

    this.watchers = [
      new ResizeObserver(this.redraw),
      new IntersectionObserver(
        (entries) => {
          this.visible = entries.at(-1).isIntersecting;
          this.redraw();
        },
        { rootMargin: "100px" },
      ),
    ];
    for (const watcher of this.watchers) watcher.observe(root);
    views.add(this);
    this.update(false);
    this.panel.draw(0); // so that the scene has its height before it is scrolled to
  }

  // One request is under way at a time; of the settings made meanwhile, only the last is sent.
  ask(change) {
    this.settings = { ...this.settings, ...change };
    this.root.ariaBusy = "true";
    this.unsent = Boolean(this.waiting) && !this.overdue; // an overdue request may be lost
    if (this.unsent) return;
    this.overdue = false;
    this.model.send({ settings: this.settings });
    this.waiting = setTimeout(() => {
      this.notice.textContent =
        "Waiting for Python. If the kernel has stopped or been restarted, run the notebook again.";
      this.overdue = true;
    }, PATIENCE);
  }

  update(done) {
    const { items, settings } = this.model.get("content");
    if (done && this.waiting) {
      clearTimeout(this.waiting);
      this.waiting = null;
      this.notice.textContent = "";
      if (this.unsent) this.ask({});
    }
    if (!this.waiting) this.settings = settings;
    for (const [name, show] of this.controls)
      show(this.settings[name], items[`limit/${name}`]?.high);
    setText(this.error, items.error?.text ?? "");
    this.root.classList.toggle("rbd-flat", !items.camera && !this.stage);
    this.picture.style.minHeight = items.camera ? `${this.page.height}px` : "";
    this.player.update(items.clock);
    this.panel.update(items);
    this.changed = true;
    this.redraw();
  }

  draw(now) {
    this.request = null;
    if (!this.visible) return;
    const { items, version } = this.model.get("content");
    const dark = isDark(this.el),
      { player } = this;
    this.root.style.colorScheme = dark ? "dark" : "light";
    player.advance(now);
    this.panel.draw(player.frame);
    if (items.camera) this.drawStage(items, dark);
    this.changed = false;
    this.root.dataset.version = version;
    this.root.ariaBusy = String(Boolean(this.waiting));
    if (player.playing || this.stage?.viewer.animator.playing) this.redraw();
  }

  drawStage(items, dark) {
    try {
      if (!this.stage) {
        this.stage = new Stage(this.picture, this.page.height, this.redraw);
        this.stage.canvas.ariaLabel = this.root.lastChild.textContent;
      }
      if (this.changed) this.stage.update(items);
      this.stage.draw(this.player.frame, this.player.times, dark);
    } catch (error) {
      this.picture.querySelectorAll(".rbd-stage").forEach((node) => this.stage || node.remove());
      setText(this.error, `The browser cannot draw this scene in 3D: ${error.message}`);
    }
  }

  dispose() {
    views.delete(this);
    cancelAnimationFrame(this.request);
    clearTimeout(this.waiting);
    this.visible = false;
    for (const watcher of this.watchers) watcher.disconnect();
    this.stage?.dispose();
    this.root.remove();
  }
}
