"""A git-backed wiki, changed in one commit. A page's mark is its last line; its files' marks are in a list beside them.

Nothing is checked out, so no link, attribute or ignore rule in the wiki has a say in what is written, or where.
"""

import shutil
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from reportgen.errors import InputError
from reportgen.publish.git_command import Git
from reportgen.publish.git_hosts import remote_of
from reportgen.publish.marks import mark, marked_text, source_of_text, source_under
from reportgen.publish.wiki import Holdings, Page, Target, Wiki
from reportgen.report.blocks import Document
from reportgen.report.look import Look
from reportgen.report.markdown import render_markdown

LONGEST_NAME = 200  # bytes; Azure DevOps has the lowest limit, and counts the repository's address too


class GitWiki(Wiki):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._remote = remote_of(target.url)
        self._host = self._remote.host
        self._stem = self._host.stem_of(target.title)
        if len(self._stem.encode()) > LONGEST_NAME:
            raise InputError(f"--title gives a file name of over {LONGEST_NAME} bytes. Shorten it.")
        self.key = self._stem.casefold()
        # Titles that differ in punctuation can give one file name. Under this seal, they cannot overwrite each other.
        self._title = " ".join(target.title.casefold().replace("-", " ").split())
        self._list = self._path_of(f"{self.prefix}marks.txt")
        self._folder = Path(tempfile.mkdtemp(prefix="reportgen-"))

    def read(self) -> Holdings:
        shutil.rmtree(self._folder)
        self._folder.mkdir(0o700)
        self._git = git = Git(self._remote.url, self._folder)
        git("clone", "--quiet", "--bare", "--no-local", "--depth=1", "--no-single-branch", "--", self._remote.url, ".")
        branches = git("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads").splitlines()
        heads = dict(line.split(" ") for line in branches)
        # A repository's HEAD may name a branch that nobody ever pushed.
        self._branch = next(iter(heads)) if len(heads) == 1 else git("symbolic-ref", "HEAD").strip()
        self._head = heads.get(self._branch, "")
        entries = git("ls-tree", "-rz", self._head).split("\0")[:-1] if self._head else []
        blobs = {path: about.split()[2] for about, _, path in (entry.partition("\t") for entry in entries)}
        if self._host.folder in blobs:
            raise InputError(f"The wiki has a file {self._host.folder!r} where the figures' folder goes. Rename it.")
        self._changes: dict[str, str | None] = {}  # the new blob at each path

        listed = git("cat-file", "blob", blobs[self._list]).splitlines() if self._list in blobs else []
        self._marks = {name: its_mark for name, _, its_mark in (line.partition(" ") for line in listed)}
        ours = {Path(path).name: it for path, it in blobs.items() if path.startswith(self._path_of(self.prefix))}
        files = {name: source_under(blob, self._marks.get(name)) for name, blob in ours.items()}

        exact = f"{self._stem}.md"
        self._page = next((it for it in (exact, *blobs) if it in blobs and it.casefold() == exact.casefold()), exact)
        self.address = self._remote.address(self._page[:-3])
        if self._page not in blobs:
            return Holdings(None, files)
        text = git("cat-file", "blob", blobs[self._page])
        return Holdings(Page(text, source_of_text(text, self._title)), files)

    def render(self, document: Document, look: Look, images: Mapping[str, str], pdf: str | None) -> str:
        link = self._host.link
        return render_markdown(document, look, {name: f"{link}/{it}" for name, it in images.items()}, f"{link}/{pdf}")

    def upload(self, name: str, content: bytes, source: str) -> None:
        self._marks[name] = mark(source, self._store(self._path_of(name), content))

    def write(self, text: str, source: str) -> None:
        self._store(self._page, marked_text(text, self._title, source).encode())

    def remove(self, name: str) -> bool:
        if self._git("grep", "-lF", "-e", name, self._head, "--", "*.md", f":!{self._page}", check=False):
            return False
        self._changes[self._path_of(name)] = None
        del self._marks[name]
        return True

    def commit(self) -> None:
        if not self._changes:
            return
        self._store(self._list, "".join(f"{name} {it}\n" for name, it in sorted(self._marks.items())).encode())
        author = self._git("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT", check=False).strip()
        message = f"Publish {self.target.title} with reportgen"
        script = [
            f"commit {self._branch}",
            f"committer {author or f'reportgen <reportgen@invalid> {time.time():.0f} +0000'}",
            f"data {len(message.encode())}\n{message}",
            *([f"from {self._head}"] if self._head else []),
            *(f"M 100644 {blob} {path}" if blob else f"D {path}" for path, blob in self._changes.items()),
        ]
        self._git("fast-import", "--quiet", feed="\n".join([*script, ""]).encode())
        self._git("push", "--quiet", "--", self._remote.url, self._branch)

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path_of(self, name: str) -> str:
        return f"{self._host.folder}/{name}"

    def _store(self, path: str, content: bytes) -> str:
        self._changes[path] = blob = self._git("hash-object", "-w", "--stdin", feed=content).strip()
        return blob
