"""The pages, in Chromium, opened from the folder as a user would."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import videoproc
from media import NAMES, SAMPLE


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """A function that opens a page, which may neither fail nor use the network."""
    faults, context = [], browser.new_context(offline=True)

    def opened(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(("http", "ws")) and faults.append(r.url))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert not faults


def wait_until_at(page, time_s, file):
    page.wait_for_function(
        "([t, file]) => { const v = document.querySelector('video');"
        " return v.currentSrc.includes(file) && Math.abs(v.currentTime - t) < 0.5 }",
        arg=[time_s, file],
    )


def test_how_a_player_returns_a_short_serve_is_two_clicks_from_the_index(named, copied, visit):
    page = visit(copied / "index.html")  # a copy, as a coach would get it
    expect(page.locator(".player h3")).to_have_text(sorted(NAMES))
    page.get_by_role("heading").get_by_role("link").click()
    panel = page.locator("#returns > .p1")
    expect(panel.get_by_role("heading")).to_have_text(NAMES[1])
    expect(panel.get_by_role("rowheader").first).to_have_text("lift")
    panel.get_by_role("button", name="Returning a short serve").click()
    expect(page.locator("#caption")).to_contain_text(f"{NAMES[1]}: lift")
    wait_until_at(
        page, named[2].strokes[1].time_s - named[2].rallies[0].clip_start_s, "clips/rally_"
    )
    expect(page.locator("#rallies tr")).to_have_count(1)
    assert page.locator("b, i").count() == 0


def test_without_a_clip_the_source_plays_and_without_that_a_keyframe_shows(demo, visit, tmp_path):
    out, analysis = demo
    page = visit(out / SAMPLE.name / "report.html")
    page.locator("#rallies .chip").last.click()
    wait_until_at(page, analysis.strokes[-1].time_s, f"sample_videos/{SAMPLE.name}")
    alone = shutil.copytree(out / SAMPLE.name, tmp_path / "far/from/the/source/of/it")
    page = visit(alone / "report.html")
    page.locator("#rallies .chip").last.click()
    expect(page.locator("#still")).to_be_visible()
    expect(page.locator("#caption")).to_contain_text("--clips all")


def test_it_works_by_keyboard_and_fits_a_phone(named, visit):
    page = visit(named[1] / named[0].name / "report.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("#rallies .thumbnail").first.focus()
    for key in ("Tab", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#caption")).to_contain_text("clear")
    page.keyboard.press("n")
    expect(page.locator("#caption")).to_contain_text("Rally 2")
    page.get_by_label("Stroke", exact=True).focus()
    page.keyboard.type("smash")
    expect(page.locator("#play-all")).to_have_text("Play 3 strokes")


def test_corrections_made_in_the_report_are_applied_by_the_next_run(named, copied, visit):
    folder = copied / named[0].name

    def saved(page):
        with page.expect_download() as download:
            page.get_by_role("button", name="Save").click()
        download.value.save_as(folder / download.value.suggested_filename)
        return videoproc.analyze(named[0], copied, clips="all")

    page = visit(folder / "report.html")
    page.get_by_text("Correct this").click()
    page.locator("#rallies .chip").nth(1).click()
    page.get_by_label("Type", exact=True).select_option("push")
    page.get_by_label("Time in seconds").fill("6.6")
    page.keyboard.press("Enter")
    page.locator("#rallies .chip").last.click()
    page.get_by_role("button", name="Delete stroke").click()
    page.get_by_label("Winner", exact=True).select_option("far")
    page.get_by_role("button", name="Delete rally").click()
    page.get_by_role("button", name="Undo").click()
    shown = page.locator("#rallies .chip").all_inner_texts()
    after = saved(page)
    assert [stroke.type.replace("_", " ") for stroke in after.strokes] == shown
    assert (after.strokes[1].type, after.strokes[1].time_s) == ("push", 6.6)
    assert after.rallies[2].winner == NAMES[1]

    page = visit(folder / "report.html")
    page.get_by_text("Correct this").click()
    page.get_by_label("New rally's start").fill("42")
    page.get_by_label("New rally's end").fill("44")
    page.get_by_role("button", name="Add rally").click()
    page.get_by_label("New stroke's time").fill("43")
    page.get_by_role("button", name="Add stroke").click()
    again = saved(page)
    assert (again.strokes[1].type, again.rallies[2].sequence) == ("push", "short_serve")
    assert again.videos[0].message is None


def test_chromium_reads_the_webvtt(named, visit):
    page, exports = visit(named[1] / "index.html"), named[1] / named[0].name / "exports"
    read = """text => new Promise(done => {
        const track = document.createElement('video').appendChild(document.createElement('track'));
        track.src = URL.createObjectURL(new Blob([text]));
        track.onload = () => done([...track.track.cues].map(c => [c.startTime, c.getCueAsHTML().textContent]));
        track.track.mode = 'hidden';
        window.kept = track.parentNode;
    })"""  # noqa: E501
    cues = page.evaluate(read, (exports / "strokes.vtt").read_text("utf-8"))
    assert cues == [[s.time_s, f"{s.player}: {s.type.replace('_', ' ')}"] for s in named[2].strokes]
    chapters = page.evaluate(read, (exports / "chapters.vtt").read_text("utf-8"))
    assert chapters[1] == [named[2].rallies[1].start_s, "Rally 2, game 1, {} 1-0 {}".format(*NAMES)]
