// The 3D picture: a meshcat Viewer. Browsers allow about sixteen WebGL contexts, so all stages
// share one renderer, and each copies its picture to a canvas of its own.

const FIELD_OF_VIEW = 28; // degrees
let renderer;

function makeViewer(host) {
  if (!renderer) {
    renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
    renderer.domElement.addEventListener("webglcontextrestored", refreshAll);
  }
  // A Viewer expects to own the page: keep it from sizing itself and from listening to the window,
  // which would also keep it alive for ever.
  class Embedded extends MeshCat.Viewer {
    set_3d_pane_size() {}
    show_background() {}
  }
  const { addEventListener, onload } = window;
  window.addEventListener = () => {};
  try {
    const viewer = new Embedded(host, false, renderer);
    viewer.gui.domElement.remove();
    for (const path of ["Grid", "Axes", "Lights"])
      viewer.scene_tree.find([path]).object.visible = false;
    return viewer;
  } finally {
    Object.assign(window, { addEventListener, onload });
  }
}

class Stage {
  constructor(parent, height, redraw) {
    loadMeshcat();
    this.root = element("div", "rbd-stage");
    parent.prepend(this.root);
    this.root.style.height = `${height}px`;
    this.canvas = element("canvas", "", this.root);
    this.canvas.setAttribute("role", "img");
    this.labels = new Labels(this.root);
    this.scale = element("span", "rbd-scale", this.root);
    element("span", "rbd-hint", this.root, "drag: turn · Ctrl + wheel: zoom · double-click: reset");
    this.glyphs = new Map();
    this.meshes = new Map();
    this.commandsDone = 0;

    this.viewer = makeViewer(this.canvas);
    this.viewer.set_dirty = () => {
      this.dirty = true;
      redraw();
    };
    this.world = new THREE.Group();
    this.viewer.scene.add(this.world);
    this.sun = new THREE.DirectionalLight(0xffffff, 0.47);
    this.world.add(new THREE.AmbientLight(0xffffff, 0.56), this.sun);

    // The camera hangs in a frame whose y axis points up, as the orbit controls want it.
    const keepScrolling = (event) => event.ctrlKey || event.metaKey || event.stopPropagation();
    this.root.addEventListener("wheel", keepScrolling, { capture: true, passive: true });
    this.canvas.addEventListener("contextmenu", (event) => event.stopPropagation());
    this.canvas.addEventListener("dblclick", () => {
      this.aimed = this.center = null;
      this.viewer.set_dirty();
    });
  }

  update(items) {
    this.items = items;
    const shown = Object.values(items).filter(({ kind }) => !(kind in BUILDERS));
    this.dirty ||=
      shown.length !== this.shown?.length || shown.some((item, i) => item !== this.shown[i]);
    this.shown = shown;
    mirror(
      this.meshes,
      items,
      (item) => item.kind === "geometry",
      () => new Triangles(),
    );
    mirror(
      this.glyphs,
      items,
      (item) => item.kind in GLYPHS,
      (item) => new GLYPHS[item.kind](this),
    );
    const commands = Object.values(items)
      .filter((item) => item.kind === "meshcat" && item.number > this.commandsDone)
      .sort((a, b) => a.number - b.number);
    for (const { data, number } of commands) {
      this.viewer.handle_command_bytearray(bytes(data));
      this.commandsDone = number;
    }
  }

  // Follow the scene's camera where that changes, and otherwise leave it as the reader turned it.
  aim({ extent, azimuth, elevation, center }, frame, aspect) {
    const { camera, controls } = this.viewer;
    const [x, y, z] = sample(center, frame);
    const target = new THREE.Vector3(x, z, -y);
    const offset = camera.position.clone().sub(controls.target);
    const distance = extent / Math.sin((FIELD_OF_VIEW * Math.PI) / 360) / Math.min(1, aspect);
    if (this.aimed !== `${azimuth} ${elevation}`) {
      const radians = Math.PI / 180;
      offset.setFromSphericalCoords(distance, (90 - elevation) * radians, (90 + azimuth) * radians);
    } else {
      offset.multiplyScalar(distance / this.distance);
    }
    if (this.center) controls.target.add(target).sub(this.center);
    else controls.target.copy(target);
    camera.position.copy(controls.target).add(offset);
    Object.assign(camera, { aspect, fov: FIELD_OF_VIEW, near: distance / 30, far: distance * 30 });
    Object.assign(this, { aimed: `${azimuth} ${elevation}`, center: target, distance });
    const right = new THREE.Vector3(offset.z, 0, -offset.x);
    const light = offset.clone().addScaledVector(right, -0.5);
    this.sun.position.set(light.x, -light.z, light.y + 0.8 * offset.length());
  }

