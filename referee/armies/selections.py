"""Reads BattleScribe's XML, zipped or not, and New Recruit's JSON into one tree."""

from __future__ import annotations

import codecs
import io
import zipfile
import zlib
from typing import Annotated
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from calibration.plain_files import first_fault
from tabletop.errors import BadInputError

MAX_ROSTER_MB = 10  # as a file, and again once unzipped
MAX_DEPTH = 80
MAX_ELEMENTS = 200_000
_LISTS = ("forces", "selections", "profiles", "characteristics", "rules", "categories", "costs")


def _plain_text(given: object) -> str:
    return "".join(filter(str.isprintable, " ".join(str("" if given is None else given).split())))


Text = Annotated[str, BeforeValidator(_plain_text)]


class Node(BaseModel):
    """A roster, force, selection, profile, characteristic, rule, category or cost."""

    name: Text = ""
    type: Text = ""
    number: Annotated[int, Field(ge=0)] = 1
    group: Text = ""
    game: Text = Field("", validation_alias="gameSystemName")
    catalogue: Text = Field("", validation_alias="catalogueName")
    kind: Text = Field("", validation_alias=AliasChoices("typeName", "profileTypeName"))
    value: Text = Field("", validation_alias=AliasChoices("$text", "value"))
    forces: tuple[Node, ...] = ()
    selections: tuple[Node, ...] = ()
    profiles: tuple[Node, ...] = ()
    characteristics: tuple[Node, ...] = ()
    rules: tuple[Node, ...] = ()
    categories: tuple[Node, ...] = ()
    costs: tuple[Node, ...] = ()


class _Export(BaseModel):
    roster: Node


def _unzipped(content: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            inside = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX" not in each.filename]
            # Other methods expand a block whole, whatever is asked for.
            if len(inside) != 1 or inside[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadInputError("The zip must hold one file, zipped the usual way. Export the roster again.")
            with archive.open(inside[0]) as file:
                return file.read(MAX_ROSTER_MB * 2**20 + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise BadInputError("The zip is damaged or locked. Export the roster again.") from error


def as_data(element: Element) -> dict[str, object]:
    lists = ((tag_of(part), part) for part in element)
    text = {"$text": element.text} if element.text and element.text.strip() else {}
    return {**element.attrib, **text, **{name: [*map(as_data, part)] for name, part in lists if name in _LISTS}}


def _root_of(content: bytes) -> Element:
    depth = 0
    for count, (event, element) in enumerate(ElementTree.iterparse(io.BytesIO(content), ("start", "end"))):
        depth, root = depth + (1 if event == "start" else -1), element
        if depth > MAX_DEPTH or count > 2 * MAX_ELEMENTS:
            raise BadInputError(f"It is over the limit of {MAX_ELEMENTS} elements, nested {MAX_DEPTH} deep.")
    parsed: Element = root
    return parsed


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def unpacked(content: bytes) -> bytes:
    content = _unzipped(content) if content.startswith(b"PK") else content
    if len(content) > MAX_ROSTER_MB * 2**20:
        raise BadInputError(f"It is over the limit of {MAX_ROSTER_MB} MB. Check that it is the right file.")
    return content.removeprefix(codecs.BOM_UTF8).lstrip()


def read_xml(content: bytes, what: str) -> Element:
    """`what` names the kinds of file that were expected."""
    try:
        return _root_of(content)
    except DefusedXmlException as error:
        raise BadInputError("It defines XML entities, which no builder does. Export it again.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise BadInputError(f"It is not a {what} file ({error}).") from error


def read_tree(content: bytes) -> Node:
    content = unpacked(content)
    if content.count(b"{") > MAX_ELEMENTS:
        raise BadInputError(f"It is over the limit of {MAX_ELEMENTS} elements.")
    try:
        if content.startswith(b"{"):
            return _Export.model_validate_json(content).roster
        if tag_of(root := read_xml(content, ".ros, .rosz or New Recruit .json")) != "roster":
            raise BadInputError("It is not a roster. Export your army's list, or add this as a catalogue.")
        return Node.model_validate(as_data(root))
    except ValidationError as error:
        raise BadInputError(f"It is not a roster from New Recruit or BattleScribe. {first_fault(error)}") from error
