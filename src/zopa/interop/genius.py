"""GENIUS and ANAC domains: a folder with one domain file, and a profile for each party."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from zopa.document import listing, quote
from zopa.errors import InputError
from zopa.interop.genius_cap import with_cap
from zopa.interop.genius_domain import DomainIssue, read_domain
from zopa.interop.genius_profile import read_profile
from zopa.interop.imported import Imported, choose_profiles, files_in, folder_of
from zopa.interop.loose_xml import Xml, read_xml
from zopa.interop.utility import build_game


def read_genius(
    path: Path, profiles: Sequence[str] = (), encoding: str | None = None, uncapped: bool = False
) -> Imported:
    """`path` is the folder, or its domain file where the folder has several."""
    folder = folder_of(path)
    # GENIUS keeps a frontier in pareto.xml, which for all its name is not XML.
    paths = [each for each in files_in(folder, ".xml") if each.stem.lower() != "pareto"]
    files = {each: read_xml(each, encoding) for each in paths}
    domain = _domain_file(path, list(_rooted(files, "negotiation_template").values()))
    found = _rooted(files, "utility_space")
    chosen = [found[each] for each in choose_profiles(folder, list(found), profiles)]
    for xml in (domain, *chosen):
        xml.check()
    issues = read_domain(domain)
    notes = list(_domain_notes(issues))
    sheets = [read_profile(xml, issues, notes) for xml in chosen]
    game = build_game(folder, [each.issue for each in issues], sheets)
    if not uncapped:
        game, said = with_cap(game)
        notes += said
    if stray := [xml.path.name for xml in (domain, *chosen) if xml.has_stray_bytes]:
        notes.append(
            f"{listing(stray)}: bytes that are not text were read as \N{REPLACEMENT CHARACTER}."
            " No number is touched. To get the names right, try --encoding cp1252."
        )
    if others := [p.name for p in files if p not in found and p != domain.path]:
        notes.append(f"{listing(others)}: left out, as neither a profile nor the domain.")
    return Imported([game], notes, list(files))


def _rooted(files: dict[Path, Xml | None], tag: str) -> dict[Path, Xml]:
    return {path: xml for path, xml in files.items() if xml and xml.root.tag == tag}


def _domain_file(path: Path, domains: Sequence[Xml]) -> Xml:
    named = [xml for xml in domains if path.is_dir() or xml.path.samefile(path)]
    if not named:
        raise InputError(f"{path}: found no GENIUS domain, an XML file with <negotiation_template>")
    if len(named) > 1:
        names = listing(xml.path.name for xml in named)
        raise InputError(f"{path}: it holds several domains; give the path of one: {names}")
    return named[0]


def _domain_notes(issues: Sequence[DomainIssue]) -> Iterator[str]:
    for each in issues:
        if each.kind == "real":
            yield f"The real issue {quote(each.issue.name)} is now {each.issue.describe()}."
