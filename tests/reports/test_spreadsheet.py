import csv

import pytest

from vcod.reports.spreadsheet import write_csv


def written(tmp_path, header, row):
    write_csv(tmp_path / "table.csv", header, [row])
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+2", "@SUM(A1)", " =1", "\t1"])
def test_formulas_stay_text_in_headers_and_cells(tmp_path, formula):
    assert written(tmp_path, [formula], [formula]) == [[f"'{formula}"]] * 2


def test_other_cells_are_unchanged(tmp_path):
    row = ['蟹, "é"\nnext', -1.5, None, "a=b"]
    assert written(tmp_path, list("abcd"), row)[1] == ['蟹, "é"\nnext', "-1.5", "", "a=b"]
