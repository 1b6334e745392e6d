from collections import Counter
from statistics import fmean

import pytest

import zopa
from zopa.game import mirror
from zopa.library import GENERATORS, load_game
from zopa.theory import all_surpluses


@pytest.mark.parametrize("kind", GENERATORS)
def test_games_are_seeded_and_their_files_read_back(kind, tmp_path):
    games = zopa.generate(kind, 3, seed=5, out="games")
    assert [load_game(tmp_path / "games" / f"{game.name}.yaml") for game in games] == games
    assert zopa.generate(kind, 4, seed=5)[: len(games)] == games
    assert zopa.generate(kind, 3, seed=6)[0].parties != games[0].parties
    assert all(game.family and game.category and game.prior for game in games)
    assert len({game.prior for game in games}) == 1


@pytest.mark.parametrize(
    ("kind", "gains"),
    [
        ("price", {"wide": (40, 80), "narrow": (6, 20), "no_zone": (-99, -1)}),
        ("procurement", {"tradeoff": (30, 60), "narrow": (10, 20), "no_zone": (-99, -1)}),
    ],
)
def test_the_prior_is_true_of_each_game_and_its_mirror(kind, gains):
    games = zopa.generate(kind, 80)
    assert list(Counter(game.category for game in games).values()) == [30, 30, 20]
    for game in (*games, *map(mirror, games)):
        low, high = gains[game.category]
        assert low <= round(all_surpluses(game.sheets).sum(axis=1).max()) <= high
        assert zopa.solve(game)["no_zone"] == (game.category == "no_zone")
        buyer, seller = (sheet.points for sheet in game.sheets)
        assert buyer[0].values[0] > buyer[0].values[-1]
        for worth, cost in zip(buyer[1:], seller[1:], strict=True):
            assert 0 <= worth.values[1] - worth.values[0] <= 25
            assert 0 <= cost.values[0] - cost.values[1] <= 25


def test_scorable_levels_narrow_the_zone_and_leave_much_of_it_off_the_frontier():
    counts = [zopa.solve(game)["counts"] for game in zopa.generate("scorable", 20)]
    shares = [fmean(c["acceptable"] / c["deals"] for c in counts[k::5]) for k in range(5)]
    assert shares == pytest.approx([0.16, 0.09, 0.05, 0.028, 0.015], rel=0.15)
    assert fmean(c["acceptable_pareto"] / c["acceptable"] for c in counts) == pytest.approx(
        0.4, abs=0.06
    )


def test_abstract_labels_change_no_number():
    story, abstract = (
        zopa.generate(f"scorable:parties=8:labels={k}", 1)[0] for k in ("story", "abstract")
    )
    assert (all_surpluses(story.sheets) == all_surpluses(abstract.sheets)).all()
    assert (story.names[0], abstract.names[7]) == ("Developer", "Party 8")


def test_an_edited_file_is_not_overwritten(tmp_path):
    (game,) = zopa.generate("price", 1, out=".")
    (tmp_path / f"{game.name}.yaml").write_text("mine")
    with pytest.raises(zopa.InputError, match="something else already"):
        zopa.generate("price", 1, out=".")
