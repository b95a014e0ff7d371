"""What a person does in the browser, and the made-up facts that the app's tests share."""

from playwright.sync_api import expect

SCRIPT, FORMULA = "<script>alert(1)</script><img src=x onerror=alert(2)>", "=1+1"
FACTS = {"silurian": "yes", "bedrock_source": "infield", "in_plan": "yes", "risk_rank": "low", "slope_pct": 1}
FACTS |= {"water_table_in": 60, "crop_cover": "none", "no_till_years": 0, "a2809_gal_ac": 30_000, "p_index": 2}
FACTS |= {"p_ppm": 20}
LAYERS = (
    "wells",
    "conduits",
    "channels",
    "depressions",
    "streams",
    "lakes",
    "water-conduits",
    "wetlands",
    "well-compensation-areas",
    "conduit-drainage",
)


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("listbox")).to_have_count(0)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def press_twice(page, name):
    """Faster than the server can answer."""
    control = page.get_by_role("button", name=name, exact=True)
    control.focus()
    control.evaluate("button => { button.click(); button.click(); }")


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as event:
        press(page, name)
    return event.value


def click_on_the_map(page, *places):
    """Each is a share of the map's width and of its height."""
    box = page.get_by_role("application", name="Map").bounding_box()
    for across, down in places:
        page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])


def fill(row, **cells):
    """Types in a row of a table."""
    for name, value in cells.items():
        control = row.locator(f"[name={name}]")
        control.select_option(value) if name in ("crop", "form", "species") else control.fill(value)
