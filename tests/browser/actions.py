"""What a visitor does, by the names that they see."""

import re

from playwright.sync_api import expect

from benchmarks.driver import settle


def press(page, name):
    page.locator("button:visible, label:visible, summary:visible").filter(
        has=page.get_by_text(name, exact=True)
    ).first.click()
    settle(page)


def select(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.scroll_into_view_if_needed()
    page.wait_for_timeout(300)  # scrolling closes an open list
    box.click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def enter(page, label, value):
    field = page.get_by_role("spinbutton", name=label, exact=True)
    field.fill(str(value))
    field.press("Enter")
    settle(page)


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_url(re.compile(f"/{name.lower()}"))
    settle(page)


def metric(page, label):
    return (
        page.get_by_test_id("stMetric").filter(has=page.get_by_text(label, exact=True)).get_by_test_id("stMetricValue")
    )


def numbers(page):
    expect(page.get_by_test_id("stMetricValue").first).to_be_visible()
    return page.get_by_test_id("stMetricValue").all_inner_texts()


def point(page, share):
    box = page.locator(".player .overlay").first.bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*point(page, start))
    page.mouse.down()
    page.mouse.move(*point(page, end), steps=3)
    page.mouse.up()


def click_point(page, marker, across=0.5):
    """Plotly takes a click only on a point that the pointer has hovered over."""
    marker.scroll_into_view_if_needed()
    box = marker.bounding_box()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + box["height"] / 2, steps=5)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.down()
    page.mouse.up()


def mark(page, start, end):
    mode(page, "Mark")
    drag(page, start, end)


def edit_cell(page, row, column, text):
    """Rows count from 0, among those in view. The table has three columns of equal width."""
    table = page.get_by_test_id("stDataFrame").locator(".dvn-scroller")
    table.scroll_into_view_if_needed()
    place = {"x": 40 + (table.bounding_box()["width"] - 40) * (column + 0.5) / 3, "y": 52 + 35 * row}
    editor = page.locator("#portal input, #portal textarea")
    for _ in range(10):  # the canvas takes a first click only once it has seen the pointer
        table.click(position=place, delay=50)
        page.wait_for_timeout(400)
        if editor.count():
            break
    editor.fill(str(text))
    page.keyboard.press("Enter")
    settle(page)


def mode(page, name):
    page.locator(".player").first.get_by_role("button", name=name).click()


def clock(page):
    return float(page.locator(".player .clock").first.inner_text().split()[0])


def download(page, name, folder):
    with page.expect_download(timeout=90_000) as started:
        page.get_by_role("button", name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def upload(page, label, path):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input[type=file]").set_input_files(path)
    page.wait_for_timeout(500)
    settle(page)
