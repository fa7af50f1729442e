"""The triangles and colours in STL, OBJ, DAE, PLY and glTF files."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from rbdlab.errors import ModelWarning
from rbdlab.files.addresses import Finder
from rbdlab.files.elements import listed
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array
from rbdlab.shapes import Color, Shape

MAX_BYTES = 200_000_000
MAX_TRIANGLES = 5_000_000
MAX_INSTANCES = 100_000
FORMATS = (".stl", ".obj", ".dae", ".ply", ".glb", ".gltf")
_TEXTURE_COLORS = 8


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one colour. Each row of `faces` holds three indices into `vertices`."""

    vertices: Array
    faces: Array
    color: Color | None = None


def load(shape: Shape) -> list[Part]:
    """The parts of a mesh, in metres and scaled, but not yet moved by `shape.pose`.

    As in RViz, the colours in the file come before the shape's own. A file that is missing or
    unreadable gives a warning, and no parts.
    """
    if shape.file is None:
        raise ValueError(f"expected a shape with a mesh file, got a {shape.kind}")
    file, scale = Path(shape.file), np.array(shape.size, float)
    try:
        status = file.stat()
        parts = _read(file.absolute(), status.st_size, status.st_mtime_ns)
    except Exception as error:  # on a damaged file, the readers fail in any way at all
        why = getattr(error, "strerror", None) or str(error) or type(error).__name__
        warnings.warn(f"the mesh {file} is not drawn: {why:.200}", ModelWarning, stacklevel=2)
        return []
    outward = 1 if scale.prod() > 0 else -1  # a mirror image has its corners in reverse order
    return [Part(p.vertices * scale, p.faces[:, ::outward], p.color or shape.color) for p in parts]


@lru_cache(maxsize=128)
def _read(file: Path, size: int, modified: int) -> list[Part]:
    """One part for each colour. The file's size and time tell the cache when it has changed."""
    if file.suffix.lower() not in FORMATS or not file.is_file():
        raise ValueError(f"the formats that can be read are {listed(FORMATS)}")
    if size > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
    corners, count = defaultdict(list), 0
    for triangles, color in (_collada if file.suffix.lower() == ".dae" else _trimesh)(file):
        if (count := count + len(triangles)) > MAX_TRIANGLES:
            raise ValueError(f"it has more than the limit of {MAX_TRIANGLES:,} triangles")
        if len(triangles := triangles[np.isfinite(triangles).all(axis=(1, 2))]):
            corners[color].append(triangles)
    if not corners:
        raise ValueError("it holds no triangles")
    return [_indexed(np.concatenate(pieces), color) for color, pieces in corners.items()]


def _indexed(triangles: Array, color: Color | None) -> Part:
    """From n x 3 corners, with each vertex stored once."""
    points = triangles.reshape(-1, 3)
    order = np.lexsort(points.T)
    points = points[order]
    is_new = np.append(True, (points[1:] != points[:-1]).any(axis=1))
    faces = (np.cumsum(is_new, dtype=np.int32) - 1)[np.argsort(order)].reshape(-1, 3)
    faces.flags.writeable = False
    return Part(checks.frozen(points[is_new]), faces, color)


Pieces = Iterator[tuple[Array, Color | None]]


def _placed(vertices: Array, faces: Array, H: Array) -> Array:
    return (vertices @ H[:3, :3].T + H[:3, 3])[faces]


def _trimesh(file: Path) -> Pieces:
    import trimesh

    scene = trimesh.load_scene(file, process=False)
    for node in scene.graph.nodes_geometry:
        H, name = scene.graph[node]
        mesh = scene.geometry[name]
        if not isinstance(mesh, trimesh.Trimesh) or not len(mesh.faces):
            continue
        triangles = _placed(np.asarray(mesh.vertices), mesh.faces, H)
        look: Any = mesh.visual
        material = getattr(look, "material", None)
        image = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
        if image is not None and min(image.size) > 2 and look.uv is not None:
            yield from _textured(triangles, look.uv[mesh.faces], image)
        elif look.kind in ("face", "vertex") and file.suffix.lower() != ".stl":
            yield from _by_color(triangles, look.face_colors[:, :3])
        elif material is not None and image is None:
            yield triangles, _rgba(material.main_color / 255)
        else:
            yield triangles, None


