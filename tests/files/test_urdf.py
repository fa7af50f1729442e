"""What a URDF means, and what is said about one that is wrong."""

import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from samples import close
from scipy.spatial.transform import Rotation

import rbdlab as rb
from rbdlab.files import elements

PATH = Path(__file__).parents[1] / "cases" / "rotated_inertial.urdf"
TEXT = PATH.read_text()
STATE = [0.6, -0.9], [1.3, -0.7], [-0.8, 2.4]
TAU = [-9.860734888342208, -0.8228290473863883]  # of cases.json
TENSOR = '<inertia ixx="2" ixy="0.1" ixz="0.2" iyy="3" iyz="0.3" izz="4"/>'
INERTIAL = f'<inertial><mass value="2"/>{TENSOR}</inertial>'

pytestmark = pytest.mark.filterwarnings("error::rbdlab.ModelWarning")


def link(name, inside=INERTIAL):
    return f'<link name="{name}">{inside}</link>\n'


def joint(name, parent, child, kind="revolute", inside=""):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}{inside}</joint>\n'


def robot(*parts):
    return f'<robot name="r">\n{"".join(parts)}</robot>'


def pair(in_joint="", in_link=INERTIAL, kind="revolute"):
    return robot(link("a", ""), link("b", in_link), joint("j", "a", "b", kind, in_joint))


def chain(n, inside=lambda i: "", in_link=INERTIAL):
    joints = (joint(f"j{i}", f"l{i - 1}", f"l{i}", inside=inside(i)) for i in range(1, n))
    return robot(*(link(f"l{i}", in_link) for i in range(n)), *joints)


def visual(geometry, rest=""):
    return f"<visual><geometry>{geometry}</geometry>{rest}</visual>"


