"""Headless Chromium on the demo page. As a command, it takes the README's screenshot.

python -m bench.browser docs/demo.png
"""

import shutil
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from bench.launch import launched


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


def main():
    with launched() as (address, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1180, "height": 900})
        page.goto(f"http://{address}/")
        page.click("#speak")
        page.locator("#transcript .heard", has_text="27").wait_for(timeout=60_000)
        page.keyboard.press("Space")
        page.locator("#continue:enabled").wait_for()
        page.locator("[data-reading=twenty-seven]").hover()
        page.screenshot(path=sys.argv[1])


if __name__ == "__main__":
    main()
