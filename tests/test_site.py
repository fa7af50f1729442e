"""The static site, built from the real lectures and served under a prefix, in Chromium."""

import functools
import http.server
import importlib
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import browser
import lecture_run
import nbformat
import pytest

import rbdlab as rb

ROOT = Path(__file__).parents[1]
LECTURES = [path.stem for path in lecture_run.LECTURES]
REPOSITORY = "https://example.org/mechanics/course.git"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    browser.require_browser("sphinx", "myst_nb")
    site, trees = tmp_path_factory.mktemp("served") / "book", tmp_path_factory.mktemp("trees")
    options = ["-q", "-W", "-d", trees, "-D", f"repository={REPOSITORY}"]
    command = [sys.executable, "-m", "sphinx", *options, ROOT / "docs", site]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return site


@pytest.fixture(scope="module")
def served(site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with browser.chromium() as first:
            yield first.context.browser, f"http://127.0.0.1:{server.server_port}/book/"
        server.shutdown()


@pytest.fixture
def visit(served):
    """Opens a page, which must get all that it asks for, from the site's own host."""
    chromium, url = served
    page, answers = browser.new_page(chromium), []
    page.on("response", lambda answer: answers.append((answer.status, answer.url)))

    def visit(path):
        page.goto(path if ":" in path else url + path)
        page.wait_for_function("!document.querySelector('.rbd-place > .rbd-absent')")
        page.evaluate("async () => { await window.MathJax?.startup.promise }")
        return page

    yield visit
    page.close()
    assert browser.hosts(page) <= {urlsplit(url).netloc, ""}
    assert [url for status, url in answers if status >= 400] == []
    assert page.errors == []


@pytest.fixture
def extension(monkeypatch):
    pytest.importorskip("myst_nb")
    monkeypatch.syspath_prepend(ROOT / "docs/_ext")
    return importlib.import_module


def scenes(page):
    return (browser.Scene(page, root) for root in page.query_selector_all(".rbd-scene"))


def assert_typeset(page):
    assert page.locator("mjx-merror, mjx-mtext[style*='red']").all_text_contents() == []
    assert page.locator(".math:not(:has(mjx-container))").all_text_contents() == []
    prose = page.evaluate(
        """() => {
            const article = document.querySelector("article").cloneNode(true);
            article.querySelectorAll("pre, code, style, .math").forEach(node => node.remove());
            return article.textContent;
        }"""
    )
    assert re.findall(r".{0,30}(?:\$|\\[a-z]{3}|```|\*\*).{0,30}", prose) == []


@pytest.mark.parametrize("name", LECTURES)
def test_a_lecture_is_whole(site, visit, name):
    page = visit(f"lectures/{name}.html")
    cells = nbformat.read(ROOT / f"lectures/{name}.ipynb", 4).cells
    assert_typeset(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator(".cell_output .stderr").all_text_contents() == []
    solutions = page.locator("details:not([open]):has(> summary:text-is('Solution')):has(pre)")
    assert solutions.count() == len(lecture_run.exercises(cells))

    declared = sum(c.source.count("@view.interact(") for c in cells if c.cell_type == "code")
    assert page.locator(".rbd-scene").count() >= max(declared, 1)
    for scene in scenes(page):
        assert scene.text(".rbd-error") == ""
        if scene.root.query_selector("canvas"):
            assert scene.painted(alpha=180) > 20, scene.text("figcaption")
        if control := scene.root.query_selector(".rbd-controls input"):
            assert control.is_disabled() and "need Python" in scene.text(".rbd-notice")
            binder = scene.root.query_selector(".rbd-notice a").get_attribute("href")
            assert binder.startswith("https://mybinder.org/") and binder.endswith(f"{name}.ipynb")
    loaded = "performance.getEntries().reduce((sum, e) => sum + (e.decodedBodySize ?? 0), 0)"
    assert 1e6 < page.evaluate(loaded) < 8e6


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("docs/*.md")))
def test_a_guide_is_typeset(visit, name):
    assert_typeset(visit(f"{name}.html"))


@pytest.mark.parametrize("with_server", [True, False])
def test_a_scene_turns_and_plays(site, visit, with_server):
    path = "lectures/03_point_mass.html"
    page = visit(path if with_server else (site / path).as_uri())
    scene = next(s for s in scenes(page) if s.root.query_selector(".rbd-stage ~ :not([hidden])"))
    start = scene.picture()
    scene.drag("canvas", 0.2, 0.4)
    turned = scene.picture()
    assert turned != start
    scene.root.query_selector(".rbd-player button").click()
    page.wait_for_function(
        "([root, still]) => root.querySelector('canvas').toDataURL() !== still",
        arg=[scene.root, turned],
    )