SAVED = {
    "windows": lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda t: t.encode("utf-16"),
    "latin-1": lambda t: t.replace("?>", ' encoding="ISO-8859-1"?><!-- é -->').encode("latin-1"),
    "empty lines above": lambda t: f"\n  \n{t}".encode(),
    "letter case": lambda t: t.replace("inertial", "Inertial").replace("xyz", "XYZ").encode(),
    "type in capitals": lambda t: t.replace("revolute", "REVOLUTE").encode(),
    "spaces": lambda t: t.replace('xyz="', 'xyz="\n\t ').replace(" 0 ", "\xa0 +0.e0  ").encode(),
    "typeset minus": lambda t: t.replace("-0", "\N{MINUS SIGN}0").encode(),
    "namespace": lambda t: t.replace("<robot", '<!DOCTYPE robot><robot xmlns="urn:a"').encode(),
    "other programs": lambda t: t.replace(
        "</robot>",
        '<gazebo><sensor:camera x="$(find a)"/></gazebo>'
        '<transmission name="t"><joint name="elbow"/></transmission></robot>',
    ).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_as_people_save_it(tmp_path, how):
    (tmp_path / "my arm.URDF").write_bytes(SAVED[how](TEXT))
    close(rb.inverse_dynamics(rb.load_urdf(tmp_path / "my arm.URDF"), *STATE), TAU)


def test_text_loads_like_a_file_whatever_encoding_it_declares():
    text = TEXT.replace("?>", ' encoding="UTF-16"?>').replace("elbow", "coudé")
    model = rb.load_urdf(text)
    assert model.joint_names == ["shoulder", "coudé"]
    close(rb.inverse_dynamics(model, *STATE), TAU)


def test_rpy_turns_about_fixed_axes_and_a_quaternion_does_the_same():
    R = Rotation.from_euler("xyz", [0.3, -0.8, 1.9])
    for turn in ('rpy="0.3 -0.8 1.9"', f'quat_xyzw="{" ".join(map(str, 3 * R.as_quat()))}"'):
        H = rb.forward_kinematics(rb.load_urdf(pair(f'<origin xyz="1 2 3" {turn}/>')), [0])["b"]
        close(H[:3], np.column_stack((R.as_matrix(), [1, 2, 3])))


def test_a_planar_joint_moves_at_right_angles_to_its_axis():
    model, n = rb.load_urdf(pair('<axis xyz="1 2 2"/>', kind="planar")), np.array([1, 2, 2]) / 3
    H = rb.forward_kinematics(model, [0.3, -0.4, 0.7])["b"]
    close([H[:3, 3] @ n, np.linalg.norm(H[:3, 3])], [0, 0.5])
    close(H[:3, :3], Rotation.from_rotvec(0.7 * n).as_matrix())


@pytest.mark.parametrize("floating", [False, True])
def test_a_floating_joint_from_the_world_is_the_one_free_root(floating):
    model = rb.load_urdf(pair(kind="floating"), floating)
    assert (model.floating, model.nq, model.joint_names) == (True, 7, [])
    close(rb.forward_dynamics(model, model.neutral(), [0] * 6, [0] * 6), [0, 0, 0, 0, 0, -9.81])


def test_a_free_root_takes_no_name_from_the_file():
    model = rb.load_urdf(robot(link("a"), link("b"), joint("root_joint", "a", "b")), floating=True)
    assert (model.joint_names, model.nv, rb.total_mass(model)) == (["root_joint"], 7, 4)


def test_joints_are_numbered_depth_first_in_the_order_of_the_file():
    joints = joint("z", "a", "b"), joint("y", "a", "c"), joint("x", "b", "d")
    assert rb.load_urdf(robot(*joints, *map(link, "dcba"))).joint_names == ["z", "x", "y"]


@pytest.mark.parametrize(
    ("kind", "limit", "limits"),
    [
        ("revolute", 'lower="-1" upper="2" effort="inf"', (-1, 2)),
        ("prismatic", 'upper="0.2"', (0, 0.2)),
        ("continuous", 'lower="-1" upper="2"', None),
        ("revolute", 'effort="1" velocity="1"', None),
        ("revolute", 'lower="-1e16" upper="1e16"', None),
        ("revolute", 'lower="-inf" upper="inf"', None),
    ],
)
def test_limits(kind, limit, limits):
    assert rb.load_urdf(pair(f"<limit {limit}/>", kind=kind)).links["b"].limits == limits


def test_damping_acts_in_simulation_only():
    model = rb.load_urdf(pair('<axis xyz="0 0 1"/><dynamics damping="3" friction="1"/>'))
    close(rb.inverse_dynamics(model, [0], [5], [0]), [0])
    close(rb.simulate(model, [0], [5], [0, 1]).qd[-1], [5 * np.exp(-3 / 4)], 1e-8)


def test_a_mimic_of_a_mimic_that_comes_before_its_leader():
    mimics = {1: 'joint="j2" multiplier="-2" offset="0.1"', 2: 'joint="j3" offset="0.3"'}
    text = chain(4, lambda i: f"<mimic {mimics[i]}/>" if i in mimics else "")
    tied, free = rb.load_urdf(text), rb.load_urdf(text, mimic=False)
    assert (tied.joint_names, free.nq) == (["j3"], 3)
    close(rb.forward_kinematics(tied, [1])["l3"], rb.forward_kinematics(free, [-2.5, 1.3, 1])["l3"])


def test_a_mimic_without_a_leader_warns_and_is_free():
    with pytest.warns(rb.ModelWarning, match="'j' mimics 'nobody'"):
        assert rb.load_urdf(pair('<mimic joint="nobody"/>')).joint_names == ["j"]


def test_many_flaws_of_one_kind_give_one_short_warning_at_the_callers_line():
    flawed = INERTIAL.replace('izz="4"', 'izz="9"') + visual('<mesh filename="gone.stl"/>')
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = rb.load_urdf(chain(200, in_link=flawed))
    inertias, meshes = (str(w.message) for w in caught if w.category is rb.ModelWarning)
    assert "'l0' is physically impossible" in inertias and "'l20' and 179 more" in inertias
    assert "gone.stl" in meshes and len(inertias) < 400
    assert caught[0].filename == __file__
    assert model.links["l7"].inertia[2, 2] == 9


def test_solids_and_materials():
    red, green = '<color rgba="1 0 0 0.5"/>', '<color rgba="0 255 0 255"/>'
    looks = [
        visual('<box size="1 2 3"/>', '<origin xyz="0 0 1"/><material name="red"/>'),
        visual('<sphere radius="2"/>', '<material name="later"/>'),
        visual('<cylinder radius="1" length="4"/>', f'<material name="later">{green}</material>'),
        visual('<capsule radius="1" length="4"/>', '<material name="undefined"/>'),
        visual('<mesh filename=""/>'),
        visual(""),
    ]
    text = robot(link("a", "".join(looks)), f'<material name="red">{red}</material>')
    assert [
        (s.kind, s.size, s.color, s.pose[2, 3]) for s in rb.load_urdf(text).links["a"].shapes
    ] == [
        ("box", (1, 2, 3), (1, 0, 0, 0.5), 1),
        ("sphere", (2,), (0, 1, 0, 1), 0),
        ("cylinder", (1, 4), (0, 1, 0, 1), 0),
        ("cylinder", (1, 4), None, 0),
        ("sphere", (1,), None, -2),
        ("sphere", (1,), None, 2),
    ]


def test_a_link_whose_mesh_is_missing_is_drawn_as_sticks_to_its_children():
    text = chain(2, lambda i: '<origin xyz="0 0 2"/>', visual('<mesh filename="gone.stl"/>'))
    with pytest.warns(rb.ModelWarning, match="gone.stl"):
        ball, stick = rb.load_urdf(text).links["l0"].shapes
    assert (ball.kind, stick.kind, stick.size[1], stick.pose[2, 3]) == ("sphere", "cylinder", 2, 1)


def test_collision_shapes_show_only_if_nothing_else_does():
    collision = '<collision><geometry><sphere radius="1"/></geometry></collision>'
    for inside, kind in ((collision, "sphere"), (collision + visual('<box size="1 1 1"/>'), "box")):
        assert [s.kind for s in rb.load_urdf(pair(in_link=inside)).links["b"].shapes] == [kind]


def inertial(old, new):
    return pair(in_link=INERTIAL.replace(old, new))


ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
REFUSED = [
    *((inertial('"2"/>', f'"{bad}"/>'), "line 3, link 'b': <mass>") for bad in ("", "nan", "inf")),
    *((inertial('"2"/>', f'"{bad}"/>'), "<mass> value") for bad in ("2 kg", "1_0", "1e999", "-1")),
    (inertial('ixy="0.1" ', ""), "<inertia> has no ixy"),
    (inertial(TENSOR, ""), "<inertial> has no <inertia>"),
    (inertial('<mass value="2"/>', "<mass>2</mass>"), "<mass> has no value"),
    (inertial("inertial", "intertial"), "Did you mean <inertial>"),
    (inertial("<mass", '<orgin xyz="1 0 0"/><mass'), "Did you mean <origin>"),
    (pair(in_link=f'<mass value="2"/>{TENSOR}'), "belongs inside <inertial>"),
    (pair(in_link=INERTIAL + INERTIAL.replace("4", "3")), "<inertial> contradicts"),
    (pair('<origin xyz="1 2"/>'), "joint 'j': <origin> xyz='1 2' must be 3 finite numbers"),
    (pair('<origin xyz="1, 2, 3"/>'), "no commas"),
    (pair('<origin rpy="0 pi/2 0"/>'), "rpy='0 pi/2 0'"),
    (pair('<origin xzy="1 2 3"/>'), "not xzy"),
    (pair("<origin>1 2 3</origin>"), "<origin> holds the text '1 2 3'"),
    (pair("<axis><xyz>0 0 1</xyz></axis>"), "not <xyz>"),
    (pair('<origin rpy="0 0 1" quat_xyzw="0 0 0 1"/>'), "both rpy and quat_xyzw"),
    (pair('<axis xyz="0 0 0"/>'), "<axis> is zero"),
    (pair('<dynamics dampng="1"/>'), "Did you mean 'damping'"),
    (pair('<dynamics damping="-1"/>'), "must not be negative"),
    (pair('<limit lower="-1" upper="1" effort="much"/>'), "effort='much'"),
    (pair('<mimic joint="j"/>'), "joint 'j' mimics 'j', in a cycle"),
    (pair(kind="hinge"), "has the type 'hinge'"),
    (pair(in_link=visual('<box size="1 1 x"/>')), "link 'b': <box>"),
    (pair('<origin xyz="$(arg x) 0 0"/>'), "xacro"),
    (robot(link("${side}_arm")), "xacro"),
    (robot('<xacro:include filename="arm.xacro"/>'), "<xacro:include> is xacro"),
    (robot(link("a"), link("a")), "line 3, link 'a': <link> has the same name"),
    (robot(link("a"), link("b"), joint("j", "A", "b")), "does not exist. Did you mean 'a'"),
    (robot(link("a"), joint("j", "a", "a")), "'a' form a cycle, through joint 'j'"),
    (robot(*map(link, "abc"), joint("j", "b", "c"), joint("k", "c", "b")), "'c' and 'b' form a"),
    (robot(*map(link, "ab"), joint("j", "a", "b"), joint("k", "a", "b")), "does joint 'j'.*cycle"),
    (robot(), "has no <link>"),
    ("<sdf><model/></sdf>", "SDFormat"),
    ("\n\n<robot>\n<link name='a'>\n</robot>", "line 5, .*<link> from line 4 is still open"),
    (f'<!DOCTYPE robot [<!ENTITY e0 "ha">{ENTITIES}]><robot name="&e10;"/>', "entities"),
    ('<!DOCTYPE robot SYSTEM "other.dtd"><robot name="&name;"/>', "entities"),
    (robot("<a>" * 200), "limit of 100 levels"),
    (robot('<link name="a"/>' * 20_001), "20,001 links, and the limit is 20,000"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refused(text, message):
    with pytest.raises(rb.ModelError, match=message):
        rb.load_urdf(text)


@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "MB"), ("MAX_ELEMENTS", "elements")])
def test_limits_of_size(monkeypatch, limit, message):
    monkeypatch.setattr(elements, limit, 10)
    with pytest.raises(rb.ModelError, match=f"limit of .* {message}"):
        rb.load_urdf(PATH)


def test_what_is_no_file_of_text(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "zip").write_bytes(b"PK\x03\x04\xff")
    (tmp_path / "odd").write_text('<?xml version="1.0" encoding="odd"?><robot/>')
    for name in ("empty", "zip", "odd", "missing", ""):
        with pytest.raises(rb.ModelError, match=name or "cannot read"):
            rb.load_urdf(tmp_path / name)


def test_a_long_chain_of_mimics_needs_no_recursion():
    model = rb.load_urdf(chain(1200, lambda i: f'<mimic joint="j{i + 1}"/>' * (i < 1199)))
    assert (model.nq, len(model.bodies)) == (1, 1199)


def test_loading_imports_no_mesh_library():
    code = "import sys, rbdlab; rbdlab.load_urdf(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, PATH.with_name("dae_millimetres.urdf")]
    modules = subprocess.check_output(command, text=True).split()
    assert "rbdlab.files.urdf" in modules
    assert not {"trimesh", "collada", "PIL", "scipy"} & set(modules)
