"""GitHub's Markdown through cmarkgfm, whose own functions never free the tree or the HTML that they make."""

import ctypes

from cmarkgfm import _cmark, cmark

_LIBRARY = ctypes.CDLL(_cmark.__file__)  # the binding leaves out the two functions that free
_LIBRARY.cmark_node_free.argtypes = _LIBRARY.free.argtypes = [ctypes.c_void_p]
cmark.core_extensions_ensure_registered()


def to_html(markdown: str, options: int, extensions: list[str]) -> str:
    parser = cmark.parser_new(options)
    for name in extensions:
        cmark.parser_attach_syntax_extension(parser, cmark.find_syntax_extension(name))
    cmark.parser_feed(parser, markdown)
    tree = cmark.parser_finish(parser)
    html = _cmark.lib.cmark_render_html(tree, options, cmark.parser_get_syntax_extensions(parser))
    try:
        return _cmark.ffi.string(html).decode()
    finally:
        _LIBRARY.free(int(_cmark.ffi.cast("uintptr_t", html)))
        _LIBRARY.cmark_node_free(int(_cmark.ffi.cast("uintptr_t", tree)))
        cmark.parser_free(parser)
