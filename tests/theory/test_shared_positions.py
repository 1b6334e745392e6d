import pickle
import weakref
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from zopa.analysis.suite import families_of
from zopa.episode import Episode
from zopa.protocol import Event
from zopa.referee import regrets
from zopa.scripts import SCRIPTS
from zopa.seats import play_scripts
from zopa.theory import Beliefs
from zopa.theory.beliefs import bilateral_model, private_oracle
from zopa.theory.beliefs.bilateral_prior import bilateral_prior


@pytest.mark.parametrize("kind", [("price", "wide"), ("split", "split")])
def test_values_kept_from_other_episodes_change_no_move_and_no_regret(monkeypatch, kind):
    (base,) = families_of(kind, 1, 0)
    changes = [{}, {"rounds": 4}, {"offers": "standing"}, {"final_vote": True}]
    changes += [{"sealed_openings": True}, {"opening": base.space.size // 2}, {"discount": 0.8}]

    def play_all():
        for change, other, opener in product(changes, ("linear", "bayes"), (0, 1)):
            rules = replace(base.rules, **{"rounds": 3, **change})
            episode = Episode(replace(base, rules=rules), opener)
            seats = zip(("bayes", other), episode.views, strict=True)
            play_scripts(episode, [SCRIPTS[name].make(view).move for name, view in seats])
            yield episode.turns, list(regrets(episode.transcript(), "private"))

    shared = list(play_all())
    monkeypatch.setattr(private_oracle, "_values_at", lambda *_: private_oracle._Values())
    for name in ("_before_play", "_after", "_scheduled_chances"):
        monkeypatch.setattr(bilateral_model, name, getattr(bilateral_model, name).__wrapped__)
    assert list(play_all()) == shared


def test_a_shared_belief_stays_as_it_was_whatever_follows():
    (game,) = families_of(("procurement", "tradeoff"), 1, 0)
    for seed in range(12):
        rng, seen = Random(seed), []
        model = bilateral_model.model_before_play(Episode(game, seed % 2).views[0])
        for turn in range(12):
            arrays = (model.weights, model.given, model.returned)
            seen += [(array, array.copy()) for array in arrays]
            action = rng.choice(["propose", "accept", "reject", "none"])
            deal = None if action == "none" else game.sheets[0].worst_deal if turn < 4 else turn
            model = model.after(Event((seed + turn) % 2, turn // 2, action, deal, None, None))
        assert model.weights.sum() == pytest.approx(1, abs=1e-4)
        assert all((array == before).all() for array, before in seen)


def test_a_prior_lasts_as_long_as_its_episode_and_no_shared_belief_keeps_it():
    (game,) = families_of(("price", "wide"), 1, 31)
    episode = Episode(game, 1)
    play_scripts(episode, [SCRIPTS["linear"].make(view).move for view in episode.views])
    beliefs = Beliefs(episode.views[0])
    prior = weakref.ref(beliefs.now().prior)
    bilateral_prior.cache_clear()
    assert beliefs.now().prior is prior()
    bilateral_prior.cache_clear()
    del beliefs
    assert prior() is None


def test_only_strategies_without_an_aim_are_weighed_without_one():
    aimless = [each for each in bilateral_model.STRATEGIES if not each.on_aim]
    assert list(bilateral_model.STRATEGIES[bilateral_model._AIMLESS]) == aimless


def test_equal_sheets_find_each_other_in_a_cache_and_others_do_not():
    (game,) = families_of(("split", "split"), 1, 0)
    sheet = game.sheets[0]
    kept = {sheet: "found"}
    assert kept[replace(sheet)] == kept[pickle.loads(pickle.dumps(sheet))] == "found"
    assert replace(sheet, base=sheet.base + 1) not in kept
