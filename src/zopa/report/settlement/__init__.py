"""The offline page for a settlement result."""

from zopa.report.settlement.page import settlement_page

__all__ = ["settlement_page"]
