import csv

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklaffect.datasets import load_table

CLEAN = "path,label,speaker,score\nwav/a.wav,nan,03,1.5\nwav/é b.wav,NA,10,2\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wav").mkdir()
    for name in ("a.wav", "é b.wav"):
        (tmp_path / "wav" / name).touch()
    return tmp_path


def load(folder, content, *args, **options):
    (folder / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_table(folder / "t.csv", *args, **options)


def test_text_stays_text_and_numbers_become_numbers(folder):
    corpus = load(folder, CLEAN)
    assert corpus.data.tolist() == [str(folder / "wav/a.wav"), str(folder / "wav/é b.wav")]
    assert (corpus.target.tolist(), corpus.groups.tolist()) == (["nan", "NA"], ["03", "10"])
    assert load(folder, CLEAN, "score").target.tolist() == [1.5, 2]
    assert load(folder, CLEAN, "speaker").target.tolist() == ["03", "10"]
    assert load(folder, "path,label\nwav/a.wav,1\nwav/a.wav,2").target.tolist() == [1, 2]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        CLEAN.replace("1.5", '"1,5"'),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("1.5", "\uff11\uff0e\uff15").replace("NA", "NA\0"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , ").replace("label", "LABEL").replace("path", " File Name"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "My recordings; by label, speaker\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("1.5\n", "1.5\npath,label,speaker,score\n"),
        CLEAN.replace("wav/", ".\\wav\\"),
        CLEAN.replace("wav/", "C:\\study\\wav\\"),
    ],
)
def test_a_table_as_people_save_it_equals_the_clean_one(folder, content):
    pd.testing.assert_frame_equal(load(folder, content).frame, load(folder, CLEAN).frame)


def test_a_spreadsheet_equals_the_clean_table(folder):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    rows = [
        ["Title"],
        [],
        ["Path", "Label ", "Speaker", "Score"],
        ["wav/a.wav", "nan", "03", 1.5],
        ["wav/é b.wav", "NA", 10, 2],
    ]
    for sheet in ("first", "second"):
        book.create_sheet(sheet)
        for row in rows:
            book[sheet].append(row)
        book.save(folder / f"{sheet}.xlsx")
    pd.testing.assert_frame_equal(load_table(folder / "first.xlsx").frame, load(folder, CLEAN).frame)
    with pytest.raises(ValueError, match="first, second"):
        load_table(folder / "second.xlsx")
    assert len(load_table(folder / "second.xlsx", sheet="second").data) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("NA", "").replace("\n", "\n\n"), "label .* missing in rows 5"),
        (CLEAN.replace("NA", "NAN"), r"'nan' \(rows 2\) and 'NAN' \(rows 3\)"),
        (CLEAN.replace("10", "3"), "speakers differ"),
        (CLEAN.replace("wav/", "x/"), r"x/a.wav \(row 2\), x/é b.wav \(row 3\)"),
        (CLEAN.replace("wav/a", "C:\\x\\wav\\a").replace("wav/", "C:\\y\\wav\\"), "don't exist"),
        (CLEAN.replace("label", "lable"), "Did you mean 'lable'"),
        (CLEAN.replace("speaker", "Speaker ID"), "groups='speaker_id'"),
        (CLEAN.replace("score", "Label"), "two columns"),
        (CLEAN.replace("1.5", "1,5"), "rows 2 have more cells"),
        (CLEAN.encode("cp1252"), "encoding"),
        ("path;label\nwav/a.wav;1,500\nwav/a.wav;2", "decimals or thousands"),
        ("path,label\nwav/a.wav,1.5\nwav/a.wav,2.5\nwav/a.wav,n/a", "except in rows 4"),
        ("path,label\nwav/a.wav,1\nwav/a.wav,#N/A\nwav/a.wav,2", "except in rows 3"),
        ("path,label\n", "no rows"),
        ("", "empty"),
    ],
)
def test_an_ambiguous_table_names_the_cause(folder, content, message):
    with pytest.raises(ValueError, match=message):
        load(folder, content)


def test_other_columns_and_encodings_can_be_named(folder):
    content = "Clip,Mood,Actor\nwav/a.wav,Ärger,7\n".encode("cp1252")
    corpus = load(folder, content, target="Mood", groups="actor", encoding="cp1252")
    assert (corpus.target.tolist(), corpus.frame["speaker"].tolist()) == (["Ärger"], ["7"])
    assert load(folder, "path,label\nwav/a.wav,sad").groups is None


@given(st.from_regex(r"[a-z=<$'\"][a-z0-9 ,;|\t\n\"=<]{0,8}[a-z\"]", fullmatch=True), st.sampled_from(",;\t"))
def test_any_label_survives_any_delimiter(folder, label, delimiter):
    with (folder / "t.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["label", "path"], [label, "wav/a.wav"]])
    assert load_table(folder / "t.csv").target.tolist() == [label]


def test_a_name_that_macos_listed_is_found(tmp_path):
    (tmp_path / "\u00e9.wav").touch()
    (tmp_path / "table.csv").write_text("path,label\ne\u0301.wav,sad\n", "utf-8")
    assert (tmp_path / "\u00e9.wav").samefile(load_table(tmp_path / "table.csv").data[0])
