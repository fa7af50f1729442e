"""The course where `rbdlab lab` does not start the server: on JupyterHub, and in Notebook 7."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

import browser
import hub_server
import lab_server
import lecture_run
import nbformat

FIRST = lecture_run.LECTURES[0]
AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "test"), ("EMAIL", "test@example.com"))
}


def shell(script, cwd):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", script], cwd=cwd, env=os.environ | AUTHOR | {"PATH": path}, check=True
    )


def test_two_students_follow_the_guides_link_to_scenes_of_their_own(tmp_path):
    browser.require_browser("jupyterhub", "nbgitpuller", programs=[hub_server.PROXY, "git"])
    shell(hub_server.recipe("bash"), tmp_path)
    course, notebook = tmp_path / "course", f"course/{FIRST.name}"

    with hub_server.running(tmp_path) as hub, browser.chromium() as first_page:
        link = hub_server.recipe("text").strip().replace("https://HUB/", hub.url)
        link = link.replace("REPOSITORY", quote(course.as_uri(), safe=""))
        pages = {"s001": first_page, "s002": browser.new_page(first_page.context.browser)}
        books = {}
        for user, page in pages.items():
            page.goto(link)
            page.fill("[name=username]", user)
            page.fill("[name=password]", hub.secret)
            page.click("[type=submit]")
            page.wait_for_url(f"{hub.url}user/{user}/lab/**")
            books[user] = browser.Notebook(page, None, notebook)
            books[user].run_all()
            assert books[user].errors() == []

        mine, theirs = (book.answering_scene() for book in books.values())
        assert mine.picture() == theirs.picture()
        mine.slide(1)
        theirs.settle()
        assert mine.picture() != theirs.picture()
        for user, page in pages.items():
            assert browser.hosts(page) == {urlsplit(hub.url).netloc}
            channels = [urlsplit(url).path for url in page.requests if "/channels" in url]
            assert channels and all(path.startswith(f"/user/{user}/") for path in channels)
        assert (tmp_path / "hub.log").read_text().count(lab_server.PROMPT) == 2

        # The link, followed again, brings what is new and keeps what the student has written.
        cells = f"{books['s001'].PANEL}.content.model.sharedModel"
        first_page.evaluate(f"void {cells}.addCell({{cell_type: 'code', source: 'mine = 1'}})")
        books["s001"].command("docmanager:save")
        shell("echo soon > exam.md; git add .; git commit -m Exam", course)
        first_page.goto(link)
        first_page.wait_for_url(f"{hub.url}user/s001/lab/**")
        assert (tmp_path / "s001/course/exam.md").read_text() == "soon\n"
        assert nbformat.read(tmp_path / "s001" / notebook, 4).cells[-1].source == "mine = 1"


def test_notebook_7(tmp_path):
    browser.require_browser("notebook")
    work = shutil.copytree(FIRST.parent, tmp_path / "work")
    options = ["--ServerApp.base_url=/user/s001/", "--expose-app-in-browser"]
    command = [sys.executable, "-m", "notebook", *options]
    with lab_server.running(command, work, tmp_path / "home") as server, browser.chromium() as page:
        url = server.info["url"]
        book = browser.Notebook(page, (url, server.info["token"]), FIRST.name, route="notebooks")
        book.run_all()
        assert book.errors() == []
        moved = book.answering_scene().picture()
        book.reload()
        assert next(book.scenes()).picture() == moved
        assert browser.hosts(page) == {urlsplit(url).netloc}
        assert lab_server.PROMPT in server.log.read_text()
