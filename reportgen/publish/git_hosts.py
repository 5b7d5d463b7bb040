"""How each host of git wikis names a page's file, where it keeps images, and at which address it shows the page."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote, urlsplit

from reportgen.errors import InputError
from reportgen.publish.access import refuse_secret_in, web_address
from reportgen.publish.marks import digest
from reportgen.publish.wiki import unaccented


def _plain(title: str) -> str:
    """Opens on every host. The digest stands in for letters that ASCII lacks."""
    folded = unaccented(title)
    words = [word for it in re.findall(r"[A-Za-z0-9_.]+", folded) if (word := it.strip("._"))]
    lost = not words or any(it.isalnum() and not it.isascii() for it in folded)
    return "-".join([*words, digest(title.casefold())[:8]] if lost else words)


def _hyphenated(title: str) -> str:
    return "-".join(re.sub(r'[\\/:*?"<>|#%]', " ", title).split()).strip("._") or _plain(title)


def _gitea(title: str) -> str:
    return quote(title, safe=" ") + ".-" if "-" in title else quote(title.replace(" ", "-"), safe="")


def _azure(title: str) -> str:
    usable = " ".join(re.sub(r"[/\\#]", " ", title).split()).strip(". ") or _plain(title)
    return re.sub(r'[-:<>*?|"%]', lambda it: f"%{ord(it[0]):02X}", usable).replace(" ", "-")


@dataclass(frozen=True)
class Host:
    sign: str  # in the host's name, or in the path of the wiki's own web address
    stem_of: Callable[[str], str]
    address: Callable[[str, str], str] = lambda project, stem: f"{project}/wiki/{quote(stem)}"
    folder: str = "assets"
    link: str = "assets"


AZURE = Host(
    r"^[^/]*(dev\.azure|visualstudio)\.com/|/_git/|/_wiki/wikis/",
    _azure,
    lambda project, stem: (
        f"{project.replace('/_git/', '/_wiki/wikis/')}.wiki?pagePath=/{quote(unquote(stem.replace('-', ' ')))}"
    ),
    ".attachments",
    "/.attachments",
)
HOSTS = (
    AZURE,
    Host(r"^[^/]*gitlab|/-/wikis", _hyphenated, lambda project, stem: f"{project}/-/wikis/{quote(stem)}"),
    Host(r"^[^/]*github", _hyphenated),
    Host(
        r"^[^/]*(gitea|forgejo|codeberg)", _gitea, lambda project, stem: f"{project}/wiki/{quote_plus(unquote(stem))}"
    ),
)
OTHER = Host("", _plain)
_SSH = re.compile(r"ssh://(?:\w[^@/]*@)?(\w[\w.-]*)(?::\d+)?/(.+)|(?:\w[^@/]*@)?(\w[\w.-]*):(?!:|//)(.+)")


@dataclass(frozen=True)
class Remote:
    url: str  # for git
    host: Host
    project: str | None  # its address on the web, where that is known

    def address(self, stem: str) -> str:
        return self.host.address(self.project, stem) if self.project else f"{self.url}/{stem}.md"


def remote_of(url: str) -> Remote:
    """Takes what git clones, or the wiki's address in a browser. All that is not http or ssh is a folder."""
    refuse_secret_in(url)
    if re.match("https?://", url, re.IGNORECASE):
        address = web_address(url)
        host = _host_of(address.netloc + address.path)
        path = _wiki_repository(address.path, host)
        site = f"{address.scheme}://{address.netloc}"
        return Remote(f"{address.scheme}://{urlsplit(url).netloc}{path}", host, _project(site + path))
    if ssh := _SSH.fullmatch(url):
        name, path = ssh[1] or ssh[3], ssh[2] or ssh[4]
        host = _host_of(f"{name}/{path}")
        wiki = _wiki_repository(path, host) if host is not OTHER else path
        web = re.sub(r"ssh\.(dev\.azure\.com)/v3/([^/]+/[^/]+)", r"\1/\2/_git", f"{name}/{wiki.lstrip('/')}")
        return Remote(url.removesuffix(path) + wiki, host, _project(f"https://{web}"))
    folder = Path(unquote(urlsplit(url).path) if url.startswith("file://") else url).expanduser()
    if not folder.is_dir():
        raise InputError("--url is neither an https:// or ssh address nor a folder. Give what `git clone` takes.")
    return Remote(str(folder.resolve()), OTHER, None)


def _host_of(place: str) -> Host:
    return next((host for host in HOSTS if re.search(host.sign, place, re.IGNORECASE)), OTHER)


def _wiki_repository(path: str, host: Host) -> str:
    """Where the host is known, the project's own address leads to its wiki, so that no report lands among its code."""
    if host is AZURE:
        return re.sub(r"/_wiki/wikis/([^/]+).*", r"/_git/\1", path)
    project, in_browser = re.subn(r"^(/[^/]+/.+?)/(?:-/wikis|wiki)(?:/.*)?$", r"\1", path)
    if host is OTHER and not in_browser:
        return path
    return project.rstrip("/").removesuffix(".git").removesuffix(".wiki") + ".wiki.git"


def _project(repository: str) -> str | None:
    project, is_wiki = re.subn(r"\.wiki(\.git)?$", "", repository)
    return project if is_wiki else None
