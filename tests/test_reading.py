import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from openpyxl import Workbook

from helpers import periods_of, read_series

NAN = np.nan


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(text, encoding="utf-8", **options):
        path = tmp_path_factory.getbasetemp() / "series.csv"
        path.write_bytes(text.encode(encoding))
        return read_series(path, **options)

    return read


def table(dates, values=None, header="date,sales", separator=","):
    rows = zip(dates, values or range(10, 10 + len(dates)))
    return "\n".join([header, *(f"{date}{separator}{value}" for date, value in rows)])


def calls_in(refusal):
    return re.findall(r"^    (read_series.*)", str(refusal.value), re.MULTILINE)


MONTHS = ["2020-01", "2020-02", "2020-03"]


@pytest.mark.parametrize(
    ("dates", "first", "frequency"),
    [
        ("1999|2000|2001", "1999-01-01", "YS"),
        ("2000/01|2001/02|2002/03", "2000-01-01", "YS"),
        ("2011-12|2012-13|2013-14", "2011-01-01", "YS"),
        ("2020-03-01 07:00|2020-03-02 07:37|2020-03-03 06:50", "2020-03-01", "D"),
        ("2019 Q4|2020 Q1|2020 Q2", "2019-10-01", "QS"),
        ("Q4-2019|Q1-2020|Q2-2020", "2019-10-01", "QS"),
        ("2019.75|2020|2020.25", "2019-10-01", "QS"),
        ("1949|1949.08|1949.17", "1949-01-01", "MS"),
        ("1958.2027|1958.2877|1958.3699", "1958-03-01", "MS"),
        ("2019.11|2019.12|2020.01", "2019-11-01", "MS"),
        ("1871.09|1871.1|1871.11", "1871-09-01", "MS"),
        ("1871.8|1871.9|1871.1", "1871-08-01", "MS"),
        ("1871.12|1872.1|1872.2", "1871-12-01", "MS"),
        ("2019M12|2020M01|2020M02", "2019-12-01", "MS"),
        ("201912|202001|202002", "2019-12-01", "MS"),
        ("12/2019|1/2020|2/2020", "2019-12-01", "MS"),
        ("Dec-99|Jan-00|Feb-00", "1999-12-01", "MS"),
        ("Dec-68|Jan-69|Feb-69", "1968-12-01", "MS"),
        ("Sept 2020|October 2020|Nov. 2020", "2020-09-01", "MS"),
        ("2020-01-31|2020-02-29|2020-03-31", "2020-01-31", "ME"),
        ("01/11/2019|01/12/2019|01/01/2020", "2019-11-01", "MS"),
        ("11/01/2019|12/01/2019|01/01/2020", "2019-11-01", "MS"),
        ("2020-W52|2020-W53|2021-W01", "2020-12-21", "W-MON"),
        ("11.02.2020|12.02.2020|13.02.2020", "2020-02-11", "D"),
        ("20200228|20200229|20200301", "2020-02-28", "D"),
        ('"Mar 1st, 2020"|"Mar 2nd, 2020"|"Mar 3rd, 2020"', "2020-03-01", "D"),
        ("Fri 3 Jan 2020|Mon 6 Jan 2020|Tue 7 Jan 2020", "2020-01-03", "B"),
        ("déc. 2019|janv. 2020|févr. 2020", "2019-12-01", "MS"),
        ("Mrz 2020|Apr 2020|Mai 2020", "2020-03-01", "MS"),
        ("30 de enero de 2020|31 de enero de 2020|1 de febrero de 2020", "2020-01-30", "D"),
        ("maggio 2020|giugno 2020|luglio 2020", "2020-05-01", "MS"),
        ("1997-W52|1997-W53|1998-W01", "1997-12-21", "W-SUN"),
        ("2024013122|2024013123|2024020100", "2024-01-31 22:00", "h"),
        ("2024-01-31 23:00|2024-01-31 24:00|2024-02-01 01:00", "2024-01-31 23:00", "h"),
        ("1672531200|1672617600|1672704000", "2023-01-01", "D"),
        ("2023-10-28T23:00Z|2023-10-30T00:00Z|2023-10-31T00:00Z", "2023-10-29", "D"),
        (
            "2021-01-14 03:00 UTC+02:00|2021-01-14 04:00 GMT+2|2021-01-14 05:00 +0200",
            "2021-01-14 01:00",
            "h",
        ),
        ("43831|43832|43833", "2020-01-01", "D"),
        ("2020-03-08 00:00-05:00|2020-03-09 00:00-04:00|2020-03-10 00:00-04:00", "2020-03-08", "D"),
        (
            "2020-03-08T01:00-05:00|2020-03-08T03:00-04:00|2020-03-08T04:00-04:00",
            "2020-03-08 6:00",
            "h",
        ),
        ("1/13/2020 11:00 PM|1/14/2020 12:00 AM|1/14/2020 1:00 AM", "2020-01-13 23:00", "h"),
    ],
)
def test_spellings_of_dates(read, dates, first, frequency):
    y = read(table(dates.split("|")))
    assert list(y.index) == list(pd.date_range(first, periods=3, freq=frequency))
    assert y.tolist() == [10, 11, 12]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,5|2|-3,25", [1.5, 2, -3.25]),
        ("1.234,5|987|1.000", [1234.5, 987, 1000]),
        ("1,234.5|12,34,567|1e3", [1234.5, 1234567, 1000]),
        ("1 234,5|1'000|1\xa0000", [1234.5, 1000, 1000]),
        ("$1.50|($2.00)|−3%", [1.5, -2, -3]),
        ("NA|.|7", [NAN, NAN, 7]),
        ("-99|-80|-120", [-99, -80, -120]),
    ],
)
def test_spellings_of_numbers(read, cells, values):
    assert_allclose(read(table(MONTHS, cells.split("|"), "date;sales", ";")), values)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_encodings_separators_titles_and_footers(read, encoding, separator):
    text = (
        "Verkäufe\r\nStand,2020-04-02\r\n\r\nMonat,Größe\r\n2020-03,3\r\n,\r\n# check, please\r\n"
    )
    text += "2020-02,2\r\n2020-01,1\r\nTotal,6\r\nQuelle: Büro"
    y = read(text.replace(",", separator), encoding)
    assert (y.name, y.tolist()) == ("Größe", [1, 2, 3])
    assert "Left out line 10: Total 6" in y.attrs["reading"] and "Sorted" in y.attrs["reading"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Year,Month,a,b\n2019,12,1,1990\n2020,1,2,1991\n2020,2,3,1992", {"column": "a"}),
        ("Month,Year,a\nDec,2019,1\nJan,2020,2\nFeb,2020,3", {}),
        ("Jahr,Monat,a\n2019,12,1\n2020,1,2\n2020,2,3", {"date_column": ["Jahr", "Monat"]}),
        (",when,a\n1,2019-12,1\n2,2020-01,2\n3,2020-02,3", {}),
        ("b,when,a\n1990,2019-12,1\n1991,2020-01,2\n1992,2020-02,3", {"column": " A"}),
        ("d,a,b\n-,kg,m\n2019-12,1,7\n2020-01,2,7\n2020-02,3,7", {"column": "a"}),
        ("2019-12,1\n2020-01,2\n2020-02,3", {}),
        ("d,a\n12~19,1\n01~20,2\n02~20,3", {"date_format": "%m~%y"}),
        ("Jahr,Monat,a\n2019,Dezember,1\n2020,Januar,2\n2020,Februar,3", {}),
        ("Year,Jan,Feb,Dec,Total\n2019,,,1,1\n2020,2,3,,5", {}),
        ("Month,2019,2020,2021\nJan,,2,\nFeb,,3,\nDec,1,,\nTotal,1,5,", {}),
        ("land,2019-12,2020-01,2020-02,2020-03\nA,7,8,9,9\nB,1,2,3,", {"where": {"land": "B"}}),
        ("2019;12;1\n2020;1;2\n2020;2;3", {}),
        ("Year,Jan,Feb,Dec\n2019,,,1\n2020,2,3,\nMean,2,3,1", {}),
        ("Year,1,2,3,4,5,6,7,8,9,10,11,12\n2019,,,,,,,,,,,,1\n2020,2,3", {}),
        ("b,date,a\n1600.5,43800,1\n1700.5,43831,2\n1650.5,43862,3", {"column": "a"}),
        ("2019;12;1;7\n2020;1;2;7\n2020;2;3;7", {"column": "column 3"}),
        ("A title\nyyyy  mm  a\n    kg\n2019  12  1\n2020   1  2*\n2020   2  3  Provisional", {}),
        ('d,a,note\n2019-12,1,"two\nlines"\n2020-01,2,\n2020-02,3,', {}),
        ("d;a\n2019-12;1,000\n2020-01;2,000\n2020-02;3,000", {"decimal": ","}),
    ],
)
def test_layouts_and_the_arguments_that_settle_them(read, text, options):
    y = read(text, **options)
    assert y.to_dict() == dict(zip(pd.date_range("2019-12", periods=3, freq="MS"), [1, 2, 3]))


