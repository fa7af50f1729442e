// What all parts use. The parts are joined into one module, in the order given in widget.py.
// Every `html` that reaches them was made, and escaped, by the Python side.

let bundleSource, MeshCat, THREE;

export function install(style, bundle, font) {
  document.fonts.add(new FontFace("rbd-calligraphic", bytes(font)));
  element("style", "", document.head).textContent = style;
  bundleSource = bundle;
}

function loadMeshcat() {
  if (MeshCat) return;
  const module = { exports: {} };
  new Function("module", "exports", bundleSource)(module, module.exports);
  MeshCat = module.exports;
  THREE = MeshCat.THREE;
}

function element(tag, className, parent, html) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  if (html !== undefined) node.innerHTML = html;
  parent?.append(node);
  return node;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function bytes(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  const out = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) out[i] = text.charCodeAt(i);
  return out;
}

const unpacked = new WeakMap();

function unpack(packed) {
  if (!unpacked.has(packed)) {
    const Type = { f4: Float32Array, f8: Float64Array, u4: Uint32Array }[packed.dtype];
    unpacked.set(packed, new Type(bytes(packed.data).buffer));
  }
  return unpacked.get(packed);
}

// The numbers of a packed array at one time. An array that stands still has only one time.
function sample(packed, frame) {
  const all = unpack(packed);
  const size = all.length / packed.shape[0];
  const start = Math.min(frame, packed.shape[0] - 1) * size;
  return all.subarray(start, start + size);
}

function moves(item) {
  return item.trail || Object.values(item).some((field) => field?.shape?.[0] > 1);
}

function fixed(x, digits) {
  const text = x.toFixed(digits);
  return (Number(text) === 0 ? text.replace("-", "") : text).replace("-", "−");
}

const clamp = (x, low, high) => Math.max(low, Math.min(high, x));

// Make `parts`, a Map from keys to things with `item` and `dispose`, mirror the wanted items.
function mirror(parts, items, wanted, create) {
  for (const [key, part] of parts) {
    if (!items[key]) {
      part.dispose();
      parts.delete(key);
    }
  }
  for (const [key, item] of Object.entries(items)) {
    if (!wanted(item)) continue;
    if (!parts.has(key)) parts.set(key, create(item));
    const part = parts.get(key);
    if (part.item !== item) Object.assign(part, { item, stale: true });
  }
}
