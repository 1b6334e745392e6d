import pytest


@pytest.fixture
def design():
    """Builds a scenario document in which all is well: Lab pays AI once A, B and C have checked."""

    def build(parties=None, **settings):
        own = {"Lab": {}, "AI": {"evidence_contributed": 3}}
        own |= {name: {"evidence_contributed": 2, "after": ["AI"]} for name in "ABC"}
        entries = [
            {"party_id": name, "honor_rate": 1, **keys, **(parties or {}).get(name, {})}
            for name, keys in own.items()
        ]
        return {"lead": "Lab", "agent": "AI", "parties": entries, **settings}

    return build