@pytest.mark.parametrize(
    ("text", "first", "frequency"),
    [
        ("week,a\n2023-01,1\n2023-02,2\n2023-03,3", "2023-01-02", "W-MON"),
        (
            "Date,Time,a\n2023-01-01,23:00,1\n2023-01-02,0:00,2\n2023-01-02,1:00,3",
            "2023-01-01 23:00",
            "h",
        ),
        (
            "year,month,day,hour,a\n2023,1,1,23,1\n2023,1,2,0,2\n2023,1,2,1,3",
            "2023-01-01 23:00",
            "h",
        ),
        ("a,d\n1,2023-01\n2,2023-02\n3,2023-03\n#N/A,2023-04", "2023-01", "MS"),
    ],
)
def test_the_header_completes_the_dates(read, text, first, frequency):
    y = read(text)
    assert list(y.index) == list(pd.date_range(first, periods=text.count("\n"), freq=frequency))
    assert y.dropna().tolist() == [1, 2, 3]


def test_a_workbook(tmp_path):
    path, dates = tmp_path / "book.xlsx", pd.date_range("2020-01-05", periods=3, freq="W")
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        pd.Series([1.234, NAN, 3], dates, name="kg").to_excel(book, sheet_name="Data", startrow=2)
    with pytest.raises(ValueError, match="About.*Data") as refusal:
        read_series(path)
    y = eval(calls_in(refusal)[1])
    assert list(y.index) == list(dates)
    assert_allclose(y, [1.234, NAN, 3])


