"""PDF files and images. Outputs are read by pypdf and Tesseract, not by the code under test."""

import io
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pypdf
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps, PngImagePlugin
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from spacy_pii.cells import Edit
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Options
from spacy_pii.formats.pages import formats, ocr, painting
from spacy_pii.formats.pages.layout import Patch, Word, edit_words
from spacy_pii.lang import REGIONS, language

MAIL = "marwick@fernmail.org"
LINE = f"Please write to {MAIL} about the claim"
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


def pdf(draw=lambda canvas: None, line=LINE, **options):
    canvas = Canvas(data := io.BytesIO(), pagesize=(400, 200), **options)
    draw(canvas)
    canvas.setFillColor("black")
    canvas.drawString(20, 170, line)
    canvas.save()
    return data.getvalue()


def picture(line=LINE):
    image = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(image).text((30, 70), line, fill="black", font=ImageFont.load_default(30))
    return image


def saved(image, kind, **options):
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def rendered(data):
    return pypdfium2.PdfDocument(data)[0].render(scale=2.5).to_pil().convert("RGB")


def seen(image):
    command = ["tesseract", "stdin", "stdout", "--psm", "6"]
    env = {"OMP_THREAD_LIMIT": "1", "PATH": str(Path(shutil.which("tesseract")).parent)}
    return subprocess.run(command, input=saved(image, "PNG"), capture_output=True, check=True, env=env).stdout.decode()


def text_of(data):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data), True).pages).split())


def convert(data, format=formats.Pdf, **options):
    """Replace the address, and return the output, the text that was examined, and the format."""
    document = format(io.BytesIO(data), "a", Options(**options))
    pieces = list(document.read())
    starts = ([at for at in range(len(piece.text)) if piece.text.startswith(MAIL, at)] for piece in pieces)
    edits = ([[Edit(at, at + len(MAIL), "tolliver@example.com") for at in each]] for each in starts)
    document.write(zip(pieces, edits, strict=True), target := io.BytesIO())
    return target.getvalue(), "".join(piece.text for piece in pieces), document


def test_a_pdf_gets_the_surrogate_of_a_text(cli, surrogate):
    done = cli("anonymize a.pdf -o b.pdf", {"a.pdf": pdf()})
    assert done.status == 0, done.err
    assert text_of(Path("b.pdf").read_bytes()) == LINE.replace(MAIL, surrogate(MAIL, "EMAIL"))
    assert '"place": "page 1"' in cli("detect a.pdf").out


@needs_tesseract
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_pixels_are_replaced_on_a_turned_and_cropped_page(rotation):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf()))
    writer.pages[0].rotate(rotation).cropbox = pypdf.generic.RectangleObject((10, 90, 380, 195))
    writer.write(data := io.BytesIO())
    output, *_ = convert(data.getvalue())
    shown = seen(rendered(output).rotate(rotation, expand=True))
    assert "tolliver@example.com about the claim" in shown and "marwick" not in shown


def test_nothing_but_the_visible_page_survives():
    def plant(canvas):
        canvas.setAuthor("Quillfeather")
        canvas.bookmarkPage("top")
        canvas.addOutlineEntry("Quillfeather", "top")
        canvas.textAnnotation("Quillfeather", Rect=(350, 10, 370, 30))
        canvas.linkURL("https://example.org/Quillfeather", (0, 0, 9, 9))
        canvas.drawString(20, 900, "Quillfeather")
        canvas.drawString(20, 100, "Quillfeather")
        canvas.rect(10, 90, 200, 30, fill=1)
        canvas.setFillColor("white")
        canvas.drawString(20, 60, "Quillfeather")
        canvas.saveState()
        canvas.drawString(20, 170, "Quillfeather", mode=3)
        canvas.restoreState()
        canvas.translate(0, -20)

    writer = pypdf.PdfWriter(io.BytesIO(pdf(plant)), incremental=True)
    writer.add_attachment("Quillfeather.txt", b"Quillfeather")
    writer.write(data := io.BytesIO())
    output, _, document = convert(data.getvalue())
    reader = pypdf.PdfReader(io.BytesIO(output))
    objects = [reader.get_object(number) for number in range(1, reader.trailer["/Size"])]
    unpacked = output + b"".join(each.get_data() for each in objects if hasattr(each, "get_data"))
    assert b"Quillfeather" not in unpacked and b"marwick" not in unpacked
    assert text_of(output) == LINE.replace(MAIL, "tolliver@example.com")
    assert document.left_out == {"hidden words": 4, "annotations": 2, "attachments": 1, "other parts": 2}
    assert "tolliver@example.com" in "".join(document.unpack(io.BytesIO(output)))


@needs_tesseract
def test_a_form_value_is_replaced():
    output, *_ = convert(pdf(lambda canvas: canvas.acroForm.textfield(value=MAIL, x=20, y=90, width=250), "Mail"))
    assert "tolliver@example.com" in text_of(output) and "marwick" not in text_of(output) + seen(rendered(output))