def test_a_solution_unfolds_with_its_formulas(visit):
    solution = visit(f"lectures/{LECTURES[0]}.html").locator("details:has(pre):has(.math)").first
    formula = solution.locator("mjx-container").first
    assert not formula.is_visible()
    solution.locator("summary").click()
    assert formula.is_visible() and 8 < formula.bounding_box()["height"] < 60


def test_scenes_follow_the_theme(visit):
    page = visit(f"lectures/{LECTURES[0]}.html")
    scene = next(scenes(page))

    def picture_with_text_in(color):
        scene.settle()
        page.wait_for_function(
            "([e, c]) => getComputedStyle(e).color === c", arg=[scene.root, color]
        )
        return scene.picture()

    light = picture_with_text_in("rgb(34, 34, 34)")
    page.emulate_media(color_scheme="dark")
    assert picture_with_text_in("rgb(238, 238, 238)") != light
    page.locator(".theme-toggle:visible").click()
    assert picture_with_text_in("rgb(34, 34, 34)") == light


def test_search_finds_lectures_and_functions(visit):
    visit("search.html?q=ferry").wait_for_selector(f".search a[href*='{LECTURES[0]}']")
    visit("search.html?q=coAd").wait_for_selector(".search a[href$='#rbdlab.se3.coAd']")


def test_the_reference_has_every_public_name(site):
    text = "".join(page.read_text("utf-8") for page in site.glob("reference/*.html"))
    things = {name: getattr(rb, name) for name in dir(rb) if name[0] != "_"}
    names = [n for n, x in things.items() if callable(x) and x.__module__.startswith("rbdlab")]
    names += ["so3.exp", "view.interact", "view.Scene.arrow", "Twist.to", "Model"]
    names += [f"{name}." for name in rb._LAZY_MODULES]
    assert [name for name in names if f'id="rbdlab.{name}' not in text] == []


def test_every_link_leads_somewhere(site):
    from bs4 import BeautifulSoup

    pages = {p: BeautifulSoup(p.read_bytes(), "html.parser") for p in site.rglob("*.html")}
    anchors = {p: {"", *(tag["id"] for tag in soup(id=True))} for p, soup in pages.items()}
    broken = set()
    for path, soup in pages.items():
        for link in (urlsplit(a["href"]) for a in soup("a", href=True)):
            target = (path.parent / unquote(link.path or path.name)).resolve()
            found = target.is_file() and unquote(link.fragment) in anchors.get(target, {""})
            if not (link.scheme or found or "_modules" in path.parts):
                broken.add((path.name, link.geturl()))
    assert broken == set()


def test_no_file_names_a_path_of_this_machine(site):
    places = [f"{place}/".encode() for place in (ROOT, sys.prefix, site, Path.home())]
    places += [f"{tempfile.gettempdir()}/{start}".encode() for start in ("tmp", "ipykernel")]
    files = (file for file in site.rglob("*") if file.is_file() and "mathjax" not in file.parts)
    assert [(f, p) for f in files for p in places if p in f.read_bytes()] == []


def test_binder_links(extension):
    lectures = extension("book_lectures")
    assert "binder" not in lectures.launch_note("").lower()
    for address in "https://github.com/OWNER/NAME", "https://github.com/OWNER/NAME.git/":
        assert lectures.binder_link(address, "a.ipynb") == (
            "https://mybinder.org/v2/gh/OWNER/NAME/HEAD?urlpath=lab/tree/lectures/a.ipynb"
        )
    spec = "/v2/git/https%3A%2F%2Fexample.org%2Fmechanics%2Fcourse.git/HEAD?"
    assert spec in lectures.binder_link(REPOSITORY, "a.ipynb")
    for address in "OWNER/NAME", "git@example.org:a/b", "https://name:secret@example.org/a":
        with pytest.raises(lectures.ConfigError, match="public address"):
            lectures.binder_link(address, "a.ipynb")


def test_a_lecture_runs_again_only_when_it_has_changed(extension, tmp_path):
    executed, path = extension("book_execution").executed, tmp_path / "lectures/00_a.ipynb"
    path.parent.mkdir()

    def printed():
        return executed(path, tmp_path / "store").cells[0].outputs[0].text

    browser.write_notebook(path, "import uuid; print(uuid.uuid4())")
    assert printed() == printed()
    browser.write_notebook(path, "import os; print(os.getcwd())")
    assert printed() == "lectures\n"