@settings(max_examples=15)
@given(
    st.sampled_from(
        [("D", [7, 365.25]), ("B", [5, 260.89]), ("W", [52.18]), ("MS", [12]), ("QE", [4])]
    ),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y"]),
    st.booleans(),
    st.integers(0, 10**6),
)
def test_absent_rows_come_back_as_gaps(read, calendar, layout, newest_first, seed):
    rng, (frequency, periods) = np.random.default_rng(seed), calendar
    start = pd.Timestamp("1975-01-01") + pd.Timedelta(days=int(rng.integers(10_000)))
    y = pd.Series(
        rng.normal(0, 1000, 60).round(2), pd.date_range(start, periods=60, freq=frequency)
    )
    y.iloc[rng.integers(1, 59, 4)] = NAN
    rows = y.dropna().iloc[:: -1 if newest_first else 1]
    result = read(table(rows.index.strftime(layout), rows.tolist()))
    assert list(result.index) == list(y.index) and periods_of(result.index) == periods
    assert_allclose(result, y)


def test_a_far_stray_cell_costs_nothing(tmp_path):
    book = Workbook()
    for row in [("date", "a"), *zip(MONTHS, [1, 2, 3])]:
        book.active.append(row)
    for sheet in (book.active, book.create_sheet()):
        sheet.cell(199_000, 16_384, "x")
    book.save(tmp_path / "book.xlsx")
    assert read_series(tmp_path / "book.xlsx").tolist() == [1, 2, 3]


def test_other_columns_show_the_decimal_mark(read):
    y = read(table(MONTHS, ['"119.380","-0,11%"'] * 3, "d,a,change"), column="a")
    assert y.tolist() == [119_380] * 3


def test_the_name_describes_the_series(read):
    header = "Label;Milled grain\nid;0107\nUpdated;06/05/2025 08:45\nPeriod;"
    assert read(table(MONTHS, header=header, separator=";")).name == "Milled grain"


def test_a_stray_row_is_reported(read):
    y = read(table(pd.bdate_range("2023", "2024").union([pd.Timestamp("2023-03-04")])))
    assert y.index.freqstr == "B" and "Set aside 2023-03-04" in y.attrs["reading"]


