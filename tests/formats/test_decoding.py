import io

import pytest

from spacy_pii.errors import InputError, SettingError
from spacy_pii.formats.decoding import encode, read_text

FORMS = [("utf-8", ""), ("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")]
SHORT = ["", "é", "ß", "€5", "°", "Åsa", "Zoë\r\n", "Núñez;José", "“x”", "ÀÉÎÕÜ", "½ × ¼", "\x1b[31mÉ\x1b[0m"]

LETTERS = {
    "cp1252": "Chère Madame Lefèvre, votre rendez-vous à Besançon est déplacé au 3 février.",
    "mac-roman": "El señor José Muñoz Peña vive en León. Ayer llamó a María Ibáñez.",
    "cp850": "Frau Bärbel Müller aus Köln läßt grüßen und bittet um Rückruf.",
    "cp1250": "Pani Małgorzata Wójcik zgłosiła się wczoraj do szpitala w Łodzi z bólem głowy.",
    "cp1251": "Уважаемый Сергей Иванович, ваша запись к врачу перенесена на пятницу.",
    "cp1253": "Ο κύριος Νίκος Παπαδόπουλος εισήχθη χθες στο νοσοκομείο της Αθήνας.",
    "cp1254": "Sayın Ayşe Yılmaz, İstanbul'daki randevunuz yarın öğleden sonraya alınmıştır.",
    "cp1256": "وصل السيد محمد عبد الله إلى المستشفى في القاهرة صباح أمس.",
    "cp932": "山田太郎さんは昨日、東京の病院で診察を受けました。",
    "cp949": "김민수 씨는 어제 서울에 있는 병원에서 진료를 받았습니다.",
    "gb18030": "王小明先生昨天在北京的医院接受了检查，结果一切正常。",
    "big5hkscs": "陳大文先生昨天在台北的醫院接受了檢查，結果一切正常。",
}


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def read(data, encoding=None, stream=io.BytesIO, code_pages=()):
    file = read_text(stream(data), "in.txt", encoding, code_pages)
    return file.encoding, file.bom, "".join(file.chunks)


@pytest.mark.parametrize(("encoding", "bom"), FORMS)
@pytest.mark.parametrize("text", SHORT)
def test_short_and_accented_text_is_read_rightly(text, encoding, bom):
    assert read((bom + text).encode(encoding)) == (encoding if text or bom else "utf-8", bom, text)


@pytest.mark.parametrize(
    ("start", "unit", "end", "encoding"),
    [
        ("a", "é", "", "utf-8"),
        ("a" * (2**20 - 1), "é", "", "utf-8"),
        ("\ufeff", "😀", "", "utf-16-le"),
        ("", "ab\n", "Zoë", "cp1252"),
    ],
    ids=["utf-8", "first accent at the edge", "utf-16", "late accent"],
)
def test_a_long_file_is_not_misjudged_by_where_the_sample_ends(start, unit, end, encoding):
    text = start + unit * 600_000 + end
    found, bom, rest = read(text.encode(encoding))
    assert found == encoding and (bom + rest == text) is True


def test_a_pipe_with_a_late_accent_asks_for_the_encoding():
    data = b"ab\n" * 400_000 + b"Zo\xeb."
    with pytest.raises(InputError, match="--encoding"):
        read(data, stream=Pipe)
    assert read(data, "cp1252", Pipe)[2].endswith("Zoë.")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        (b"PK\x03\x04", "an Office file"),
        (b"{\\rtf1 Anna}", "RTF"),
        (b"ok\nab\x00", "binary: line 2"),
        ("Anna".encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        (b"\x81\x8d\xff", "--encoding"),
    ],
)
def test_what_is_not_text_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_a_given_encoding_wins_and_must_exist():
    assert read("Dvořák".encode("cp1250"), "cp1250")[2] == "Dvořák"
    for wrong in ("klingon", "base64"):
        with pytest.raises(SettingError):
            read(b"a", wrong)


def test_a_replacement_is_made_to_fit_or_refused():
    assert encode("Jörg Weiß", "ascii", "in.txt") == b"Jorg Weiss"
    with pytest.raises(InputError, match="does not fit cp1252"):
        encode("█", "cp1252", "in.txt")


@pytest.mark.parametrize("padding", [0, 65_536 - 13, 1 << 20])
def test_utf_8_after_windows_1252_is_refused(padding):
    data = "Zoë\n".encode("cp1252") + b"." * padding + "contraseña: x\n".encode()
    with pytest.raises(InputError, match="mixes UTF-8"):
        read(data)
    assert read(data, "cp1252")[0] == read("„groß“ «CAFÉ»".encode("cp1252"))[0] == "cp1252"


@pytest.mark.parametrize("before", ["", "id,note\n" * 5000, "id,note\n" * 300_000], ids=["short", "long", "megabytes"])
@pytest.mark.parametrize("encoding", LETTERS)
def test_each_code_page_is_recognised_after_any_amount_of_ascii(encoding, before):
    found, _, text = read((before + LETTERS[encoding]).encode(encoding))
    assert (found, text.removeprefix(before)) == (encoding, LETTERS[encoding])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,note\nŁukasz Żółć,Herr Łukasz Żółć rief an\n", "cp1250"),
        ("name,city\nJörg Müller,Köln\n", "cp1252"),
        ("nombre;ciudad\nIñaki Muñoz;A Coruña\n", "cp1252"),
        ("navn\nSøren Kjær\n", "cp1252"),
        ("nom\nHélène Lemaître\n", "cp1252"),
        ("GIF89a,Jörg\n", "utf-8"),
        ("<meta charset=windows-1251>\nJörg\n", "utf-8"),
        (f"\x1b[31m{LETTERS['cp1251']}\x1b[0m\n", "cp1251"),
    ],
)
def test_a_few_words_are_enough(text, encoding):
    assert read(text.encode(encoding)) == (encoding, "", text)


def test_code_pages_narrow_the_guess_but_leave_unicode():
    assert read("Kuča".encode("cp1250"))[2] == "Kuèa"
    for encoding in ("cp1250", "utf-8", "utf-16"):
        assert read("Kuča".encode(encoding), code_pages=["cp1250"])[2] == "Kuča"


@pytest.mark.parametrize("encoding", LETTERS)
@pytest.mark.parametrize("lines", [1, 30_000])
def test_a_file_in_utf_8_and_a_code_page_is_refused(encoding, lines):
    line = LETTERS[encoding] + "\n"
    for first, second in [(encoding, "utf-8"), ("utf-8", encoding)]:
        with pytest.raises(InputError, match=r"mixes UTF-8|throughout"):
            read(line.encode(first) * lines + line.encode(second))


@pytest.mark.parametrize("encoding", ["cp1251", "cp1253", "cp932", "cp949"])
def test_a_latin_surrogate_fits_any_code_page(encoding):
    assert encode("Kühnert Lebœuf Weiß", encoding, "in.txt").decode(encoding) == (
        "Kuhnert Lebœuf Weiß" if encoding == "cp949" else "Kuhnert Leboeuf Weiss"
    )


def test_japanese_with_escape_sequences_is_not_taken_for_ascii():
    data = LETTERS["cp932"].encode("iso2022-jp")
    with pytest.raises(InputError, match="--encoding iso2022-jp"):
        read(data)
    assert read(data, "iso2022-jp")[2] == LETTERS["cp932"]
