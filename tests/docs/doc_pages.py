"""The project's Markdown files, parsed into snippets, links, anchors and inline code."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass

import pytest
from checkout import ROOT
from markdown_it import MarkdownIt


def project_files(*patterns):
    """Committed or not, but without those that git ignores."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted({name for name in names if (ROOT / name).is_file()})


@dataclass
class Snippet:
    place: str  # PAGE:LINE
    language: str  # "" for a bare fence or an indented block
    code: str
    output: str | None = None  # the block fenced as `output` that comes straight after it

    def shows(self, printed):
        """Whether that is the page's output, in which `...` stands for any text."""
        if self.output is None:
            return True
        pattern = ".*".join(map(re.escape, self.output.strip().split("...")))
        return re.fullmatch(pattern, printed.strip(), re.DOTALL) is not None


class Page:
    def __init__(self, name, text):
        self.name, self.text = name, text
        self.snippets, self.links, self.spans, self.anchors = [], [], [], set()
        self._headings = Counter()
        before = None
        for token in MarkdownIt("commonmark").enable("table").parse(text):
            if token.type in ("fence", "code_block"):
                self._add_block(token, before)
            elif token.type == "inline":
                self._add_inline(token.children, before)
            before = token

    def _add_block(self, token, before):
        if token.info == "output" and before and before.info not in ("", "output", "text"):
            self.snippets[-1].output = token.content
        else:
            place = f"{self.name}:{token.map[0] + 1}"
            self.snippets.append(Snippet(place, token.info, token.content))

    def _add_inline(self, parts, before):
        self.spans += [part.content for part in parts if part.type == "code_inline"]
        self.links += [part.attrs["href"] for part in parts if part.type == "link_open"]
        self.links += [part.attrs["src"] for part in parts if part.type == "image"]
        if before.type == "heading_open":  # named as GitHub does
            title = "".join(part.content for part in parts)
            anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            earlier = self._headings[anchor]
            self.anchors.add(f"{anchor}-{earlier}" if earlier else anchor)
            self._headings[anchor] += 1


PAGES = {
    name: Page(name, (ROOT / name).read_text(encoding="utf-8")) for name in project_files("*.md")
}
SNIPPETS = [snippet for page in PAGES.values() for snippet in page.snippets]
every_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
