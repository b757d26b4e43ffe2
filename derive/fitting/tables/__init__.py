"""Tables on disk: `source` finds the cells, `columns` reads them as numbers or categories."""

from derive.fitting.tables.columns import Data, read_table

__all__ = ["Data", "read_table"]