def test_an_annotated_page_keeps_the_size_that_it_inherits():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(lambda canvas: canvas.acroForm.textfield(value="Yes"))))
    writer.root_object["/Pages"][pypdf.generic.NameObject("/MediaBox")] = writer.pages[0].pop("/MediaBox")
    writer.write(data := io.BytesIO())
    assert rendered(convert(data.getvalue())[0]).size == (1000, 500)


@needs_tesseract
def test_letters_that_are_drawn_as_shapes_are_read():
    def draw(canvas):
        image = picture().convert("L")
        for y, x in ((y, x) for y in range(60, 120) for x in range(image.width) if image.getpixel((x, y)) < 128):
            canvas.rect(x * 0.36, 108 - y * 0.36, 0.3, 0.3, stroke=0, fill=1)

    output, examined, _ = convert(pdf(draw, "A drawing"))
    assert "fernmail" in examined and "marwick" not in seen(rendered(output))


@pytest.mark.parametrize(("keep", "colour"), [(False, (200, 200, 200)), (True, (255, 0, 0))])
def test_a_picture_is_grey_unless_it_is_kept(keep, colour):
    def draw(canvas):
        canvas.beginForm("inner")
        canvas.drawImage(ImageReader(Image.new("RGB", (9, 9), "red")), 20, 20, 80, 80)
        canvas.endForm()
        canvas.doForm("inner")

    output, _, document = convert(pdf(draw), keep_pictures=keep)
    assert rendered(output).getpixel((150, 350)) == colour and document.left_out["pictures"] == (not keep)


def test_a_watermark_hides_no_text():
    def draw(canvas):
        canvas.drawString(20, 50, "Under the mark")
        canvas.drawImage(ImageReader(Image.new("RGBA", (9, 9), (255, 0, 0, 40))), 10, 20, 200, 80, mask="auto")

    assert "Under the mark" in text_of(convert(pdf(draw))[0])


@needs_tesseract
def test_a_scan_is_read_from_its_pixels():
    output, _, document = convert(saved(picture(), "PDF"))
    assert "tolliver@example.com" in text_of(output)
    assert "marwick" not in seen(rendered(output)) + "".join(document.unpack(io.BytesIO(output)))


@needs_tesseract
@pytest.mark.parametrize(("kind", "angle"), [("PNG", 0), ("PNG", 90), ("JPEG", 180), ("TIFF", 270)])
def test_an_image_is_painted_over_and_loses_its_metadata(kind, angle):
    exif, notes, image = Image.Exif(), PngImagePlugin.PngInfo(), picture().rotate(angle, expand=True)
    exif[315] = "Quillfeather"
    notes.add_text("Author", "Quillfeather")
    more = {"save_all": True, "append_images": [Image.new("1", (50, 50), 1)]} if kind == "TIFF" else {}
    data = saved(image, kind, exif=exif, pnginfo=notes, comment="Quillfeather", **more)
    output, *_ = convert(data, formats.Scan)
    result = Image.open(io.BytesIO(output))
    assert b"Quillfeather" in data and b"Quillfeather" not in output
    assert (result.format, result.size, getattr(result, "n_frames", 1)) == (kind, image.size, 1 + bool(more))
    shown = seen(result.rotate(-angle, expand=True))
    assert "tolliver" in shown and "marwick" not in shown


@needs_tesseract
def test_an_illegible_image_is_refused():
    with pytest.raises(InputError, match="page 1 cannot be read well enough"):
        convert(saved(picture().resize((110, 25)).resize((330, 75), Image.Resampling.NEAREST), "PNG"), formats.Scan)


