"""The steps of the articulated-body algorithm."""

from rbdlab.learn.steps.step import Arrow, Setting, Step, Term, named, up
from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.tree.aba import ABA, aba
from rbdlab.tree.inputs import state
from rbdlab.tree.model import GROUND

INWARD = "articulated inertias"


def aba_steps(at: Setting, tau: ArrayLike) -> list[Step]:
    """All results of `rb.aba`, in the order in which it finds them."""
    _, tau = state(at.model, at.q, tau=tau)
    result: ABA = at.run(aba, tau)
    bodies = range(len(at.model.bodies))
    steps = [at.opening(result.A[GROUND], r"\tau", tau)]
    for i in bodies:
        steps += [at.twist(i, result, "velocities"), _product(at, i, result)]
    for i in reversed(bodies):
        steps += [_inertia(at, i, result), _bias(at, i, result)]
    for i in bodies:
        steps += [_joint(at, i, result, tau), _acceleration(at, i, result)]
    text = "Every joint has its acceleration, and the mass matrix was never formed."
    joints = [
        Arrow("acceleration", body.joint.S @ result.qdd[body.v], at.H_s[i], rf"\ddot q_{{{i}}}")
        for i, body in enumerate(at.model.bodies)
    ]
    found = [(r"\ddot q", result.qdd)]
    return [*steps, Step("result", None, text, ("return",), arrows=joints, numbers=found)]


def _product(at: Setting, i: int, result: ABA) -> Step:
    symbol = f"c_{{{i}}}"
    return Step(
        "velocities",
        i,
        "The part of the acceleration that is known already, because the velocities cause it.",
        ("c[i] =",),
        quantity="c",
        symbol=symbol,
        kind="acceleration",
        value=result.c[i],
        terms=[at.joint_product(i, result.V[i])],
        arrows=[Arrow("acceleration", result.c[i], at.H_s[i], symbol)],
    )


def _inertia(at: Setting, i: int, result: ABA) -> Step:
    I, symbol = at.model.bodies[i].I, named("I", i, "A")
    terms = [Term(named("I", i), "the body's own inertia", I)]
    text, lines = "A leaf carries nothing, so its articulated inertia is its own.", "I_A[i], B[i] ="
    if children := at.children[i]:
        felt = "+".join(rf"{up(k, i)}^\top {named('I', k, 'a')} {up(k, i)}" for k in children)
        terms.append(Term(felt, "from the children", result.I_A[i] - I))
        text, lines = (
            "The children's joints give way, so only part of their inertia is felt.",
            "I_A[p] =",
        )
    return Step(
        INWARD,
        i,
        text,
        (lines, "D[i] ="),
        quantity="I_A",
        symbol=symbol,
        kind="inertia",
        value=result.I_A[i],
        terms=terms,
        others=at.subtree(i),
        numbers=[(rf"D_{{{i}}} = S_{{{i}}}^\top {symbol} S_{{{i}}}", result.D[i].squeeze())],
    )


def _bias(at: Setting, i: int, result: ABA) -> Step:
    terms, symbol = at.bias_terms(i, result.V[i]), named("B", i)
    if children := at.children[i]:
        felt = rf"\Sigma_k \mathrm{{Ad}}_{{H_{{{i}}}^k}}^\top \mathcal{{B}}_k^{{\mathrm{{a}}}}"
        terms.append(Term(felt, "from children k", result.B[i] - sum(t.value for t in terms)))
    return Step(
        INWARD,
        i,
        "The wrench through this joint that would keep the body's twist constant.",
        ("B[p] =",) if children else ("I_A[i], B[i] =",),
        quantity="B",
        symbol=symbol,
        kind="wrench",
        value=result.B[i],
        terms=terms,
        arrows=[Arrow("wrench", result.B[i], at.H_s[i], symbol), *at.loads(i)],
        others=at.subtree(i),
    )


def _joint(at: Setting, i: int, result: ABA, tau: Array) -> Step:
    body = at.model.bodies[i]
    S, qdd = body.joint.S, result.qdd[body.v]
    carried, symbol = result.A[i] - S @ qdd, rf"\ddot q_{{{i}}}"
    S_T, A_carried = rf"S_{{{i}}}^\top", rf"\mathcal{{A}}_{{{i}}}\text{{′}}"
    return Step(
        "accelerations",
        i,
        f"The parent's acceleration is known, and carries the body along at ${A_carried}$."
        " The torque that is left over accelerates the joint.",
        ("A_carried =", "qdd[i] ="),
        quantity="qdd",
        symbol=rf"D_{{{i}}} {symbol}",
        kind="joint",
        value=result.D[i] @ qdd,
        terms=[
            Term(rf"\tau_{{{i}}}", "the motor", tau[body.v]),
            Term(f"-{S_T} {named('B', i)}", "the bias", -S.T @ result.B[i]),
            Term(
                f"-{S_T} {named('I', i, 'A')} {A_carried}",
                "being carried",
                -S.T @ result.I_A[i] @ carried,
            ),
        ],
        arrows=[
            Arrow("acceleration", S @ qdd, at.H_s[i], f"S_{{{i}}} {symbol}"),
            Arrow("acceleration", carried, at.H_s[i], A_carried),
        ],
        numbers=[(f"D_{{{i}}}", result.D[i].squeeze()), (symbol, qdd.squeeze())],
    )


def _acceleration(at: Setting, i: int, result: ABA) -> Step:
    text = "With the joint's acceleration known, the body's follows as in RNEA's forward pass."
    terms = at.acceleration_terms(i, result, result.qdd)
    fields = at.motion(i, "acceleration", "A", result.A)
    return Step("accelerations", i, text, ("A[i] =",), terms=terms, **fields)
