// The time slider. Playback runs here in the browser, and needs no kernel.

class Player {
  constructor(parent, redraw) {
    this.root = element("div", "rbd-player", parent);
    this.button = Object.assign(element("button", "", this.root), { type: "button" });
    this.input = Object.assign(element("input", "", this.root), { type: "range", min: 0 });
    this.input.setAttribute("aria-label", "time");
    this.output = element("output", "", this.root);
    this.rate = element("select", "", this.root);
    this.rate.title = "Playback speed";
    for (const rate of [0.1, 0.25, 0.5, 1, 2])
      this.rate.add(new Option(`${rate}×`, rate, false, rate === 1));
    Object.assign(this, { frame: 0, time: -Infinity, playing: false });
    this.button.addEventListener("click", () => {
      if (this.frame === this.times.length - 1) this.time = this.times[0];
      this.setPlaying(!this.playing);
      redraw();
    });
    this.input.addEventListener("input", () => {
      this.setPlaying(false);
      this.time = this.times[this.input.valueAsNumber];
      redraw();
    });
  }

  setPlaying(playing) {
    Object.assign(this, { playing, before: null });
    const icon = playing ? "M2 1h3v10H2zM7 1h3v10H7z" : "M2 1l9 5l-9 5z";
    this.button.innerHTML = `<svg width="12" height="12"><path d="${icon}" fill="currentColor"/></svg>`;
    this.button.title = playing ? "Pause" : "Play";
  }

  // A new simulation takes over at the time that was being shown.
  update(clock) {
    this.root.hidden = !clock;
    if (clock && !this.clock) {
      this.setPlaying(clock.autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches);
    }
    this.clock = clock;
    this.times = clock && unpack(clock.t);
    if (!clock) return Object.assign(this, { frame: 0, playing: false });
    this.input.max = this.times.length - 1;
    this.time = clamp(this.time, this.times[0], this.times.at(-1));
  }

  advance(now) {
    if (!this.clock) return;
    const { times } = this,
      end = times.at(-1);
    if (this.playing) {
      const speed = this.clock.speed * Number(this.rate.value);
      this.time += Math.min((now - (this.before ?? now)) / 1000, 0.25) * speed;
      if (this.time > end + 0.6 * speed) this.time = times[0]; // after a short rest at the end
      this.before = now;
    }
    this.frame = Math.max(
      0,
      times.findLastIndex((t) => t <= this.time),
    );
    this.input.value = this.frame;
    const digits = clamp(2 - Math.floor(Math.log10(end - times[0])), 0, 6);
    setText(this.output, `${fixed(times[this.frame], digits)} ${this.clock.unit}`);
    this.input.setAttribute("aria-valuetext", this.output.textContent);
  }
}
