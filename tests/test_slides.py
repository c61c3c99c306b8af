import re
import zipfile

import pytest
from pptx import Presentation

from timeseries_course.exercises.kinds import OneWord, Value
from timeseries_course.exercises.lessons import CHECK_CALL, checks_of
from tools import lessons
from tools.slides import formulas
from tools.slides.deck import write_deck
from tools.slides.figures import scene_at
from tools.slides.material import Material, TalkError, lines_of
from tools.slides.talk import read_talk

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
LESSON_01 = lessons.chosen(["01"])[0]


def each_lesson(marks=lambda source: ()):
    cases = [pytest.param(one, id=one.stem, marks=marks(one)) for one in lessons.SOURCES]
    return pytest.mark.parametrize("source", cases)


@each_lesson()
def test_a_talk_agrees_with_its_lesson(source):
    slides, material = read_talk(source), Material(source)
    moving = [one for one in slides if one.figure and one.figure.is_moving]
    captions = [scene_at(one.figure.name, one.settings).caption for one in moving]
    known = [material.prose, *material.code, *material.outputs, *captions]
    known += [figure.alt for figure in material.figures]
    known += [value for one in moving for value in one.settings.values()]
    spoken = re.sub(r"(?m)^@.*|[Ll]essons? \d\d", "", lessons.talk(source))
    assert set(NUMBER.findall(spoken)) - set(NUMBER.findall(" ".join(known))) <= set("0123456789")

    squeezed = "".join("".join(known).split())
    for language, block in re.findall(r"(?s)```(\w*)\n(.*?)```", spoken):
        for line in block.splitlines() if language != "formula" else []:
            assert "".join(line.partition("//")[0].split()) in squeezed

    parts = re.split(r"(?m)^# ## (?:Case|Key points)", source.read_text("utf-8"))[0]
    checks = checks_of(source)
    short = [one for one in CHECK_CALL.findall(parts) if isinstance(checks[one], OneWord | Value)]
    assert set(short) <= {slide.exercise for slide in slides}
    assert len(slides) >= 10 and all(slide.notes for slide in slides)
    assert sum(bool(slide.figure) for slide in slides) >= 2


@each_lesson(lambda source: () if source == LESSON_01 else pytest.mark.slow)
def test_everything_is_on_its_slide_and_large_enough(source, tmp_path):
    write_deck(source, tmp_path / "deck.pptx")
    deck = Presentation(tmp_path / "deck.pptx")
    for slide in deck.slides:
        assert slide.notes_slide.notes_text_frame.text.startswith("About ")
        shapes = sorted(slide.shapes, key=lambda shape: shape.top)
        for shape, below in zip(shapes, [*(one.top for one in shapes[1:]), deck.slide_height]):
            assert shape.top + shape.height <= below
            assert shape.left >= 0 and shape.left + shape.width <= deck.slide_width
        assert all(int(size) >= 1800 for size in slide._element.xpath("//a:rPr/@sz"))
    with zipfile.ZipFile(tmp_path / "deck.pptx") as archive:
        has_formula = any(b"oMath" in archive.read(name) for name in archive.namelist())
    assert has_formula == bool(re.search("(@|```)formula", lessons.talk(source)))


def test_a_question_is_followed_by_the_answer_that_the_lesson_checks():
    slides = read_talk(LESSON_01)
    place = [slide.exercise for slide in slides].index("too_good_a_rule")
    question, answer = slides[place : place + 2]
    assert "**C.** future: it uses values that were not yet known." in question.blocks
    assert answer.headline == "Answer: C, future" and "who said luck" in " ".join(answer.notes)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("@formula no such words", "must be in one formula, and are in 0"),
        ("@formula EMA", "must be in one formula, and are in 2"),
        ("@question trailing_average", "not an exercise with a word or a number"),
        ("@picture two_windows", "There is no @picture"),
    ],
)
def test_a_talk_that_has_drifted_from_its_lesson_is_refused(line, cause, monkeypatch):
    monkeypatch.setattr(lessons, "talk", lambda _: f"## One idea\n{line}")
    with pytest.raises(TalkError, match=f"One idea: .*{cause}"):
        read_talk(LESSON_01)


def test_some_lines_of_a_cell_can_be_taken():
    assert lines_of("code", "b = ... c =", ["a = 1\nb = 2\nc = 3\nc = 4"]) == "b = 2\nc = 3"


def test_a_bracket_that_pandoc_parts_from_its_partner_is_plain_text():
    for tex, plain in {"(a + b)^2": ["(", ")"], "(a + b) c": []}.items():
        runs = formulas.shapes_for([tex])[tex].iter("{*}r")
        assert [run.findtext("{*}t") for run in runs if run.find(".//{*}nor") is not None] == plain


def test_aligned_lines_are_split_and_a_matrix_is_not():
    matrix = r"\begin{pmatrix} 1 & 1 \\ 0 & 1 \end{pmatrix}"
    first, second = formulas.lines_of(rf"\begin{{aligned}} T &= {matrix} \\ &= A \end{{aligned}}")
    assert matrix in first.tex and second.tex == "= A"
    assert first.before_mark > second.before_mark == 0 and first.height > 1.5 * second.height
