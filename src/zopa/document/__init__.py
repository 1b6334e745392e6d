"""YAML and JSON as people type them, with errors that name the file, the place and the cause."""

from zopa.document.names import fold, listing, quote, unknown
from zopa.document.node import Bare, Entries, Node
from zopa.document.numbers import plain, show, to_decimal
from zopa.document.parse import read_document, read_records, read_text
from zopa.document.spec import split_list, split_pairs, split_settings

__all__ = [
    "Bare",
    "Entries",
    "Node",
    "fold",
    "listing",
    "plain",
    "quote",
    "read_document",
    "read_records",
    "read_text",
    "show",
    "split_list",
    "split_pairs",
    "split_settings",
    "to_decimal",
    "unknown",
]
