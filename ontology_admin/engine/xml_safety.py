"""Parsing XML from strangers."""

from lxml import etree

from common.errors import InputError


def parse_xml(content: bytes, name: str) -> etree._Element:
    """Expands the entities that the file itself defines, as OWL files need, but none that point at a file or address.

    libxml2 limits nesting, and how much entities may multiply the text. `content` is UTF-8, whatever it declares.
    """
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        message = str(error.msg)
        if any(sign in message.lower() for sign in ("amplification", "entity reference loop", "entity nesting")):
            raise InputError(f"{name}: its nested XML entities expand to too much text.") from error
        if "not defined" in message and "Entity" in message:
            message += ". Entities that point at other files or addresses are not read"
        raise InputError(f"{name}, line {error.lineno}: this is not well-formed XML ({message}).") from error
