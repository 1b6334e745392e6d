from pathlib import Path

import pytest

import zopa
from zopa.library import load_game

FILES = {
    "config.txt": 'Town,t,player,greedy,m\n"Mill, Ltd",m,p1,greedy,m\r\nBank,b,p2,greedy,m\n\n',
    "global_instructions.txt": "A mill wants a weir.\nIssue A: height",
    "initial_deal.txt": "A2, B1\n",
    "scores_files/t.txt": "0, 9\n1, 2, 3\n10",
    "scores_files/m.txt": "5,0,\n0,4,8\n8,,\n",
    "scores_files/b.txt": "3, 3\n\n6, 3, 0 \n3\n",
}


def load(changes=None):
    Path("scores_files").mkdir()
    for name, text in (FILES | (changes or {})).items():
        Path(name).write_text(text)
    notes = zopa.import_game("llm-deliberation", ".", "game.yaml")["notes"]
    return load_game("game.yaml"), " ".join(notes)


def test_a_deal_passes_with_both_vetoes_and_all_but_one():
    game, notes = load()
    assert (game.names, game.vetoes) == (("Town", "Mill, Ltd", "Bank"), {1, 2})
    assert game.description == FILES["global_instructions.txt"]
    assert game.space.terms(game.rules.opening) == {"A": "A2", "B": "B1"}
    counts = zopa.solve(game)["counts"]
    assert (counts["deals"], counts["closable"], counts["acceptable"]) == (6, 3, 1)
    assert "bonus" in notes
    assert "--opener 'Mill, Ltd'" in notes


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("scores_files/b.txt", "3, 3\n6, 3\n3", "have 2, 2 options, but those in t.txt have 2, 3"),
        ("scores_files/b.txt", "3, 3\n6, x, 0\n3", "line 2.*expected a number"),
        ("scores_files/b.txt", "3, 3\n6, 3, 0", "line 2.*the threshold alone"),
        ("scores_files/b.txt", "\n", "empty"),
        ("config.txt", "Town,t,player\nMill,m,p1", "role p2, and 0 have it"),
        ("config.txt", "Town;t;player", "line 1.*with commas"),
        ("config.txt", "Town,x,player", "line 1.*no file scores_files/x.txt"),
        ("initial_deal.txt", "A3,B1", "unknown A option 'A3'"),
    ],
)
def test_refusals_name_the_file(name, text, message):
    with pytest.raises(zopa.InputError, match=f"{Path(name).name}.*{message}"):
        load({name: text})


def test_an_edited_file_is_kept_when_it_is_imported_over(shared, tmp_path):
    (tmp_path / "base.yaml").write_text("mine")
    for _ in range(2):
        zopa.import_game("llm-deliberation", shared / "llm-deliberation" / "base", "base.yaml")
    assert [path.read_text() for path in tmp_path.glob("*.bak")] == ["mine"]
