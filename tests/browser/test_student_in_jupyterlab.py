"""A student opens a handout, runs it untouched, and answers an exercise wrongly and then rightly."""

import re
import shutil

WRONG = "def prevalence(outcomes): return outcomes.count(0) / len(outcomes)"
RIGHT = "def prevalence(outcomes): return outcomes.count(1) / len(outcomes)"
# The text's colour, and the notebook's background behind the check's nearly clear box.
COLOURS = (
    """box => [getComputedStyle(box).color, getComputedStyle(box.closest('.jp-Notebook')).backgroundColor]"""
)


def menu(page, *labels):
    page.locator(".lm-MenuBar-itemLabel", has_text=re.compile(f"^{labels[0]}$")).click()
    for label in labels[1:]:
        page.locator(".lm-Menu-itemLabel", has_text=re.compile(f"^{label}$")).click()


def brightness_gap(colours):
    """How far apart the two are, from 0 to 255."""
    text, background = (sum(map(float, re.findall(r"[\d.]+", colour)[:3])) / 3 for colour in colours)
    return text - background


def test_from_stub_to_passed_in_both_themes(built_course, start_lab, page, tmp_path):
    from playwright.sync_api import expect

    def run_all():
        menu(page, "Run", "Run All Cells")

    def answer(code):
        page.locator(".jp-CodeCell .cm-content", has_text="def prevalence").fill(code)
        run_all()

    shutil.unpack_archive(built_course / "handouts/tiny.zip", tmp_path)
    page.set_viewport_size({"width": 1200, "height": 2000})
    start_lab(tmp_path / "tiny").open(page, "lab/tree/tiny.ipynb")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    notebook, check = page.locator(".jp-Notebook"), page.locator("div.self-check").first

    run_all()
    expect(check).to_contain_text("prevalence ... not attempted")
    expect(notebook).to_contain_text("Waiting for prevalence")
    expect(notebook).to_contain_text("prevalence: no answer in the saved file")
    expect(notebook.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)

    answer(WRONG)
    expect(check).to_contain_text("Expected 0.25, got 0.75.")
    expect(check).to_contain_text("Hint: count the 1s")
    assert brightness_gap(check.evaluate(COLOURS)) < -150
    menu(page, "Settings", "Theme", "JupyterLab Dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    assert brightness_gap(check.evaluate(COLOURS)) > 150

    answer(RIGHT)
    expect(check).to_contain_text("... passed")
    expect(notebook).to_contain_text("3 cases among 20 patients: 15%")
    with page.expect_response(lambda got: got.request.method == "PUT" and "contents/tiny.ipynb" in got.url):
        menu(page, "File", "Save Notebook")
    run_all()
    expect(notebook).not_to_contain_text("prevalence: no answer in the saved file")
    expect(notebook).to_contain_text("clinic_and_town: no answer in the saved file")
