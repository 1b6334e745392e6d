"""Helpers for the tests that drive people's pages in Chromium."""

import json

HOSTILE = "<img src=x onerror=alert(1)> & </script>"


def press(page, name):
    button = page.get_by_role("button", name=name)
    assert button.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    button.click()


def shows(page, place, text):
    page.locator(place).get_by_text(text).first.wait_for()


def record_all(received):
    """A watcher that lists every body, header and event that a page is sent."""

    def relay(route):
        response = route.fetch()
        received.extend([response.text(), json.dumps(dict(response.headers, date="", **_SIZE))])
        route.fulfill(response=response)

    def watch(page):
        page.route(lambda url: "/events" not in url, relay)
        session = page.context.new_cdp_session(page)
        session.on("Network.eventSourceMessageReceived", lambda each: received.append(each["data"]))
        session.send("Network.enable")

    return watch


_SIZE = {"content-length": ""}  # it could equal a secret number by chance
