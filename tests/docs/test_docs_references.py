"""What the pages point at exists: links, anchors, files, make targets and public names."""

import functools
import inspect
import re
import subprocess
from urllib.parse import unquote, urlsplit

import pytest
from checkout import BUILD, ROOT
from doc_pages import PAGES, every_page, project_files

import samebits as sb

FOLDERS = {name.split("/")[0] for name in project_files() if "/" in name}


@every_page
def test_links_and_anchors_resolve(page):
    broken = []
    for link in page.links:
        url = urlsplit(link)
        if url.scheme:
            continue
        here = ROOT / page.name
        target = (here.parent / unquote(url.path)).resolve() if url.path else here
        if not (target.is_relative_to(ROOT) and target.exists()):
            broken.append(link)
        elif url.fragment:
            other = PAGES.get(str(target.relative_to(ROOT)))
            if not other or unquote(url.fragment) not in other.anchors:
                broken.append(link)
    assert broken == []


def test_the_readme_links_every_page():
    linked = {urlsplit(link).path for link in PAGES["README.md"].links}
    assert {name for name in PAGES if name.startswith(("docs/", "examples/"))} - linked == set()


@every_page
def test_named_files_exist(page):
    paths = [s for s in page.spans if re.fullmatch(rf"({'|'.join(FOLDERS)})/[a-z\d_./*-]+", s)]
    assert [path for path in paths if not any(ROOT.glob(path.rstrip("/")))] == []


@every_page
def test_named_make_targets_exist(page):
    rules = re.findall(r"(?m)^([a-z][\w %-]*):(?!=)", (ROOT / "Makefile").read_text())
    targets = "|".join(" ".join(rules).replace("%", ".+").split())
    named = [match[1] for span in page.spans if (match := re.match(r"make ([a-z][\w-]*)", span))]
    assert [name for name in named if not re.fullmatch(targets, name)] == []


@every_page
def test_named_c_names_exist(page):
    headers = "".join((ROOT / name).read_text() for name in project_files("include/"))
    names = r"\b(?:sb_[a-z][a-z\d_]*|SB_[A-Z][A-Z\d_]*)\b"
    assert set(re.findall(names, " ".join(page.spans))) - set(re.findall(names, headers)) == set()


@every_page
def test_named_python_names_exist(page):
    for name in set(re.findall(r"\bsb((?:\.\w+)+)", " ".join(page.spans))):
        functools.reduce(getattr, name.split(".")[1:], sb)


def test_the_pages_name_every_python_function():
    spans = " ".join(span for page in PAGES.values() for span in page.spans)
    assert set(sb.__all__) - set(re.findall(r"\w+", spans)) == set()


def test_the_pages_name_every_command_and_option():
    def help_of(*words):
        return subprocess.check_output([BUILD / "samebits", *words, "--help"], text=True)

    commands = re.findall(r"(?m)^  ([a-z]+)  ", help_of())
    manual = PAGES["docs/cli.md"].text + PAGES["docs/server.md"].text
    assert "verify" in commands
    for command in commands:
        assert f"`samebits {command}" in manual
        options = set(re.findall(r"--[a-z][a-z-]+", help_of(command)))
        assert options - set(re.findall(r"--[a-z-]+", manual)) == set()


@pytest.mark.parametrize("name", sb.rl.__all__)
def test_the_rl_page_gives_each_signature(name):
    parameters = inspect.signature(getattr(sb.rl, name)).parameters.values()
    signature = str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))
    shown = signature.replace("mask=None, time_axis=-1, out=None", "...").replace("e-0", "e-")
    assert name + shown in re.sub(r"\s+", " ", PAGES["docs/rl.md"].text).replace('"', "'")
