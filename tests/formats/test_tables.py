import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pii.cells import Edit, apply_edits
from spacy_pii.detect.fields.headers import familiarity
from spacy_pii.errors import InputError
from spacy_pii.formats.records import MAX_RECORD
from spacy_pii.formats.tables import read_table, write_cell


def read(text, **options):
    return list(read_table([text], "t.csv", familiarity=familiarity, **options))


def rows(text, **options):
    records = read(text, **options)
    assert "".join(record.raw for record in records) == text
    return [{cell.path[0]: cell.text.strip() for cell in r.cells} for r in records if r.is_data]


@pytest.mark.parametrize(
    "text",
    [
        "who,what,n\nAnn,tea,1\nBo,milk,2\n",
        "who;what;n\r\nAnn;tea;1\r\nBo;milk;2",
        "who\twhat\tn\rAnn\ttea\t1\rBo\tmilk\t2\r",
        '"who", "what", "n"\n"Ann", "tea" ,1\nBo, milk, 2\n',
        "sep=|\nwho|what|n\nAnn|tea|1\nBo|milk|2\n",
        "Drinks, by person\n\nwho,what,n\nAnn,tea,1\n\n  \n,,\nBo,milk,2\n,,\n",
        "Drinks;;\nDate;2024-01-31;\n;;\nwho;what;n\nAnn;tea;1\nBo;milk;2\n",
        "who,what,n,\nAnn,tea,1,\nBo,milk,2\n",
    ],
)
def test_every_way_to_save_a_table_reads_the_same(text):
    assert rows(text) == [{"who": "Ann", "what": "tea", "n": "1"}, {"who": "Bo", "what": "milk", "n": "2"}]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (",name\n0,Ann\n", {"column 1": "0", "name": "Ann"}),
        ("Exported by,Bo\n\nname,phone\nAnn,1\n", {"name": "Ann", "phone": "1"}),
        ("Person,Contact\nfirst name,mobile\nAnn,1\n", {"first name": "Ann", "mobile": "1"}),
        ("role,level\nPatient,high\n", {"role": "Patient", "level": "high"}),
        ("who;sum\nAnn;1,50\nBo;2,50\n", {"who": "Ann", "sum": "1,50"}),
        ("note\nhello\n", {"note": "hello"}),
    ],
)
def test_the_header_is_found(text, first):
    assert rows(text)[0] == first


def test_an_ambiguous_delimiter_is_named_and_can_be_given():
    text = "a,b;c\n1,2;3\n"
    with pytest.raises(InputError, match=r"commas and semicolons.*--delimiter"):
        read(text)
    assert rows(text, delimiter=";") == [{"a,b": "1,2", "c": "3"}]


def test_the_header_line_can_be_given():
    assert rows("a,b\nc,d\n1,2\n", header_line=2) == [{"c": "1", "d": "2"}]
    assert rows("1,2\n", header_line=0) == [{"column 1": "1", "column 2": "2"}]
    with pytest.raises(InputError, match="--header-line"):
        read("a,b\n", header_line=4)


@pytest.mark.parametrize(
    ("body", "lines", "cause"),
    [
        ("1,2,3\n", (3, 3), "has 3 cell"),
        ("1\n", (3, 3), "has 1 cell"),
        ('1,"a "b" c"\n', (3, 3), "closing quote"),
        ('1,"open\n', (3, 4), "never closed"),
    ],
)
def test_a_broken_row_has_its_lines_and_no_text(body, lines, cause):
    [broken] = [record for record in read(f"a,b\nx,y\n{body}z,w\n") if record.fault]
    assert (broken.line, broken.last_line) == lines and cause in broken.fault and not broken.raw


@pytest.mark.parametrize("endless", ["x" * 65_536, ("x" * 1023 + "\n") * 64])
def test_an_endless_row_is_refused_at_the_limit(endless):
    def chunks():
        yield 'a,b\n1,"'
        yield from [endless] * (MAX_RECORD // len(endless) + 2)
        raise AssertionError("read past the limit")

    with pytest.raises(InputError, match=r"t\.csv:2: .* limit"):
        list(read_table(chunks(), "t.csv"))


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.text('ab ,;"\r\n', max_size=5).map("x".__add__), min_size=3, max_size=3), max_size=4),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sets(st.sampled_from("pqr"), max_size=2),
    st.integers(1, 9),
)
def test_cells_and_cuts_agree_with_the_csv_module(table, quoting, dropped, size):
    csv.writer(saved := io.StringIO(), quoting=quoting).writerows(table := [list("pqr"), *table])
    chunks = [saved.getvalue()[i : i + size] for i in range(0, saved.tell(), size)]
    records = list(read_table(chunks, "t", delimiter=",", header_line=1, is_dropped=lambda path: path[0] in dropped))
    assert [[cell.text for cell in record.cells] for record in records] == table
    cut = "".join(apply_edits(record.raw, record.cuts) for record in records)
    kept = [[text for name, text in zip("pqr", row, strict=True) if name not in dropped] for row in table]
    assert list(csv.reader(io.StringIO(cut, newline=""))) == kept


@pytest.mark.parametrize(
    ("old", "new", "written"),
    [
        ("Ann", "=A1", "'=A1"),
        ("Ann", " -2+3", "' -2+3"),
        ("Ann", "@SUM(1)", "'@SUM(1)"),
        ("+49 30 1", "+cmd|x!A0", "'+cmd|x!A0"),
        ("+1 (312) 555", "+1 (312) 988", "+1 (312) 988"),
        ("@ann", "@bo", "@bo"),
        ("Ann", 'a,"b"', '"a,""b"""'),
    ],
)
def test_what_we_write_is_one_cell_and_no_formula(old, new, written):
    assert write_cell(old, old, [Edit(0, len(old), new)], ",") == written