def _document(file: Path) -> Any:
    from collada import Collada
    from collada.common import DaeError

    def texture(address: str) -> bytes | None:
        found = Finder(file.parent).find(address)
        return found.read_bytes() if found and found.stat().st_size <= MAX_BYTES else None

    document = Collada(BytesIO(file.read_bytes()), [DaeError], texture)
    if document.errors:  # a broken material takes its triangles with it, so leave it out
        for binding in document.xmlnode.iterfind(".//{*}bind_material/{*}technique_common"):
            for material in list(binding):
                if material.get("target", "").removeprefix("#") not in document.materials:
                    binding.remove(material)
        repaired = BytesIO()
        document.xmlnode.write(repaired)
        document = Collada(BytesIO(repaired.getvalue()), [DaeError], texture)
    if len(document.geometries) < len(document.xmlnode.findall(".//{*}geometry/{*}mesh")):
        raise ValueError(f"its geometry is damaged: {document.errors[0]}")
    return document


def _collada(file: Path) -> Pieces:
    """With the file's unit and the poses of its nodes. <up_axis> is ignored, as it is in RViz."""
    document = _document(file)
    unit = document.assetInfo.unitmeter or 1
    scene = document.scene or next(iter(document.scenes), None)
    waiting = [(node, np.diag([unit, unit, unit, 1.0])) for node in scene.nodes] if scene else []
    for _ in range(MAX_INSTANCES):
        if not waiting:
            return
        node, H = waiting.pop()
        if hasattr(node, "children"):
            waiting += [(child, H @ node.matrix) for child in node.children]
        elif hasattr(node, "geometry"):
            materials = {bound.symbol: bound.target for bound in node.materials}
            for primitive in node.geometry.primitives:
                yield from _primitive(primitive, materials.get(primitive.material), H)
    raise ValueError(f"it has more than the limit of {MAX_INSTANCES:,} nodes")


def _primitive(primitive: Any, material: Any, H: Array) -> Pieces:
    if hasattr(primitive, "triangleset") and len(primitive):
        primitive = primitive.triangleset()
    if primitive.vertex_index is None or primitive.vertex_index.shape[1:] != (3,):
        return  # lines, or nothing
    triangles = _placed(primitive.vertex, primitive.vertex_index, H)
    diffuse: Any = material.effect.diffuse if material else None
    image = diffuse.sampler.surface.image.pilimage if hasattr(diffuse, "sampler") else None
    if image is not None and len(primitive.texcoordset):
        uv = primitive.texcoordset[0][primitive.texcoord_indexset[0]]
        yield from _textured(triangles, uv, image)
    else:
        yield triangles, _rgba(diffuse) if isinstance(diffuse, tuple) else None


def _rgba(color: Any) -> Color:
    """Exporters disagree on whether 0 is clear or opaque, and none means a part to be unseen."""
    r, g, b, a = np.clip([*color, 1][:4], 0, 1).astype(float).round(4).tolist()
    return r, g, b, a or 1.0


def _textured(triangles: Array, uv: Array, image: Any) -> Pieces:
    """Each triangle in the colour that the image has at its centre."""
    pixels = np.asarray(image.convert("RGB"))
    u, v = np.nan_to_num(uv.mean(axis=1)).T[:2] % 1
    rows, columns = (1 - v) * (image.height - 1), u * (image.width - 1)
    return _by_color(triangles, pixels[rows.round().astype(int), columns.round().astype(int)])


def _by_color(triangles: Array, rgb: Array) -> Pieces:
    """The triangles in a few groups of like colour."""
    from PIL import Image

    strip = Image.fromarray(np.ascontiguousarray(rgb[None], np.uint8))
    few = strip.quantize(_TEXTURE_COLORS, Image.Quantize.MAXCOVERAGE)
    groups = np.asarray(few)[0]
    for group in np.unique(groups):
        yield triangles[groups == group], _rgba(np.median(rgb[groups == group], axis=0) / 255)
