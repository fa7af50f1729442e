"""A recording reads the same however it was saved, or the error names the cause."""

import numpy as np
import pytest
from samples import close

import rbdlab as rb
from rbdlab.files import recordings

JOINTS = ["shoulder", "elbow"]
HEADER = "time,q_shoulder,q_elbow,tau_shoulder,tau_elbow"
ROWS = "0,0.1,-0.2,1.5,2\n0.5,0.25,-0.4,1250.5,-3e-2\n1,0.3,-0.6,1.125,4\n"
CLEAN = f"{HEADER}\n{ROWS}"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
Q, TAU = [[0.1, -0.2], [0.25, -0.4], [0.3, -0.6]], [[1.5, 2], [1250.5, -0.03], [1.125, 4]]


@pytest.fixture
def load(tmp_path):
    def load(text, joints=JOINTS, encoding="utf-8", **more):
        (tmp_path / "run.csv").write_bytes(text.encode(encoding))
        return rb.load_recording(tmp_path / "run.csv", joints, **more)

    return load


SAME = {
    "clean": CLEAN,
    "decimal commas": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1250,5", "1.250,5"),
    "spaced thousands": SEMICOLONS.replace("1250,5", "1\u202f250,5"),
    "byte order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "capitals": CLEAN.upper(),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "padding": CLEAN.replace(",", " , "),
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "title": 'Run 7, time and torque,,,\n"Arm: left\n\n' + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "savetxt": "# " + CLEAN + "# stopped\n",
    "quoted": '"' + SEMICOLONS.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "more columns": "".join(f"note,{line},\n" for line in CLEAN.splitlines()),
    "words": "Time (s),Shoulder angle [rad],Elbow angle,Shoulder torque (N·m),elbow/effort\n"
    + ROWS,
    "from 1": "t,pos_meas1,pos_meas2,tau1,tau2\n" + ROWS,
    "from 0": "t,q[0],q[1],tau[0],tau[1]\n" + ROWS,
    "row of units": f"{HEADER}\ns,rad,rad,N m,N m\n{ROWS}",
    "minus signs": CLEAN.replace("-0", "−0"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_result(load, name):
    t, q, tau, qd = load(SAME[name])
    assert (t.tolist(), q.tolist(), tau.tolist(), qd) == ([0, 0.5, 1], Q, TAU, None)


def test_columns_follow_the_joints_and_not_the_file(load):
    close(load(CLEAN, ["elbow", "shoulder"]).q, np.fliplr(Q))
    close(load("t,q1,q2,tau1,tau2\n" + ROWS, ["axis_2", "axis_1"]).tau, np.fliplr(TAU))
    close(load("t,q1,q2,tau1,tau2\n" + ROWS, rb.models.double_pendulum()).q, Q)


@pytest.mark.parametrize(
    "header",
    [
        "time_ms,angle_deg,speed_rpm,torque_Nmm",
        "t [ms],q (°),qd (rpm),tau (N mm)",
        "t,q,qd,tau\n(ms),(deg),(rpm),(Nmm)",
    ],
)
def test_units(load, header):
    recording = load(header + "\n500,90,60,250\n", ["wheel"])
    close([x.item() for x in recording], [0.5, np.pi / 2, 0.25, 2 * np.pi])


def test_a_mapping(load):
    text = "clock_ms,enc1,enc2,Motor A,Motor B\n" + ROWS
    for q in "enc{n}", ["enc1", "ENC2"], {"elbow": "enc2", "shoulder": "enc1"}:
        found = load(text, columns={"t": "clock_ms", "q": q, "tau": ["motor a", "motor b"]})
        close(found.t, [0, 0.0005, 0.001])
        close(np.hstack(found[1:3]), np.hstack((Q, TAU)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("-0.4", ""), "run.csv: row 3, column 'q_elbow' is empty"),
        ("Title\n\n" + CLEAN.replace("-0.4", "n/a"), "row 5, column 'q_elbow': 'n/a' is not a"),
        (CLEAN.replace("-0.4", "NaN"), "row 3, column 'q_elbow': 'NaN'"),
        (CLEAN.replace("-0.4", "1_0"), "row 3, column 'q_elbow': '1_0'"),
        (CLEAN.replace("-0.4", "1;2"), "row 3, column 'q_elbow': '1;2'"),
        (CLEAN.replace("0.5,0.25", "#REF!,0.25"), "row 3, column 'time': '#REF!'"),
        (CLEAN[:-3], "row 4, column 'tau_elbow' is empty"),
        (CLEAN.replace("\n1,", "\n0.2,"), "row 4, column 'time': the time goes back"),
        (CLEAN.replace(".", ","), "row 2 has 8 cells"),
        (SEMICOLONS.replace("1250,5", "1.250"), "row 3, column 'tau_shoulder'.* decimal mark"),
        (CLEAN.replace("tau_elbow", "current"), "no column holds tau of 'elbow'.*'current'"),
        (CLEAN.replace("time", "clock"), "no column holds the time"),
        (CLEAN.replace("elbow\n", "elbow,qd_elbow\n"), "no column holds qd of 'shoulder'"),
        (CLEAN.replace("elbow\n", "elbow,pos elbow\n"), "both .* could hold q of 'elbow'"),
        (CLEAN.replace("q_elbow", "q_elbow (ticks)"), "'ticks', which is no unit"),
        (HEADER, "no rows"),
        (ROWS, "no header"),
        ("", "no header"),
        ("x" * 200_000, "row 1 is longer than the limit"),
    ],
    ids=range(19),
)
def test_the_cause_is_named(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


def test_other_encodings(load):
    close(load("Prüfstand\n" + CLEAN, encoding="cp1252").q, Q)
    with pytest.raises(ValueError, match="CSV UTF-8"):
        load(CLEAN, encoding="utf-16")


def test_a_long_file_names_the_right_row_and_has_a_limit(load, monkeypatch):
    rows = [f"{k},1,2,3,4.5" for k in range(10_000)]
    assert load("\n".join([HEADER, *rows])).t.tolist() == list(range(10_000))
    with pytest.raises(ValueError, match="row 10002, column 'q_shoulder'"):
        load("\n".join([HEADER, *rows, "1e5,x,2,3,4"]))
    monkeypatch.setattr(recordings, "MAX_BYTES", 50)
    with pytest.raises(ValueError, match="the limit is 50"):
        load(CLEAN)
