"""YAML, JSON and CSV as people type them, with errors that name the place and the cause."""

from zopa.document.decoding import decode, read_bytes, read_text
from zopa.document.figures import Mark, decimal_mark, figure
from zopa.document.names import fold, plain_spaces, spellings, tidy, unknown
from zopa.document.node import Bare, Entries, Node
from zopa.document.numbers import plain, show, to_decimal, usd
from zopa.document.parse import read_document, read_records
from zopa.document.settings import split_list, split_pairs, split_settings
from zopa.document.shelf import Shelf
from zopa.document.table import Line, read_table
from zopa.document.text import joined, listing, plural, printable, quote
