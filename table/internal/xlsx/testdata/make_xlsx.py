"""Write the workbooks that the tests read. Run it in this folder."""

# mypy: disable-error-code="import-untyped"

from datetime import date, datetime, time, timedelta

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900


def write_values(name: str, epoch: datetime, iso_dates: bool) -> None:
    book = Workbook(iso_dates=iso_dates)
    book.epoch = epoch
    sheet = book.active
    rich = CellRichText("very ", TextBlock(InlineFont(b=True), "bold"))
    sheet.append(["007", " a<b ", rich, True, "#N/A", "=A2+1"])
    sheet.append([1234.5678, 0.12, None, -1e-7])
    sheet["A2"].number_format = "#,##0.00"
    sheet["B2"].number_format = "0%"
    sheet["C3"].number_format = "0%"
    midnight = datetime.fromisoformat("2024-01-31")
    moment = datetime.fromisoformat("2024-01-31 14:30:00.25")
    sheet.append([midnight.date(), midnight, moment, date(1900, 2, 28)])
    sheet.append([None, time(14, 30), timedelta(hours=36, seconds=1.5)])
    book.save(name)


def write_sheets() -> None:
    book = Workbook()
    book.active.title = "Empty"
    for title in ["Old", "Rain ", "1"]:
        book.create_sheet(title).append([title])
    book["Old"].sheet_state = "hidden"
    book.create_chartsheet("Chart").add_chart(BarChart())
    book.save("sheets.xlsx")
    book["1"].sheet_state = "hidden"
    book.save("one_sheet.xlsx")


def write_index() -> None:
    index = pd.MultiIndex.from_product([["a", "b"], [1, 2]], names=["site", "day"])
    pd.DataFrame({"rain": [0.1, None, 3, 4]}, index).to_excel("index.xlsx")


def write_nans() -> None:
    table = pd.DataFrame({"a": [1, None, 3, None], "b": ["x", None, None, None]})
    table[["a"]].to_excel("nan_column.xlsx", index=False)
    table.to_excel("nan_columns.xlsx", index=False)


if __name__ == "__main__":
    write_values("values.xlsx", CALENDAR_WINDOWS_1900, iso_dates=False)
    write_values("values_1904.xlsx", CALENDAR_MAC_1904, iso_dates=False)
    write_values("values_iso.xlsx", CALENDAR_WINDOWS_1900, iso_dates=True)
    write_sheets()
    write_index()
    write_nans()
