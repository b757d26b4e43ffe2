import pytest

from derive.documents import check, read_documents, relations
from derive.documents.settings import Settings


@pytest.fixture
def read(tmp_path):
    """The document that some text makes."""

    def read(text, name="note.md"):
        (tmp_path / name).write_bytes(text.encode())
        return read_documents([str(tmp_path / name)], Settings())[0]

    return read


@pytest.fixture
def steps(read):
    """The checked steps of some text, or only those of the formula around one line."""

    def steps(text, name="note.md", around=None):
        found = relations(read(text, name))
        formulas = [relation.formula for relation in found if relation.line == around]
        return list(check([r for r in found if around is None or r.formula in formulas], 60))

    return steps
