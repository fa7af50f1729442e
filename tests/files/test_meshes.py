"""Finding and reading meshes."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import peers
import pytest
from PIL import Image
from samples import close

import rbdlab as rb
from rbdlab import shapes
from rbdlab.files import meshes

CASES = Path(__file__).parents[1] / "cases"
STL = CASES / "demo_description/meshes/corner.stl"
DAE = (CASES / "corner_mm.dae").read_text()
OBJ = "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nvt 0.1 0.9\nvt 0.9 0.1\n"
RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)

pytestmark = pytest.mark.filterwarnings("error::rbdlab.ModelWarning")


def load(path, text, color=None):
    path.write_text(text)
    return meshes.load(replace(shapes.mesh(path), color=color))


def volume(part):
    return np.linalg.det(part.vertices[part.faces]).sum() / 6


def box(parts):
    points = np.vstack([part.vertices for part in parts])
    return np.array([points.min(axis=0), points.max(axis=0)])


def robot(folder, address, **options):
    folder.mkdir(parents=True, exist_ok=True)
    visual = f'<visual><geometry><mesh filename="{address}"/></geometry></visual>'
    (folder / "r.urdf").write_text(f'<robot name="r"><link name="a">{visual}</link></robot>')
    return rb.load_urdf(folder / "r.urdf", **options).links["a"].shapes


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(STL, path)


@pytest.mark.parametrize(
    ("address", "place"),
    [
        ("package://arm/meshes/a.stl", "src/arm/meshes/a.stl"),
        ("package://hand/meshes/a.stl", "src/hand/meshes/a.stl"),
        ("package://renamed/meshes/a.stl", "src/arm/meshes/a.stl"),
        ("package://arm/meshes/a.stl", "src/arm/urdf/a.stl"),
        ("model://arm/meshes/a.stl", "src/arm/meshes/a.stl"),
        ("package://arm/Meshes/a%20b.stl", "src/arm/meshes/A b.STL"),
        ("../meshes/a.stl", "src/arm/meshes/a.stl"),
        ("..\\meshes\\a.stl", "src/arm/meshes/a.stl"),
        ("meshes/a.stl", "src/arm/meshes/a.stl"),
        ("file://{top}/elsewhere/a.stl", "elsewhere/a.stl"),
        ("{top}/elsewhere/a.stl", "elsewhere/a.stl"),
        ("file:///home/someone/arm/meshes/a.stl", "src/arm/meshes/a.stl"),
        ("C:\\Users\\someone\\arm\\meshes\\a.stl", "src/arm/meshes/a.stl"),
    ],
)
def test_addresses(tmp_path, address, place):
    put(tmp_path / place)
    (shape,) = robot(tmp_path / "src/arm/urdf", address.format(top=tmp_path.as_posix()))
    assert shape.file.samefile(tmp_path / place)


def test_the_named_package_comes_before_a_nearer_file_of_the_same_name(tmp_path):
    put(tmp_path / "arm/meshes/a.stl"), put(tmp_path / "arm/urdf/a.stl")
    meant = put(tmp_path / "hand/meshes/a.stl")
    assert robot(tmp_path / "arm/urdf", "package://hand/meshes/a.stl")[0].file.samefile(meant)


def test_packages_elsewhere(tmp_path, monkeypatch):
    file = put(tmp_path / "opt/share/arm/meshes/a.stl")
    where = tmp_path / "home/me", "package://arm/meshes/a.stl"
    with pytest.warns(rb.ModelWarning, match="package://arm/meshes/a.stl"):
        assert [shape.kind for shape in robot(*where)] == ["sphere"]
    for folder in file.parents[:3]:
        assert robot(*where, packages=folder)[0].file.samefile(file)
    for name, folder in ("ROS_PACKAGE_PATH", "opt/share"), ("AMENT_PREFIX_PATH", "opt"):
        with monkeypatch.context() as patch:
            patch.setenv(name, str(tmp_path / folder))
            assert robot(*where)[0].file.samefile(file)


def test_a_mirror_image_still_faces_outwards():
    (plain,), (mirrored,) = (meshes.load(shapes.mesh(STL, s)) for s in ([1, 1, 1], [2, -1, 3]))
    assert (len(plain.vertices), len(plain.faces)) == (4, 4)
    close([volume(plain), volume(mirrored)], np.array([1, 6]) * 0.3 * 0.1 * 0.05 / 6, 1e-9)
    close(box([mirrored]), [[0, -0.1, 0], [0.6, 0, 0.15]], 1e-7)


@pytest.mark.parametrize("suffix", [".stl", ".obj", ".ply", ".glb"])
def test_formats_without_colours_take_the_shapes(tmp_path, suffix):
    import trimesh

    trimesh.creation.box([1, 2, 3]).export(tmp_path / f"a{suffix}")
    (part,) = meshes.load(replace(shapes.mesh(tmp_path / f"a{suffix}"), color=RED))
    close(volume(part), 6)
    assert part.color == RED


def test_a_changed_file_is_read_again(tmp_path):
    for height in (3, 30):
        parts = load(tmp_path / "a.obj", OBJ.replace("0 3", f"0 {height}") + "f 2 3 4")
        assert box(parts)[1, 2] == height


def test_obj_materials_come_before_the_shapes_colour(tmp_path):
    text = f"mtllib a.mtl\n{OBJ}usemtl red\nf 1/1 2/1 3/1\nusemtl blue\nf 1/2 2/2 4/2\n"
    assert [p.color for p in load(tmp_path / "alone.obj", text, (0, 1, 0, 1))] == [(0, 1, 0, 1)]
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")
    parts = load(tmp_path / "a.obj", text, (0, 1, 0, 1))
    assert {part.color: box([part])[1].tolist() for part in parts} == {
        RED: [1, 2, 0],
        BLUE: [1, 0, 3],
    }


def test_a_texture_colours_each_triangle(tmp_path):
    image = Image.new("RGB", (8, 8), "blue")
    image.paste("red", (0, 0, 4, 4))  # top left, where u is small and v is large
    image.save(tmp_path / "a.png")
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd a.png\n")
    parts = load(tmp_path / "a.obj", f"mtllib a.mtl\n{OBJ}usemtl m\nf 1/1 2/1 3/1\nf 1/2 2/2 4/2\n")
    assert {part.color: box([part])[1].tolist() for part in parts} == {
        RED: [1, 2, 0],
        BLUE: [1, 0, 3],
    }


@pytest.mark.parametrize("up", ["X_UP", "Y_UP", "Z_UP"])
def test_dae_nodes_move_in_the_files_unit_and_the_up_axis_is_ignored(tmp_path, up):
    inner = '<node id="inner"><rotate>0 0 1 90</rotate><scale>2 1 1</scale>'
    text = DAE.replace('"part">', f'"part"><translate>1000 0 0</translate>{inner}')
    text = text.replace("</node>", "</node></node>").replace("Z_UP", up)
    close(box(load(tmp_path / "a.DAE", text)), [[0.96, 0, 0], [1, 0.24, 0.25]], 1e-6)


def painted(effect):
    libraries = (
        '<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert><diffuse>'
        "<color>1 0 0 1</color></diffuse></lambert></technique></profile_COMMON></effect>"
        f'</library_effects><library_materials><material id="m"><instance_effect url="#{effect}"/>'
        "</material></library_materials><library_geometries>"
    )
    bound = (
        '"#corner"><bind_material><technique_common><instance_material symbol="s" target="#m"/>'
        "</technique_common></bind_material></instance_geometry>"
    )
    text = DAE.replace("<library_geometries>", libraries).replace('"#corner"/>', bound)
    return text.replace("<triangles", '<triangles material="s"')


@pytest.mark.parametrize(("effect", "color"), [("e", RED), ("missing", BLUE)])
def test_dae_colours_and_a_broken_one_loses_no_triangles(tmp_path, effect, color):
    (part,) = load(tmp_path / "a.dae", painted(effect), BLUE)
    assert (part.color, len(part.faces)) == (color, 4)


def test_dae_polygons(tmp_path):
    text = re.sub("<p>.*</p>", "<vcount>4</vcount><p>0 1 2 3</p>", DAE)
    text = text.replace('triangles count="4"', 'polylist count="1"').replace(
        "/triangles", "/polylist"
    )
    assert len(load(tmp_path / "a.dae", text)[0].faces) == 2


def nested(levels):
    """Each node holds the one before it twice."""
    nodes = "".join(
        f'<node id="n{i + 1}"><instance_node url="#n{i}"/><instance_node url="#n{i}"/></node>'
        for i in range(levels)
    )
    text = DAE.replace('<instance_geometry url="#corner"/>', f'<instance_node url="#n{levels}"/>')
    library = f'<library_nodes><node id="n0"/>{nodes}</library_nodes>'
    return text.replace("<library_visual_scenes>", library + "<library_visual_scenes>")


UNREADABLE = {
    "lfs.stl": "version 1\noid sha256:0\nsize 12\n",
    "empty.obj": "",
    "cut.dae": DAE[:600],
    "dangling.dae": DAE.replace('source="#points"', 'source="#none"'),
    "nested.dae": nested(40),
    "ogre.mesh": "x",
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_mesh_warns(tmp_path, name):
    with pytest.warns(rb.ModelWarning, match=f"{name} is not drawn"):
        assert load(tmp_path / name, UNREADABLE[name]) == []


def test_a_missing_mesh_warns(tmp_path):
    with pytest.warns(rb.ModelWarning, match="gone.stl is not drawn"):
        assert meshes.load(shapes.mesh(tmp_path / "gone.stl")) == []


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_TRIANGLES"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(meshes, limit, 3)
    with pytest.warns(rb.ModelWarning, match="the limit of"):
        assert load(tmp_path / "a.dae", DAE) == []


@pytest.mark.parametrize(
    "name", ["ur5_robot", "panda", "anymal_b_simple/anymal", "icub", "laikago"]
)
def test_real_meshes_fill_the_same_box_as_in_pinocchios_collision_library(name):
    coal = pytest.importorskip("coal", reason="needs Pinocchio, of the group `peers`")
    links = peers.quietly(peers.urdf(name)).links.values()
    found = {shape.file: shape for link in links for shape in link.shapes if shape.file}
    assert len(found) >= 5
    for file, shape in found.items():
        theirs = coal.MeshLoader().load(str(file), np.array(shape.size)).vertices()
        close(box(meshes.load(shape)), [theirs.min(axis=0), theirs.max(axis=0)], 1e-5)
