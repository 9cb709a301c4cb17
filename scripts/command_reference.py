"""Prints docs/reference/commands.md from the --help of the programs in a folder.

Usage: command_reference.py BIN_DIR
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass

INTRODUCTION = """\
# Commands

This page is generated from each command's `--help` by `./dev docs`. A value after `=` is the
flag's default, and `...` marks a flag that may be repeated. [Output](output.md) describes the
columns and the exit statuses.
"""


@dataclass
class Help:
    summary: str
    usage: str
    # Names and descriptions, by the heading of their list: Positionals, Options or Subcommands.
    entries: dict[str, list[tuple[str, str]]]
    examples: list[str]


def split_entry(entry: str, column: int) -> tuple[str, str]:
    """A description starts at the column, on the next line if the name is too long."""
    end = entry.index("\n") if "\n" in entry else column
    name = re.sub(r" Excludes:( --[a-z-]+)+", "", entry[:end]).replace("/HOME/", "~/")
    return name.strip(), entry[end:].strip()


def read_help(folder: str, command: list[str]) -> Help:
    text = subprocess.check_output(
        [os.path.join(folder, command[0]), *command[1:], "--help"], env={"HOME": "/HOME"}, text=True
    )
    text = text.replace(os.path.join(folder, ""), "")
    column = next(line for line in text.splitlines() if "-h,--help" in line).index("Print")
    head, *sections = re.split(r"\n([A-Z][a-z]+):\n", text)
    summary, usage = head.strip().split("\nUsage: ")
    result = Help(summary.rstrip("."), usage, {}, [])
    for heading, body in zip(sections[::2], sections[1::2]):
        if heading.startswith("Example"):
            result.examples = [line[2:] for line in body.rstrip().splitlines()]
        else:
            entries = re.split(r"\n(?=  \S)", body.rstrip())
            result.entries[heading] = [split_entry(entry, column) for entry in entries]
    return result


def prose(text: str) -> str:
    """Keeps help text from being read as Markdown, but for what it puts in backticks itself."""
    return re.sub(r"`[^`]*`|([*_|<>\[\]$~])", lambda at: "\\" + at[1] if at[1] else at[0], text)


def section(command: list[str], described: Help) -> str:
    summary = prose(described.summary)
    lines = [f"## {' '.join(command)}", "", summary if summary.endswith("?") else summary + ".", ""]
    lines += ["```sh", *(described.examples or [described.usage]), "```"]
    entries = described.entries.get("Positionals", []) + described.entries["Options"]
    rows = [
        f"| `{name.replace(' REQUIRED', '').replace(',-', ', -')}` | "
        f"{'**Required.** ' if 'REQUIRED' in name else ''}{prose(description)} |"
        for name, description in entries
        if name != "-h,--help"
    ]
    if rows:
        lines += ["", "| Argument or flag | Meaning |", "|---|---|", *rows]
    return "\n".join(lines) + "\n"


def main(folder: str) -> None:
    commands = []
    for program in ("perflab", "perflab-agent"):
        commands.append([program])
        for name, _ in read_help(folder, [program]).entries["Subcommands"]:
            commands.append([program, name])
    helps = [read_help(folder, command) for command in commands]

    print(INTRODUCTION)
    print("| Command | Purpose |\n|---|---|")
    for command, described in zip(commands, helps):
        print(f"| [`{' '.join(command)}`](#{'-'.join(command)}) | {prose(described.summary)} |")
    for command, described in zip(commands, helps):
        print("\n" + section(command, described), end="")


if __name__ == "__main__":
    main(sys.argv[1])