def test_without_tesseract_only_a_scan_is_refused(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "tolliver" in text_of(convert(pdf(lambda canvas: canvas.grid([20, 90, 200], [20, 40, 60])))[0])
    with pytest.raises(InputError, match="apt install tesseract-ocr"):
        convert(saved(picture(), "PDF"))


@pytest.mark.parametrize(
    ("make", "format", "message"),
    [
        (lambda: pdf(encrypt="secret"), formats.Pdf, "is encrypted"),
        (lambda: pdf()[:300], formats.Pdf, "is damaged"),
        (lambda: b"", formats.Pdf, "is damaged"),
        (lambda: pdf(lambda canvas: canvas.setPageSize((14_000, 14_000))), formats.Pdf, "50,000,000 pixels"),
        (lambda: pdf(lambda canvas: [canvas.showPage() for _ in range(2000)]), formats.Pdf, "2,000 pages"),
        (lambda: saved(picture(), "PNG")[:300], formats.Scan, "is damaged"),
        (lambda: saved(Image.new("1", (8000, 8000)), "PNG"), formats.Scan, "50,000,000 pixels"),
    ],
)
def test_a_refusal_names_its_cause(make, format, message):
    with pytest.raises(InputError, match=message):
        convert(make(), format)


def test_the_message_names_the_extra(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[documents\]"):
        convert(pdf())


def test_a_value_on_two_lines_is_replaced_on_both():
    words = [Word("Ann", (300, 0, 330, 10), "\n"), Word("Lee,", (0, 20, 40, 30))]
    patches = edit_words(words, [Edit(0, 7, "Eve van Dam")])
    assert [(patch.old.box, patch.new) for patch in patches] == [(words[0].box, "Eve"), (words[1].box, "van Dam,")]


def installed(monkeypatch, *names):
    """Stand in for Tesseract, and return the list of the languages that it is asked to read with."""
    asked = []

    def tesseract(*arguments, data=b""):
        asked.extend(arguments[3:4])
        return "\n".join(["List of available languages", *names]) if arguments == ("--list-langs",) else ""

    monkeypatch.setattr(ocr, "_tesseract", tesseract)
    return asked


@pytest.mark.parametrize(("lang", "used"), [("de", "deu+eng"), ("en", "eng"), (None, "deu+eng+rus")])
def test_tesseract_reads_the_stated_language(monkeypatch, lang, used):
    asked = installed(monkeypatch, "deu", "eng", "osd", "rus")
    convert(saved(Image.new("L", (50, 50), 255), "PNG"), formats.Scan, lang=lang)
    assert asked == [used]


@pytest.mark.parametrize(("lang", "package"), [("zh", "tesseract-ocr-chi-sim"), ("fr", "tesseract-ocr-fra")])
def test_a_missing_language_is_named(monkeypatch, lang, package):
    installed(monkeypatch, "eng")
    with pytest.raises(InputError, match=f"apt install {package}"):
        convert(saved(picture(), "PNG"), formats.Scan, lang=lang)


@pytest.mark.parametrize("code", REGIONS)
def test_each_language_names_its_data(code):
    assert language(code).tesseract


@needs_tesseract
@pytest.mark.parametrize("grain", [0, 60])
def test_a_page_with_only_a_photo_is_grey(grain):
    fractal = Image.effect_mandelbrot((400, 300), (-2, -1, 1, 1), 40)
    photo = Image.merge("RGB", [fractal, Image.effect_noise(fractal.size, grain), fractal])
    output, _, document = convert(saved(photo, "PDF"))
    assert rendered(output).crop((9, 9, 990, 740)).getcolors()[0][1] == (200, 200, 200)
    assert document.left_out["pictures"] == 1


@needs_tesseract
@pytest.mark.parametrize("keep", [False, True])
def test_an_image_file_that_is_a_photo_is_grey_unless_it_is_kept(keep):
    fractal = Image.effect_mandelbrot((400, 300), (-2, -1, 1, 1), 40)
    photo = Image.merge("RGB", [fractal, Image.linear_gradient("L").resize(fractal.size), fractal])
    output, _, document = convert(saved(photo, "PNG"), formats.Scan, keep_pictures=keep)
    expected = photo if keep else Image.new("RGB", photo.size, painting.GREY)
    assert Image.open(io.BytesIO(output)).tobytes() == expected.tobytes()
    assert document.left_out["pictures"] == (not keep)


@needs_tesseract
def test_a_dark_screenshot_is_no_photo():
    output, examined, document = convert(saved(ImageOps.invert(picture()), "PNG"), formats.Scan)
    assert MAIL in examined and not document.left_out["pictures"]
    assert "tolliver" in seen(Image.open(io.BytesIO(output)))


@pytest.mark.parametrize("new", ["王芳", "김민준", "محمد", "राहुल"])
def test_a_replacement_without_a_font_is_a_grey_box(monkeypatch, new):
    monkeypatch.setattr(painting, "_FONTS", ())
    image, left_out = Image.new("RGB", (200, 60), "white"), Counter()
    [word] = painting.paint(image, [Patch(Word("Ann", (20, 20, 120, 50)), new)], left_out)
    assert word.text == new and left_out == {"replacements without a font": 1}
    assert image.crop(word.box).getcolors() == [(3000, (200, 200, 200))]


@pytest.mark.parametrize(
    "names", [("王芳", "李明"), ("さくら", "ひかり"), ("민준", "서연"), ("محمد", "سارة"), ("अमन", "कमल")]
)
def test_a_replacement_is_drawn_in_its_own_letters(names):
    if not painting._font_for(names[0]):
        pytest.skip("needs fonts-noto-cjk and fonts-noto-core")
    images = [Image.new("L", (200, 60), 255) for _ in names]
    for image, name in zip(images, names, strict=True):
        painting.paint(image, [Patch(Word(name, (20, 20, 120, 50)), name)], Counter())
    assert images[0].tobytes() != images[1].tobytes() and images[0].getextrema()[0] < 50
