from zopa.cli import progress


def test_the_time_left_is_withdrawn_while_a_slow_model_thinks(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    left = progress._TimeLeft()
    assert left.words() == "time left unknown"
    for done in range(1, 8):
        clock[0] += 1
        left.note(done, 10)
    assert left.words() == "about 3 s left"
    clock[0] += 300
    assert left.words() == "time left unknown"
    left.note(8, 10)
    assert left.words() == "about 5 min left"
