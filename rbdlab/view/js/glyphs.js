// Items as three.js objects. Thicknesses are fractions of the camera's extent, so that a scene
// looks the same at any size.

const MANY = 150; // more arrows or points than this get fewer facets
const geometries = {};

function geometry(name) {
  const upright = (shape, lift) => shape.rotateX(Math.PI / 2).translate(0, 0, lift);
  return (geometries[name] ??= {
    box: () => new THREE.BoxGeometry(1, 1, 1),
    sphere: () => new THREE.SphereGeometry(1, 36, 24),
    cylinder: () => upright(new THREE.CylinderGeometry(1, 1, 1, 40), 0),
    cone: () => upright(new THREE.CylinderGeometry(1, 0, 1, 40), 0.5),
    ball: () => new THREE.SphereGeometry(1, 18, 12),
    bead: () => new THREE.SphereGeometry(1, 6, 4),
    shaft: () => upright(new THREE.CylinderGeometry(1, 1, 1, 10), 0.5),
    wire: () => upright(new THREE.CylinderGeometry(1, 1, 1, 5, 1, true), 0.5),
    spike: () => upright(new THREE.CylinderGeometry(0, 1, 1, 6), 0.5),
    head: () => upright(new THREE.CylinderGeometry(0, 1, 1, 14), 0.5),
  }[name]());
}