  // A round patch of grid under the camera's target, whose lines stay put in the world.
  layGrid({ extent, grid, center }, frame) {
    const decade = 10 ** Math.floor(Math.log10(extent / 2.4));
    const cell = decade * [5, 2, 1].find((k) => k * decade <= extent / 2.399);
    if (!this.grid) {
      const material = new THREE.LineBasicMaterial({
        vertexColors: true,
        transparent: true,
        depthWrite: false,
      });
      this.grid = new THREE.LineSegments(new THREE.BufferGeometry(), material);
      this.grid.renderOrder = -1;
      this.world.add(this.grid);
    }
    this.grid.visible = grid !== null;
    setText(this.scale, grid === null ? "" : `grid ${Number(cell.toPrecision(1))} m`);
    const [cx, cy] = sample(center, frame),
      radius = 1.5 * extent;
    if (this.gridFor === (this.gridFor = `${cx} ${cy} ${extent} ${grid}`)) return;
    const n = Math.ceil(radius / cell),
      points = [],
      colors = [];
    const corner = (i, j) => {
      const x = (Math.round(cx / cell) + i) * cell,
        y = (Math.round(cy / cell) + j) * cell;
      points.push(x, y, (grid ?? 0) - 0.002 * extent);
      colors.push(
        0.5,
        0.52,
        0.55,
        0.45 * clamp(1.8 * (1 - Math.hypot(x - cx, y - cy) / radius), 0, 1),
      );
    };
    for (let i = -n; i <= n; i++) {
      for (let j = -n; j < n; j++)
        [
          [i, j],
          [i, j + 1],
          [j, i],
          [j + 1, i],
        ].forEach((c) => corner(...c));
    }
    this.grid.geometry.dispose();
    this.grid.geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.Float32BufferAttribute(points, 3))
      .setAttribute("color", new THREE.Float32BufferAttribute(colors, 4));
  }

  draw(frame, times, dark) {
    const { clientWidth: width, clientHeight: height } = this.root;
    if (!width || !height) return;
    const { viewer, canvas, items } = this;
    viewer.animator.update();
    const showing = [frame, dark, width, height, devicePixelRatio].join();
    if (!this.dirty && showing === this.showing) return;
    this.showing = showing;
    const restyled = dark !== this.dark || items.camera.extent !== this.extent;
    Object.assign(this, { dark, times, extent: items.camera.extent });
    this.aim(items.camera, frame, width / height);
    this.layGrid(items.camera, frame);
    for (const glyph of this.glyphs.values()) {
      glyph.stale ||= restyled;
      if (glyph.stale || (frame !== this.frame && moves(glyph.item))) glyph.draw(frame);
      glyph.stale = false;
    }
    this.frame = frame;

    const ratio = Math.min(devicePixelRatio, 2);
    const [w, h] = [Math.round(width * ratio), Math.round(height * ratio)];
    const shared = renderer.domElement;
    if (shared.width !== w || shared.height !== h || renderer.getPixelRatio() !== 1) {
      renderer.setDrawingBufferSize(w, h, 1);
    }
    if (canvas.width !== w || canvas.height !== h) Object.assign(canvas, { width: w, height: h });
    viewer.render();
    this.dirty = false;
    const context = canvas.getContext("2d");
    context.globalCompositeOperation = "copy";
    context.drawImage(shared, 0, 0);
    this.placeLabels(frame, width, height);
  }

  placeLabels(frame, width, height) {
    const project = (p) => {
      const { x, y, z } = this.world
        .localToWorld(new THREE.Vector3(...p))
        .project(this.viewer.camera);
      const seen = Math.abs(z) < 1 && Math.max(Math.abs(x), Math.abs(y)) < 3;
      return { x: ((1 + x) * width) / 2, y: ((1 - y) * height) / 2, seen };
    };
    const locate = (at, away) => {
      const here = project(at),
        length = away ? Math.hypot(...away) : 0;
      if (length < 1e-9) return { ...here, angle: -Math.PI / 4, seen: here.seen && !away };
      const there = project(ahead(at, away, (0.01 * this.extent) / length));
      return { ...here, angle: Math.atan2(there.y - here.y, there.x - here.x) };
    };
    const wanted = [];
    for (const { kind, html, color, at, away, clear } of Object.values(this.items)) {
      if (kind !== "label") continue;
      const margin = (clear * height) / (2 * this.extent);
      wanted.push({
        html,
        color,
        margin,
        ...locate(sample(at, frame), away && sample(away, frame)),
      });
    }
    for (const { item, tips } of this.glyphs.values()) {
      if (!item.letters) continue;
      const colors = [item.color].flat();
      tips.forEach(({ at, away }, k) => {
        const color = colors[k % colors.length];
        wanted.push({ html: "xyz"[k], color, minor: true, ...locate(at, away) });
      });
    }
    const strokes = [...this.glyphs.values()].flatMap((glyph) => glyph.strokes).slice(0, 100);
    this.labels.place(
      wanted,
      strokes.map((ends) => ends.map(project)),
      width,
      height,
    );
  }

  dispose() {
    for (const part of [...this.glyphs.values(), ...this.meshes.values()]) part.dispose();
    this.grid?.geometry.dispose();
    this.grid?.material.dispose();
    this.viewer.controls.dispose();
    this.viewer.scene_tree.dispose_recursive();
    this.root.remove();
  }
}
