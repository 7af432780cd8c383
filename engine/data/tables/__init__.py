"""Tables in and out: CSV, TSV, workbooks and Parquet as people save them. See docs/tables.md.

Each format becomes a `Grid` of cells (delimited, workbook, typed), which `assembly` turns into a
`Table`; so numbers, totals and missing cells are understood in one way for all of them.
"""

from .columns import as_numbers as as_numbers
from .delimited import ENCODINGS as ENCODINGS
from .header import unique_names as unique_names
from .limits import MAX_BYTES as MAX_BYTES
from .reading import DECIMAL_MARKS as DECIMAL_MARKS
from .reading import MAX_HEADER_ROW as MAX_HEADER_ROW
from .reading import SUFFIXES as SUFFIXES
from .reading import format_of as format_of
from .reading import read_table as read_table
from .separator import SEPARATORS as SEPARATORS
from .table import Column as Column
from .table import Reading as Reading
from .table import Table as Table
from .writing import XLSX_ROWS as XLSX_ROWS
from .writing import write_csv as write_csv
from .writing import write_parquet as write_parquet
from .writing import write_xlsx as write_xlsx