def test_a_log_has_zeros_and_no_part_filled_period(read):
    times = pd.date_range("2024-01-01", "2024-05-03", freq="7h")
    times = times[times.month != 3].repeat(2)
    log = table(times, [f"{receipt},2.5" for receipt in range(len(times))], "time,receipt,amount")
    counts = [sum(times.month == month) for month in (1, 2, 3, 4)]
    y = read(log, total="M")
    assert y.tolist() == [2.5 * count for count in counts]
    assert list(y.attrs["set aside"]) == [pd.Timestamp("2024-05-01")]
    assert read(log, "utf-8", column="time", total="M").tolist() == counts


def test_readings_that_are_absent_are_not_zeros(read):
    hours = pd.date_range("2024-01-01 12:00", "2024-01-20 23:00", freq="h")
    hours = hours[(hours.day != 3) & ((hours.day != 5) | (hours.hour < 12))]
    y = read(table(hours, (hours.hour % 2).tolist()), total="D")
    assert_allclose(y, [12, NAN, 12, NAN, *[12] * 15])
    assert [date.day for date in sorted(y.attrs["set aside"])] == [1, 3, 5]


SUNDAYS = pd.to_datetime(["2022-01-16", "2022-02-20", "2022-03-06"])
WORKDAYS_AND_SUNDAYS = pd.bdate_range("2022-01-03", periods=51).union(SUNDAYS)
EVENTS = ["2020-01-01 09:13", "2020-01-01 17:40", "2020-01-02 09:02", "2020-01-04 18:00"]
QUARTERS = ["2019-1", "2019-2", "2019-3", "2019-4", "2020-1"]
SHOPS = ["a,1", "a,2", "a,3", "b,4", "b,5", "b,6"]
# A file, its cause, and the last date and sum that each suggested call gives.
QUESTIONS = {
    "order": (
        table(["01/01/2020", "01/02/2020", "01/03/2020"]),
        "day first or month first",
        [("2020-03-01", 33), ("2020-01-03", 33)],
    ),
    "short years": (table(["Jan 01", "Jan 02", "Jan 03"]), "no full year", [("2003-01-01", 33)]),
    "quarters": (table(QUARTERS), "quarters or months", [("2020-01-01", 60), ("2020-01-01", 60)]),
    "mark": (
        table(MONTHS, ["950", "990", "1.020"]),
        "Line 4: the mark",
        [("2020-03-01", 1941.02), ("2020-03-01", 2960)],
    ),
    "bad date": (table([*MONTHS, "2020-13", "2020-05"]), "Line 5: '2020-13'", [("2020-05-01", 47)]),
    "bad last date": (table([*MONTHS, "2020-O4"]), "Line 5: '2020-O4'", [("2020-03-01", 33)]),
    "bad first date": (table(["2019-1Z", *MONTHS]), "Line 2: '2019-1Z'", [("2020-03-01", 36)]),
    "repeat": (
        table([*MONTHS, "2020-03"]),
        "line 4 is repeated, on line 5",
        [("2020-03-01", 46), ("2020-03-01", 33.5), ("2020-03-01", 34)],
    ),
    "years and quarters": (
        table(["2017", "2018", "2019", "2020 Q1", "2020 Q2", "2020 Q3"]),
        "mix frequencies",
        [("2020-07-01", 42), ("2019-01-01", 33)],
    ),
    "long": (
        table(MONTHS * 2, SHOPS, "d,shop,n"),
        "many series.*shop",
        [("2020-03-01", 21), ("2020-03-01", 6), ("2020-03-01", 21)],
    ),
    "wide": (
        "land,2017,2018,2019\nPeru,1,2,3\nChad,4,5,6",
        "many series.*land",
        [("2019-01-01", 21), ("2019-01-01", 6), ("2019-01-01", 21)],
    ),
    "two tables": (
        table(MONTHS)
        + "\n\nReturns\n"
        + table(MONTHS, ["1,", "2,", "3,late"], "month,units 2020,note"),
        "2 tables",
        [("2020-03-01", 33), ("2020-03-01", 6)],
    ),
    "two pages": (
        table(MONTHS) + "\n\n" + table(["2020-04", "2020-05", "2020-06"], [1, 2, 3]),
        "2 tables",
        [("2020-03-01", 33), ("2020-06-01", 6), ("2020-06-01", 39)],
    ),
    "two wide tables": (
        "land,2017,2018,2019\nPeru,1,2,3\n\nland,2017,2018,2019\nPeru,4,5,6",
        "2 tables",
        [("2019-01-01", 6), ("2019-01-01", 15)],
    ),
    "columns": (table(MONTHS, ["1,2"] * 3, "d,a,b"), "from 'a', 'b'", [("2020-03-01", 3)]),
    "censored": (table(MONTHS, [3, "<1", 4]), "Line 3: '<1'", [("2020-03-01", 7)]),
    "nines": (
        table(MONTHS, [3, -999, 4]),
        "Line 3: -999",
        [("2020-03-01", 7), ("2020-03-01", -992)],
    ),
    "code": (
        table(MONTHS, [3, -200, 4]),
        "Line 3: -200",
        [("2020-03-01", 7), ("2020-03-01", -193)],
    ),
    "events": (
        table(EVENTS, [5, 9, 2, 7]),
        "unevenly",
        [("2020-01-04", 23), ("2020-01-04", 16), ("2020-01-04", 20)],
    ),
    "no numbers": (table(MONTHS, ["tea"] * 3), "plain numbers", [("2020-03-01", 3)]),
    "Sundays": (table(WORKDAYS_AND_SUNDAYS, [1] * 54), "3 rows", [("2022-03-14", 51)]),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_suggested_call_works(read, name):
    text, cause, answers = QUESTIONS[name]
    with pytest.raises(ValueError, match=cause) as refusal:
        read(text)
    results = [eval(call) for call in calls_in(refusal)]
    assert [(str(y.index[-1].date()), round(np.nansum(y), 2)) for y in results] == answers


def test_a_suggested_call_keeps_the_earlier_arguments(read):
    with pytest.raises(ValueError, match="-999") as refusal:
        read(table([*MONTHS, "2020-04"], [3, "<1", -999, 4]), missing="<1")
    assert_allclose(eval(calls_in(refusal)[0]), [3, NAN, NAN, 4])


QUARTERS_THEN_MONTHS = [
    *pd.date_range("2015", "2017", freq="QS"),
    *pd.date_range("2017-02", "2022", freq="MS"),
]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a\n1\n2\n3", "no column of dates"),
        (table(["1-01", "1-02", "1-03"]), "no column of dates with years"),
        (table(["Jan-30", "Jan-31", "Feb-01", "Feb-02"]), "no full year"),
        (table([*MONTHS, "2120-04"]), "from 2020-03-01 to 2120"),
        (table([f"2020-01-01 {hour}:00" for hour in (1, 2, 33)] + ["2020-01-01 4:00"]), "Line 4"),
        (table(QUARTERS_THEN_MONTHS), "mix frequencies"),
        (table(["2020-01-06", "2020-01-13", "2020-01-20", "2020-01-28"]), "from 2020-01-20"),
        (table(MONTHS, ["1,5"] * 3), "Line 2 has 3 cells"),
        (table(MONTHS, ["900,", "1,000,", "950,"], "d,v,note"), "Line 3 has 4 cells"),
        (table(MONTHS, ["900", "1,000", "950"], "d,v,note"), "Line 3 has 3 cells"),
        (table(MONTHS, ["1,200,"] * 3, "d,v,note"), "Line 2 has 4 cells"),
        (table(MONTHS, ["1,", '2,"late', "3,"], "d,v,note"), 'Line 3 seems to leave a " open'),
        ("1,1\n" * 200_001, "limit of 200,000 rows"),
        ("1" * 20_000_001, "limit of 20 MB"),
    ],
    ids=range(15),
)
def test_a_fault_that_needs_an_edit_is_named(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


@pytest.mark.parametrize(("zone", "first"), [("+02:00", "01:00"), ("", "03:00")])
def test_the_series_knows_whether_its_times_became_utc(tmp_path, zone, first):
    rows = [f"2021-01-14 {hour:02}:00{zone},{hour}" for hour in range(3, 9)]
    (path := tmp_path / "hours.csv").write_text("\n".join(["time,load", *rows]))
    y = read_series(path)
    assert y.attrs["in UTC"] is bool(zone) and f"{y.index[0]:%H:%M}" == first


def long_file(wide):
    rows = wide.rename_axis(index="date", columns="shop").unstack().dropna().rename("sales")
    return rows.to_csv()


def shops(frequency="MS", periods=24):
    dates = pd.date_range("2021-01-01", periods=periods, freq=frequency)
    values = np.random.default_rng(0).normal(100, 10, (periods, 3)).round(2)
    return pd.DataFrame(values, dates, ["York", "Leeds", "007"])


def assert_same_table(result, expected):
    assert list(result) == list(expected) and list(result.index) == list(expected.index)
    assert_allclose(result, expected)


@settings(max_examples=8)
@given(st.sampled_from(["D", "B", "W-FRI", "MS", "h"]), st.integers(0, 10**6))
def test_a_long_file_becomes_a_table(read, frequency, seed):
    rng, wide = np.random.default_rng(seed), shops(frequency, 60)
    wide.iloc[: rng.integers(30), 1:] = NAN
    wide.iloc[rng.integers(40, 60) :, 0] = NAN
    wide.iloc[rng.integers(1, 59, 3)] = NAN
    result = read(long_file(wide), by="Shop")
    assert_same_table(result, wide)
    assert result.index.freq is not None and "in 3 series" in result.attrs["reading"]


BAD_SERIES = {
    "not a number": table(["2021-01-01", "2021-02-01"], [1, "closed"], ""),
    "not a date": table(["2021-01-01", "soon", "2021-03-01"], header=""),
    "repeated": table(["2021-01-01"] * 2, header=""),
    "-999 looks like a code": table(shops().index[:4].date, [5, -999, 6, 7], ""),
    "no values": table(["2021-01-01"], ["NA"], ""),
    "different calendar": table(pd.date_range("2021", "2022-12").date, header=""),
    "2121": table(["2021-01-01", "2021-02-01", "2121-03-01"], header=""),
}


@pytest.mark.parametrize("cause", BAD_SERIES)
def test_one_bad_series_does_not_stop_the_rest(read, cause):
    text = long_file(shops()).rstrip() + BAD_SERIES[cause].replace("\n", "\nHull,")
    result = read(text, by="shop")
    assert_same_table(result, shops())
    assert re.search(f"Left out the series 'Hull'.*{cause}", result.attrs["reading"])


def test_a_shop_that_opens_at_weekends_keeps_them(read):
    wide = shops("D", 70)
    wide.iloc[wide.index.day_of_week > 4, 1:] = NAN
    assert_same_table(read(long_file(wide), by="shop"), wide)


def test_a_fault_of_most_series_is_refused_with_its_remedy(read):
    cells = [f"{shop},{item},{n}" for n, (shop, item) in enumerate(["ax", "ay", "bx", "by"])]
    text = table(np.repeat(MONTHS, 4), cells * 3, "d,shop,item,n")
    with pytest.raises(ValueError, match="'shop' and 'item'") as refusal:
        read(text, by="shop")
    assert eval(calls_in(refusal)[0]).sum().to_dict() == {
        "a / x": 0,
        "a / y": 3,
        "b / x": 6,
        "b / y": 9,
    }
    assert read(text, by="shop", where={"item": "y"}).sum().to_dict() == {"a": 3, "b": 9}
    assert read(text, by="shop", total="M").sum().to_dict() == {"a": 3, "b": 15}


def test_a_table_that_is_nearly_all_gaps_is_refused(read):
    days = pd.date_range("2000", periods=4500).date
    with pytest.raises(ValueError, match="4,500 series of 4,500 periods are over the limit"):
        read(table(days, header="date,receipt"), by="receipt", total="D")


def till():
    rng, days = np.random.default_rng(0), pd.date_range("2023", "2024-12-31")
    log = pd.DataFrame({"date": days.repeat(2), "item": rng.choice(["tea", "jam"], 2 * len(days))})
    log = log.assign(year=log.date.dt.year, price=rng.uniform(1, 9, len(log)).round(2))
    return log[(log.item == "tea") | log.date.between("2023-02", "2024-11-30")]


@pytest.mark.parametrize("how", ["sum", "mean", "last"])
def test_each_series_of_a_log_runs_to_the_ends_of_the_file(read, how):
    log, options = till(), {"column": "price", "total": "M", "how": how}
    expected = log.groupby([pd.Grouper(key="date", freq="MS"), "item"]).price.agg(how).unstack()
    expected = {"sum": expected.fillna(0), "mean": expected, "last": expected.ffill()}[how]
    text = log.to_csv(index=False)
    assert_same_table(read(text, by="item", **options), expected[["tea", "jam"]])
    assert_allclose(read(text, where={"item": "jam"}, **options), expected.jam)
    assert_allclose(read(text, where={"item": "jam", "year": 2024}, **options), expected.jam[12:])


def test_daily_sales_that_stop_are_zeros_but_readings_that_stop_are_gaps(read):
    wide = shops("D", 120)
    wide.loc["2021-04":, "York"] = NAN
    for values, april in [(wide.round(), 0), (wide, NAN), (wide.round() % 3, NAN)]:
        y = read(long_file(values), where={"shop": "York"}, total="M")
        assert_allclose(y, [*values.York.resample("MS").sum()[:3], april])


@pytest.mark.parametrize("order", [1, -1])
def test_a_balance_stays_as_it_was_on_a_day_with_no_row(read, order):
    days = ["2024-06-03", "2024-06-03", "2024-06-04", "2024-06-04", "2024-06-07"]
    y = read(table(days[::order], [30, 50, 45, 20, 60][::order]), total="D", how="last")
    assert y.tolist() == [50, 20, 20, 20, 60] and "2 periods with no row" in y.attrs["reading"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"how": "last"}, "needs a period"),
        ({"total": "M", "how": "max"}, "how must be"),
        ({"total": "often"}, "total must be"),
        ({"total": "Y"}, "fewer than 3 periods"),
        ({"total": "s"}, "over 1,000,000 periods"),
        ({"decimal": ";"}, "decimal must be"),
        ({"where": "a"}, "where must be"),
        ({"by": "shop"}, "no column called 'shop'"),
    ],
)
def test_a_bad_argument_is_named(read, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(table(MONTHS), **options)


def test_a_heading_chooses_between_tables(read):
    text = table(MONTHS) + "\n\n" + table(MONTHS, [1, 2, 3], "date,returns")
    assert read(text, column="returns").tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="table must be a whole number from 1 to 2"):
        read(text, table=3)


