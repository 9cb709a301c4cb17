"""Fails if a page links to a file or heading that does not exist, or if code names such a page."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Recordings of earlier releases keep the text that those had.
FROZEN = "tests/compatibility/"


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)$", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def exists(link, folder, page):
    path, _, anchor = link.partition("#")
    target = folder / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(name):
    file = ROOT / name
    if file.suffix == ".md":
        links = re.findall(r"\]\((?!\w+:)([^) ]+)\)", re.sub(r"`[^`\n]*`", "", prose(file)))
        return [link for link in links if not exists(link, file.parent, file)]
    links = re.findall(r"(?<![\w/])docs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text(errors="replace"))
    return [link for link in links if not exists(link, ROOT, file)]


def main():
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    names = [name for name in names if (ROOT / name).is_file() and not name.startswith(FROZEN)]
    broken = [f"{name}: {link}" for name in names for link in broken_links(name)]
    sys.exit("\n".join(broken) or None)


main()
