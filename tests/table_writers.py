"""How real programs write a table. Each writer takes rows of texts, integers and None."""

import csv
import io


def python_csv(rows, separator, line_end="\r\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    return text.getvalue()


def pandas(rows, separator):
    return python_csv(rows, separator, "\n")


def _joined(rows, separator, spell, line_end="\n"):
    return "".join(separator.join(map(spell, row)) + line_end for row in rows)


def _quoted_if(marks, escape):
    def spell(cell):
        text = "" if cell is None else str(cell)
        return f'"{escape(text)}"' if any(mark in text for mark in marks) else text

    return spell


def _all_text_quoted(escape, missing):
    def spell(cell):
        if cell is None:
            return missing
        return f'"{escape(cell)}"' if isinstance(cell, str) else str(cell)

    return spell


def _doubled(text):
    return text.replace('"', '""')


def _after_backslashes(marks):
    return lambda text: "".join("\\" + c if c in marks else c for c in text)


def r_write_csv(rows, separator):
    return _joined(rows, separator, _all_text_quoted(_doubled, "NA"))


def r_write_table(rows, separator):
    """It escapes quotes, but not backslashes."""
    return _joined(rows, separator, _all_text_quoted(_after_backslashes('"'), "NA"))


def excel(rows, separator):
    """It quotes a comma, whatever the separator is."""
    return _joined(rows, separator, _quoted_if(f'{separator},"\n', _doubled), "\r\n")


def postgresql_csv(rows, separator):
    return _joined(rows, separator, _quoted_if(f'{separator}"\n', _doubled))


def postgresql_text(rows, separator):
    def spell(cell):
        text = _after_backslashes("\\" + separator.strip("\t"))(str(cell))
        return "\\N" if cell is None else text.replace("\n", "\\n").replace("\t", "\\t")

    return _joined(rows, separator, spell)


def mysql_enclosed(rows, separator):
    return _joined(rows, separator, _all_text_quoted(_after_backslashes('\\"\n'), "\\N"))


def mysql_plain(rows, separator):
    escape = _after_backslashes(f"\\\n{separator}")
    return _joined(rows, separator, lambda cell: "\\N" if cell is None else escape(str(cell)))


def spark(rows, separator):
    return _joined(rows, separator, _quoted_if(f'{separator}"\n', _after_backslashes('\\"')))


# Each writer, and the word after --quotes that describes it.
WRITERS = {
    python_csv: "double",
    pandas: "double",
    r_write_csv: "double",
    excel: "double",
    postgresql_csv: "double",
    r_write_table: "backslash",
    postgresql_text: "backslash",
    mysql_enclosed: "backslash",
    mysql_plain: "backslash",
    spark: "backslash",
}