@pytest.mark.parametrize("layout", ["{}{:02}", "{}M{:02}", "{},{}"])
def test_month_13_is_the_whole_year(read, layout):
    dates = [layout.format(year, 13) for year in range(1950, 1973)]
    dates += [layout.format(year, month) for year in (1973, 1974) for month in range(1, 14)]
    header = "year,month,sales" if "," in layout else "when,sales"
    y = read(table(dates, [*[12] * 23, *([1] * 12 + [12]) * 2], header))
    assert y.to_dict() == dict.fromkeys(pd.date_range("1973", "1974-12", freq="MS"), 1)
    assert y.name == "sales" and "month 13" in y.attrs["reading"]


@pytest.mark.parametrize(("mean", "sd"), [(315, 5), (0, 1), (0, 8)])
def test_a_code_that_marks_most_values_is_named(read, mean, sd):
    rng = np.random.default_rng(0)
    values = rng.normal(mean, sd, 300).round(1)
    values[rng.choice(300, 195, replace=False)] = -9.99
    with pytest.raises(ValueError, match="-9.99 looks like a code") as refusal:
        read(table(pd.date_range("2020", periods=300).date, values.tolist()))
    assert_allclose(eval(calls_in(refusal)[0]), np.where(values == -9.99, NAN, values))


