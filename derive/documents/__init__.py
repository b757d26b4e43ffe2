"""Find the mathematics in notes and papers, decide what each relation means, and check it."""

from derive.documents.checking import check
from derive.documents.reading_order import relations
from derive.documents.settings import read_settings
from derive.documents.sources import read_documents

__all__ = ["check", "read_documents", "read_settings", "relations"]
