"""Writes the workbooks in this folder. It needs openpyxl, XlsxWriter and LibreOffice's soffice."""

import datetime
import shutil
import subprocess
import tempfile

import openpyxl
import xlsxwriter

# Each value is in column B, beside its name, with this number format.
VALUES: list[tuple[str, object, str]] = [
    ("text", "007", "@"),
    ("lines", "one\ntwo ż", "General"),
    ("zeros", 123, "00000"),
    ("long", 123456789012345, "General"),
    ("sum", 0.1 + 0.2, "General"),
    ("percent", 0.155, "0.0%"),
    ("money", 1234.5, "#,##0.00"),
    ("date", datetime.date(2027, 1, 5), "d mmm yyyy"),
    ("time", datetime.datetime(2027, 1, 5, 9, 30), "yyyy-mm-dd hh:mm"),
    ("truth", True, "General"),
    ("formula", "=6*7", "General"),
    ("failure", "=1/0", "General"),
    ("too long", 1234567890123456789, "General"),
]
HEADER = ["Name", "Value\nas shown", "Group"]


def with_openpyxl() -> None:
    book = openpyxl.Workbook()
    book.worksheets[0].append(["Read me"])
    sheet = book.create_sheet("Data")
    sheet.append(["Values, January"])
    sheet.merge_cells("A1:C1")
    sheet.append([])
    sheet.append(HEADER)
    for row, (name, value, number_format) in enumerate(VALUES, 4):
        sheet.append([name, value])
        sheet.cell(row, 2).number_format = number_format
        sheet.cell(row, 2).alignment = openpyxl.styles.Alignment(wrap_text=True)
    sheet["C4"] = "first"
    sheet.merge_cells("C4:C6")
    sheet.row_dimensions[5].hidden = True
    book.save("openpyxl.xlsx")


def with_xlsxwriter() -> None:
    with xlsxwriter.Workbook("xlsxwriter.xlsx", {"date_1904": True}) as book:
        book.add_worksheet().write("A1", "Read me")
        sheet = book.add_worksheet("Data")
        sheet.merge_range("A1:C1", "Values, January")
        sheet.write_row("A3", HEADER)
        for row, (name, value, number_format) in enumerate(VALUES, 3):
            sheet.write(row, 0, name)
            sheet.write(row, 1, value, book.add_format({"num_format": number_format, "text_wrap": True}))
        sheet.merge_range("C4:C6", "first")
        sheet.set_row(4, options={"hidden": True})


def with_libreoffice() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = ["soffice", "--headless", "--convert-to", "xlsx", "--outdir", folder, "openpyxl.xlsx"]
        subprocess.run(command, check=True)
        shutil.copy(f"{folder}/openpyxl.xlsx", "libreoffice.xlsx")


with_openpyxl()
with_xlsxwriter()
with_libreoffice()