def test_a_broken_print_title_does_not_matter(tmp_path):
    book = Workbook()
    for row in [("date", "a"), *zip(MONTHS, [1, 2, 3])]:
        book.active.append(row)
    book.active.print_title_rows = "1:1"
    book.save(tmp_path / "sound.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "sound.xlsx") as sound,
        zipfile.ZipFile(tmp_path / "broken.xlsx", "w") as broken,
    ):
        assert b"'Sheet'!$1:$1" in sound.read("xl/workbook.xml")
        for name in sound.namelist():
            broken.writestr(name, sound.read(name).replace(b"'Sheet'!$1:$1", b"#N/A"))
    assert read_series(tmp_path / "broken.xlsx").tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("separator", "value", "mark"),
    [(";", "1,5", ","), (";", "1.5", "."), (";", "2", ","), (",", "2", "."), ("\t", "1,5", ",")],
)
def test_the_series_knows_how_its_file_was_written(read, separator, value, mark):
    y = read(table(MONTHS, [value] * 3, f"date{separator}sales", separator))
    assert (y.attrs["separator"], y.attrs["decimal"]) == (separator, mark)


def test_the_name_says_when_values_are_per_cent(read):
    assert read(table(MONTHS, ["5%", "6 %", "7%"], "d,share")).name == "share (%)"
    assert read(table(MONTHS, ["5%", "6%", "7%"], "d,% full")).name == "% full"
    shares = read(table(MONTHS, ["a,5%"] * 3, "d,shop,share"), by="shop")
    assert list(shares) == ["a"] and shares.attrs["name"] == "share (%)"


