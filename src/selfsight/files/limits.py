"""Bounds on what is read, each well above real use."""

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 512 * MEGABYTE
MAX_UNPACKED_WORKBOOK_BYTES = 512 * MEGABYTE
MAX_CELL_CHARACTERS = MEGABYTE
MAX_JSON_DEPTH = 100
MAX_TITLE_ROWS = 20
# Excel's own limit.
MAX_SHEET_ROWS = 1_048_576
# For YAML files and .env. YAML is parsed in pure Python, at seconds a megabyte.
MAX_SETTINGS_BYTES = MEGABYTE
MAX_YAML_DEPTH = 50
