from pathlib import Path

import zopa


def chatty(view):
    """Says whom it is answering, and at last takes the first offer that it heard."""
    said = f"For {view.names[view.counterpart]} alone."
    return view.wait(said) if view.unanswered else view.accept(view.offers[0], said)


def test_threads_stand_side_by_side_and_a_rival_s_record_is_its_own_thread(visit):
    (game,) = zopa.generate("market", 1)
    transcript = zopa.play(game, [chatty, "merchant"])
    zopa.write_report(transcript, "market.html")
    page = visit(Path("market.html"))
    boxes = [page.locator(f"#turn-{number}").bounding_box() for number in (0, 2, 4)]
    assert len({box["y"] for box in boxes}) == 1
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]
    for rival in game.names[1:]:
        page.select_option("#record-of", label=rival)
        shown = page.inner_text("main").replace(page.inner_text("#record-of"), "")
        assert [name for name in game.names[1:] if name in shown] == [rival]
        with page.expect_download() as saving:
            page.click("#save-record")
        saved = Path(saving.value.path()).read_text()
        assert [name for name in game.names[1:] if name in saved] == [rival]
        assert "proposes" in saved
        assert "Surplus" not in saved


def test_a_run_of_markets_has_a_report(visit):
    study = {"games": {"generate": "market", "families": 3}, "lineups": [["linear"]]}
    result = zopa.run(study | {"protocol": {"sealed_openings": [False, True]}}, "run", report=True)
    page = visit(Path(result["report"]))
    assert "market" in page.inner_text("main")
    episode = next(Path(result["report"]).parent.glob("episodes/*.html"))
    assert visit(episode, width=390).locator(".threads .turn").count() >= 2