def test_an_item_that_sold_once_has_zeros_in_other_periods(read):
    text = table([*MONTHS, *MONTHS, "2020-02"], [*["tea,1"] * 6, "jam,5"], "d,item,n")
    assert read(text, where={"item": "jam"}, total="M").tolist() == [0, 5, 0]


def test_a_wide_table_can_be_totalled(read):
    text = "land,2017,2018,2019\nPeru,1,2,3\nChad,4,5,6"
    assert read(text, where={"land": "Chad"}, total="Y").tolist() == [4, 5, 6]
    assert read(text, by="land", total="Y").sum().to_dict() == {"Peru": 6, "Chad": 15}


def test_a_slip_in_a_name_does_not_split_a_series(read):
    text = long_file(shops()).replace("Leeds", "leeds", 1).replace("York", "York.", 1)
    assert_same_table(read(text, by="shop"), shops())
    assert_allclose(read(text, where={"shop": "Leeds"}), shops().Leeds)
    assert list(read(long_file(shops()).replace("York", "LEEDS"), by="shop"))[:2] == [
        "LEEDS",
        "Leeds",
    ]


def test_a_fault_in_over_half_of_the_series_stops_the_reading(read):
    text = table(np.repeat(MONTHS, 3), ["a,1", "b,<1", "c,<1"] * 3, "d,shop,n")
    with pytest.raises(ValueError, match="'<1' is not a number"):
        read(text, column="n", by="shop")


