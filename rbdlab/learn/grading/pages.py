"""The pages that come with the grades: feedback, derivations to mark, and the class report."""

import hashlib
import re
import shutil
import statistics
from collections import Counter
from collections.abc import Sequence
from inspect import cleandoc
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from rbdlab.learn.feedback import STYLES, markup, place
from rbdlab.learn.grading.grades import GRADED, Grade
from rbdlab.learn.grading.submissions import text_of
from rbdlab.learn.grading.typeset import typeset
from rbdlab.learn.problem_set import ProblemSet

SIGNATURE = '<meta name="generator" content="rbdlab">'


def file_stem(text: str) -> str:
    """A name that is safe on every file system, and differs where the texts do."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_@.-]{0,60}(?<!\.)", text) and not re.match(
        r"(con|prn|aux|nul|com\d|lpt\d)\b", text
    ):
        return text
    slug = re.sub(r"[^a-z0-9]+", "-", text).strip("-")[:40]
    return f"{slug or 'id'}_{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def stems(grades: Sequence[Grade]) -> list[str | None]:
    """A file name for each row that has a student and a file."""
    seen: Counter[str] = Counter()
    names: list[str | None] = []
    for row in grades:
        stem = file_stem(row.student.casefold())
        seen[stem] += 1
        name = stem if seen[stem] == 1 else f"{stem}~{seen[stem]}"
        names.append(name if row.student and row.file else None)
    return names


def write_pages(folder: Path, grades: Sequence[Grade], problems: ProblemSet, marks: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )

    def published(photo: Path) -> str:
        (folder / "photos").mkdir(exist_ok=True)
        shutil.copyfile(photo, folder / "photos" / photo.name)
        return f"photos/{photo.name}"

    filters: dict[str, Any] = {
        "published": lambda images: {name: published(path) for name, path in images.items()},
        "markup": lambda text: Markup(markup(text)),
        "typeset": lambda text, images=None: Markup(typeset(text, images)),
        "reflow": lambda text: re.sub(r"(?<!\n)\n(?!\n|\d+\. |- ) *", " ", cleandoc(text)),
        "place": place,
        "g": lambda number: f"{round(number, 2):g}",
        "answer": lambda data: text_of(_answer(data))[:1500],
    }
    environment.filters |= filters
    environment.globals |= {"problems": problems, "out_of": problems.out_of, "styles": STYLES}

    def write(template: str, path: Path, **values: Any) -> None:
        path.write_text(environment.get_template(template).render(values), encoding="utf-8")

    (folder / "feedback").mkdir(parents=True, exist_ok=True)
    names = stems(grades)
    current = set(names)
    for old in (folder / "feedback").glob("*.html"):  # of files that are no longer handed in
        if old.stem not in current and SIGNATURE.encode() in old.read_bytes():
            old.unlink()
    for row, name in zip(grades, names, strict=True):
        if name:
            write("feedback.html", folder / "feedback" / f"{name}.html", row=row)
    write("derivations.html", folder / "derivations.html", grades=grades, marks=marks)
    rows = list(zip(grades, names, strict=True))
    write("class.html", folder / "class.html", rows=rows, **_summary(grades, problems))


def _answer(data: Any, depth: int = 0) -> str:
    if isinstance(data, float):
        return f"{data:.4g}"
    if depth < 4 and isinstance(data, dict):
        items = data.get("items")
        if not isinstance(items, dict):
            return _answer(data.get("values"), depth + 1)
        return ", ".join(f"{key}: {_answer(item, depth + 1)}" for key, item in items.items())
    if depth < 4 and isinstance(data, list):
        separator = ",\n " if data and isinstance(data[0], list) else ", "
        return f"[{separator.join(_answer(item, depth + 1) for item in data[:100])}]"
    return str(data) if isinstance(data, str | int) else "…"


def _summary(grades: Sequence[Grade], problems: ProblemSet) -> dict[str, Any]:
    graded = [row for row in grades if row.status == GRADED]
    mistakes: Counter[tuple[str, str, str]] = Counter()
    diagnoses, outcomes = {}, {name: Counter[str]() for name in problems.current}
    for row in graded:
        for name, item in row.items.items():
            result = item.result
            outcome = "wrong" if result.status in ("unreadable", "error") else result.status
            outcomes[name]["named" if result.mistake else outcome] += 1
            if result.mistake:
                section = place(result.reread) if result.reread else ""
                key = item.problem.heading, result.mistake.name, section
                mistakes[key] += 1
                diagnoses[key] = result.mistake.diagnosis
    totals = [row.total for row in graded]
    tenths = Counter(min(max(int(10 * total / (problems.out_of or 1)), 0), 9) for total in totals)
    return {
        "graded": len(graded),
        "median": statistics.median(totals or [0]),
        "histogram": [tenths[n] for n in range(10)],
        "outcomes": outcomes,
        "mistakes": [(*key, diagnoses[key], count) for key, count in mistakes.most_common()],
    }