function tone(css, dark) {
  const tones = css.match(/#\w{6}/g);
  return new THREE.Color(tones[dark ? tones.length - 1 : 0]);
}

function setOpacity(material, opacity) {
  Object.assign(material, { opacity, transparent: opacity < 1, depthWrite: opacity > 0.6 });
  // A ghost that coincides with a solid stays behind it, instead of flickering through.
  Object.assign(material, {
    polygonOffset: opacity < 1,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 4,
  });
}

// The point number `i` of `points`, moved by a 3x4 matrix.
function transformed(H, points, i) {
  const x = points[3 * i],
    y = points[3 * i + 1],
    z = points[3 * i + 2];
  return [0, 4, 8].map((r) => H[r] * x + H[r + 1] * y + H[r + 2] * z + H[r + 3]);
}

const norm = (v) => Math.sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
const ahead = (p, d, s) => [p[0] + s * d[0], p[1] + s * d[1], p[2] + s * d[2]];

// Copies of one geometry, drawn in one call.
class Batch {
  constructor(parent, name, flat) {
    Object.assign(this, { parent, name, capacity: 0 });
    this.material = flat ? new THREE.MeshBasicMaterial() : new THREE.MeshLambertMaterial();
    if (!flat) this.material.color.setScalar(1.18); // so that, shaded, an arrow matches its label
  }

  begin(opacity) {
    setOpacity(this.material, opacity);
    this.count = 0;
  }

  grow() {
    const old = this.mesh;
    this.capacity = Math.max(4, 2 * this.capacity);
    this.mesh = new THREE.InstancedMesh(geometry(this.name).clone(), this.material, this.capacity);
    this.mesh.setColorAt(0, new THREE.Color());
    this.parent.add(this.mesh);
    if (!old) return;
    this.mesh.instanceMatrix.array.set(old.instanceMatrix.array);
    this.mesh.instanceColor.array.set(old.instanceColor.array);
    this.release(old);
  }

  // One copy at `p`, with its z axis along the unit vector `d`.
  add(p, d, radius, length, color) {
    if (this.count === this.capacity) this.grow();
    const [x, y, z] = d;
    const sign = z < 0 ? -1 : 1,
      a = -1 / (sign + z),
      b = x * y * a,
      r = radius;
    this.mesh.instanceMatrix.array.set(
      [
        r * (1 + sign * x * x * a),
        r * sign * b,
        -r * sign * x,
        0,
        r * b,
        r * (sign + y * y * a),
        -r * y,
        0,
        length * x,
        length * y,
        length * z,
        0,
        p[0],
        p[1],
        p[2],
        1,
      ],
      16 * this.count,
    );
    this.mesh.setColorAt(this.count++, color);
  }

  end() {
    if (!this.mesh) return;
    this.mesh.count = this.count;
    this.mesh.instanceMatrix.needsUpdate = this.mesh.instanceColor.needsUpdate = true;
  }

  release(mesh) {
    this.parent.remove(mesh);
    mesh.geometry.dispose();
    mesh.dispose();
  }

  dispose() {
    if (this.mesh) this.release(this.mesh);
    this.material.dispose();
  }
}

class Glyph {
  constructor(stage) {
    this.stage = stage;
    this.batches = {};
  }

  batch(name) {
    if (!this.batches[name]) {
      this.batches[name] = new Batch(this.stage.world, name, name === "wire");
      this.batches[name].begin(this.item.opacity);
    }
    return this.batches[name];
  }

  color(k) {
    return this.colors[k % this.colors.length];
  }

  draw(frame) {
    if (this.stale) this.colors = [this.item.color].flat().map((c) => tone(c, this.stage.dark));
    for (const batch of Object.values(this.batches)) batch.begin(this.item.opacity);
    this.strokes = []; // that labels keep clear of
    this.fill(this.item, frame, this.stage.extent);
    for (const batch of Object.values(this.batches)) batch.end();
  }

  arrow(start, vector, radius, heads, color) {
    const length = norm(vector);
    if (length < radius / 20) return;
    if (this.strokes.length < 12) this.strokes.push([start, ahead(start, vector, 1)]);
    const d = vector.map((x) => x / length);
    const shrink = Math.min(1, length / (radius * (4 + 6 * heads)));
    const head = 7 * radius * shrink,
      pitch = 0.75 * head;
    const shaft = length - head - (heads - 1) * pitch;
    this.batch(this.many ? "wire" : "shaft").add(
      start,
      d,
      radius * Math.sqrt(shrink),
      shaft,
      color,
    );
    for (let i = 0; i < heads; i++) {
      const base = ahead(start, d, shaft + i * pitch);
      this.batch(this.many ? "spike" : "head").add(
        base,
        d,
        2.7 * radius * Math.sqrt(shrink),
        head,
        color,
      );
    }
  }

  dispose() {
    for (const batch of Object.values(this.batches)) batch.dispose();
  }
}

class Arrows extends Glyph {
  fill(item, frame, extent) {
    const at = sample(item.at, frame),
      vector = sample(item.vector, frame);
    this.many = at.length > 3 * MANY;
    for (let i = 0; i < at.length; i += 3) {
      const shaft = [vector[i], vector[i + 1], vector[i + 2]];
      const radius = 0.0125 * extent * item.width;
      this.arrow(at.subarray(i, i + 3), shaft, radius, item.heads, this.color(i / 3));
    }
  }
}

class Frame extends Glyph {
  fill(item, frame, extent) {
    const H = sample(item.pose, frame),
      size = item.size ?? 0.38 * extent;
    const origin = [H[3], H[7], H[11]];
    this.tips = [0, 1, 2].map((k) => {
      const axis = [size * H[k], size * H[4 + k], size * H[8 + k]];
      this.arrow(origin, axis, 0.007 * extent, 1, this.color(k));
      return { at: ahead(origin, axis, 1), away: axis };
    });
  }
}

class Points extends Glyph {
  fill(item, frame, extent) {
    const at = sample(item.at, frame),
      radii = item.radius && sample(item.radius, frame);
    const many = at.length > 3 * MANY;
    for (let k = 0; 3 * k < at.length; k++) {
      const r = radii ? radii[k] : (many ? 0.014 : 0.028) * extent;
      const center = at.subarray(3 * k, 3 * k + 3);
      if (r > 0) this.batch(many ? "bead" : "ball").add(center, [0, 0, 1], r, r, this.color(k));
    }
  }
}

class Lines extends Glyph {
  fill(item, frame, extent) {
    const at = sample(item.at, frame),
      H = sample(item.pose, frame);
    const [, lines, points] = item.at.shape;
    const radius = 0.0065 * extent * item.width,
      dash = 0.04 * extent;
    let first = 0,
      last = points - 1;
    if (item.trail) {
      const t = this.stage.times;
      last = frame;
      while (item.last !== null && t[first] < t[frame] - item.last) first++;
    }
    for (let k = 0; k < lines; k++) {
      let p = transformed(H, at, k * points + first),
        travelled = 0;
      for (let i = first + 1; i <= last; i++) {
        const q = transformed(H, at, k * points + i);
        const step = ahead(q, p, -1),
          length = norm(step);
        if (length < (i < last ? radius : radius / 100)) continue; // too short to see
        const d = step.map((x) => x / length);
        const piece = (from, to) =>
          to > from &&
          this.batch("wire").add(ahead(p, d, from), d, radius, to - from, this.color(k));
        if (item.dashed && length < 1000 * dash) {
          for (let s = -(travelled % (1.7 * dash)); s < length; s += 1.7 * dash) {
            piece(Math.max(s, 0), Math.min(s + dash, length));
          }
        } else {
          piece(-radius / 4, length + radius / 4);
        }
        travelled += length;
        p = q;
      }
    }
  }
}

class Solid extends Glyph {
  constructor(stage) {
    super(stage);
    const material = new THREE.MeshPhongMaterial({ shininess: 25, specular: 0x161616 });
    this.mesh = new THREE.Mesh(geometry("box"), material);
    this.edges = new THREE.LineSegments(
      (geometries.edges ??= new THREE.EdgesGeometry(geometry("box"))),
      new THREE.LineBasicMaterial({ transparent: true }),
    );
    this.mesh.matrixAutoUpdate = false;
    this.mesh.add(this.edges);
    stage.world.add(this.mesh);
  }

  fill(item, frame) {
    const { material, matrix } = this.mesh;
    const own = this.stage.meshes.get(item.shape);
    this.mesh.geometry = own ? own.geometry() : geometry(item.shape);
    if (material.flatShading !== Boolean(own)) {
      const side = own ? THREE.DoubleSide : THREE.FrontSide;
      Object.assign(material, { flatShading: Boolean(own), side, needsUpdate: true });
    }
    material.color = this.color(0);
    setOpacity(material, item.opacity);
    this.edges.visible = item.shape === "box";
    this.edges.material.color.copy(material.color).multiplyScalar(this.stage.dark ? 1.35 : 0.6);
    this.edges.material.opacity = Math.min(1, 2 * item.opacity);
    matrix.set(...sample(item.pose, frame), 0, 0, 0, 1);
    this.mesh.matrixWorldNeedsUpdate = true;
  }

  dispose() {
    this.stage.world.remove(this.mesh);
    this.mesh.material.dispose();
    this.edges.material.dispose();
  }
}

class Triangles {
  geometry() {
    this.built ??= new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(unpack(this.item.vertices), 3))
      .setIndex(new THREE.BufferAttribute(unpack(this.item.faces), 1));
    return this.built;
  }

  dispose() {
    this.built?.dispose();
  }
}

const GLYPHS = { arrows: Arrows, frame: Frame, points: Points, lines: Lines, solid: Solid };
