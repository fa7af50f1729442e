"""The five sets: their answers, their mistakes, their numbers and their notebooks."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

import nbformat
import numpy as np
import pytest
import sympy as sp
from homework import students

import rbdlab as rb
from rbdlab.learn import Homework, exercises, handout
from rbdlab.learn.attempt import attempt
from rbdlab.learn.judge import judge
from rbdlab.learn.problem_set import SHIPPED, load
from rbdlab.learn.sets import sections
from rbdlab.learn.verify import faults

LECTURES = Path(__file__).parents[2] / "lectures"
CHECKED = [(s, p.name) for s in SHIPPED for p in load(s).problems if p.kind != "written"]
each_problem = pytest.mark.parametrize("name, problem", CHECKED)
each_set = pytest.mark.parametrize("name", SHIPPED)


def of_kind(*kinds):
    chosen = [(s, p) for s, p in CHECKED if load(s).current[p].kind in kinds]
    return pytest.mark.parametrize("name, problem", chosen)


def verdict(name, problem, student, answer, **changes):
    problem, question = students.asked(name, problem, student)
    return judge(replace(problem, **changes), question, attempt(question, answer))


def rounded(answer):
    """To three significant figures, as the notebook allows."""
    if isinstance(answer, rb.Twist):
        return replace(answer, values=rounded(answer.values))
    if isinstance(answer, sp.Basic):
        return answer.xreplace({x: rounded(float(x)) for x in answer.atoms(sp.Float)})
    if isinstance(answer, dict):
        return {key: rounded(item) for key, item in answer.items()}
    return [rounded(x) for x in answer] if np.iterable(answer) else float(f"{answer:.3g}")


@each_problem
def test_reference_agrees_with_another_method(name, problem):
    for student in ("s001", "s002", "s003"):
        answer = students.right(name, problem, student)
        verdict(name, problem, student, answer, tolerance=2e-5).require()


@each_problem
def test_each_mistake_gets_its_own_diagnosis(name, problem):
    problems = load(name)
    for n in range(8):
        assert list(faults(problems.current[problem], *problems.key(f"s{n:03}", ""))) == []


@of_kind("value", "expression")
def test_rounding_passes_and_copying_does_not(name, problem):
    answer = students.right(name, problem, "s001")
    verdict(name, problem, "s001", rounded(answer)).require()
    assert not any(verdict(name, problem, other, answer) for other in ("s002", "s003", "s004"))


def test_a_rounded_expression_passes_where_its_terms_cancel():
    theta, Omega = sp.symbols("theta Omega")
    for student in (f"s{n:03}" for n in range(100)):
        given = students.asked("dynamics", "governor", student)[1].given
        arm, weight = rounded([1.5 * x / given["length"] for x in (given["a"], 9.81)])
        answer = Omega**2 * sp.cos(theta) * (sp.sin(theta) + arm) - weight * sp.sin(theta)
        verdict("dynamics", "governor", student, answer).require()


@pytest.mark.parametrize("name, problem", [("covectors", "assembly"), ("trees", "world_rnea")])
def test_a_listing_runs_as_shown_and_has_both_faults(name, problem):
    statement = students.asked(name, problem, "s001")[1].statement
    names = {"np": np, "se3": rb.se3, "inertia": rb.inertia}
    exec(re.search(r"```python\n(.*)```", statement, re.DOTALL)[1], names)
    assert verdict(name, problem, "s001", names[problem]).mistake.name == "both faults left"


@each_set
def test_set_has_every_kind_of_problem(name):
    problems = load(name).problems
    assert {p.kind for p in problems} == {"value", "expression", "function", "written"}
    assert len(problems) >= 6 and any(p.picture for p in problems)
    assert {p.name for p in problems}.isdisjoint(e.name for e in exercises.everything())


@each_set
def test_notebook_is_what_the_handout_command_writes(name):
    path = LECTURES / "homework" / f"{SHIPPED.index(name) + 1}_{name}.ipynb"
    book = json.loads(path.read_text(encoding="utf-8"))
    assert book == handout.notebook(load(name)), f"rbdlab handout {name} --force --out {path}"
    nbformat.validate(book)
    assert next(c for c in book["cells"] if c["cell_type"] == "code")["source"] == ['student = ""']
    for link in re.findall(r"\]\((.*?)\)", load(name).introduction):
        assert (path.parent / link).exists()


@pytest.mark.parametrize("place", [v for k, v in vars(sections).items() if k.isupper()], ids=str)
def test_section_to_reread_exists(place):
    (path,) = LECTURES.glob(f"{place[0]:02}_*.ipynb")
    text = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "markdown")
    assert place[1] in re.findall(r"^#+ (.*?)\s*$", text, re.MULTILINE)


def test_case_and_spaces_do_not_matter_but_the_term_does():
    def numbers(student, term):
        return vars(Homework("dynamics", student, term).given("millstone"))

    assert numbers("s001", "Spring 27") == numbers(" S 001\t", "spring27")
    assert numbers("s002", "Spring 27") != numbers("s001", "Spring 27") != numbers("s001", "")


def digest(value):
    def data(x):
        if isinstance(x, rb.Model):
            return [x.gravity, *([b.parent, b.joint.S, b.origin, b.I] for b in x.bodies)]
        return (np.round(x, 7) + 0.0).tolist()

    text = json.dumps(
        json.loads(json.dumps(value, default=data), parse_float=lambda x: f"{float(x):z.7f}")
    )
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def drawn(name, problem, version):
    problem = load(name).problem(problem, version)
    keys = ("s001", ""), ("20270042", "2027 spring"), ("Ünï@example.org", "")
    questions = [load(name).ask(problem, *key) for key in keys]
    return digest([[q.given, q.trials] for q in questions])


def test_drawn_numbers_never_change():
    """Handed-in work is graded against these. To change a problem, add a version of it."""
    peg = vars(Homework("dynamics", "s001").given("peg"))
    assert peg == {"m": 1.89, "length": 1.31, "peg": 0.99, "theta": 50}
    peg = vars(Homework("dynamics", "20270042", "2027 spring").given("peg"))
    assert peg == {"m": 0.76, "length": 1.5, "peg": 0.85, "theta": 41}
    pinned = json.loads(Path(__file__).with_name("drawn.json").read_text(encoding="utf-8"))
    assert {key: drawn(*key.split()[:2], int(key.split()[2])) for key in pinned} == pinned
    assert len(pinned) == len(CHECKED)