def test_the_report_shows_a_clear_date_a_row_pasted_twice_and_an_empty_end(read):
    days = list(pd.date_range("2020-01-20", "2020-02-03").strftime("%d/%m/%Y"))
    y = read(table([days[0], *days], [0, *range(14), "NA"]))
    assert_allclose(y, [*range(14), NAN])
    for words in ("'31/01/2020' as 2020-01-31", "Left out line 3", "last rows have no value"):
        assert words in y.attrs["reading"]


def test_a_sum_needs_nine_tenths_of_a_period_but_a_last_value_does_not(read):
    hours = pd.date_range("2024-01-01 12:00", "2024-01-14 23:00", freq="h")
    hours = hours[~((hours.day == 3) & (hours.hour < 2) | (hours.day == 4) & (hours.hour < 3))]
    text = table(hours, hours.hour.tolist())
    assert_allclose(read(text, total="D"), [276, 275, NAN, *[276] * 10])
    assert read(text, total="D", how="last").tolist() == [23] * 14


def test_totals_of_working_days_have_no_weekends_and_their_weeks_start_on_monday(read):
    days = pd.bdate_range("2024-01-01", periods=30)
    text = table(days.date, (days.day_of_week + 0.5).tolist())
    assert list(read(text, total="D").index) == list(days)
    assert read(text, total="W").to_dict() == dict.fromkeys(days[::5], 12.5)


def test_sparse_rows_are_a_log_even_if_no_day_has_two(read):
    sales = pd.Series(np.arange(60.0) % 7 + 0.5, pd.date_range("2024", periods=60))
    sales.iloc[np.random.default_rng(0).choice(np.arange(1, 59), 24, replace=False)] = 0
    rows = sales[sales > 0]
    assert_allclose(read(table(rows.index.date, rows.tolist()), total="D"), sales)


def test_the_only_negative_value_may_be_a_code_even_if_it_is_near_the_others(read):
    with pytest.raises(ValueError, match="-99 looks like a code"):
        read(table([*MONTHS, "2020-04"], [10, -99, 900, 500]))
