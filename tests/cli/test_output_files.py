"""Where results are written, and what is left when they cannot be."""

import json
import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from builders import study

import zopa
from zopa.errors import Stopped
from zopa.files import replacing, write_file


@contextmanager
def full_disk():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


WRITERS = {
    "a.csv": lambda out: zopa.export("run", "turns", out),
    "a.jsonl": lambda out: zopa.export("run", "transcripts", out),
    "a.parquet": lambda out: zopa.export("run", "episodes", out),
    "a.json": lambda out: zopa.play("price", out=out),
    "report": lambda out: zopa.write_report("run", out),
    "a.html": lambda out: zopa.settle("three-party", runs=5, out=out),
}


@pytest.mark.parametrize("out", WRITERS)
def test_a_full_disk_leaves_the_files_that_were_there(out):
    zopa.run(study("linear", 2), "run")
    WRITERS[out](out)
    before = files()
    with pytest.raises((OSError, zopa.InputError), match=out), full_disk():
        WRITERS[out](out)
    assert files() == before


@pytest.mark.parametrize(
    "command",
    [
        "play price",
        "fork free.json --turn 1 --agents conceder",
        "report free.json",
        "export run --table episodes",
        "export run --table transcripts",
    ],
)
def test_no_command_destroys_a_paid_transcript(cli, provider, command):
    zopa.run(study("linear"), "run")
    zopa.play("price", out="free.json")
    zopa.play("price", [provider.agent(), "linear"], out="paid.jsonl")
    paid = Path("paid.jsonl").read_bytes()
    assert "paid.jsonl.1.bak" in cli(*command.split(), "--out", "paid.jsonl").stderr
    cli(*command.split(), "--out", "paid.jsonl")
    assert {path.name: path.read_bytes() for path in Path().glob("*.bak")} == {
        "paid.jsonl.1.bak": paid
    }


def test_each_paid_game_keeps_one_backup_of_the_one_before(provider):
    games = [zopa.play("price", [provider.agent(), "hardliner"], out="a.json") for _ in range(3)]
    saved = [json.loads(Path(f"a.json{end}").read_text()) for end in (".1.bak", ".2.bak", "")]
    assert saved == [game.to_json() for game in games]
    assert len(games[0].calls) > 1
    assert len(files()) == 3


def test_a_public_copy_appears_whole_or_not_at_all(monkeypatch):
    zopa.run(study("linear"), "run")
    with pytest.raises(Stopped), full_disk():
        zopa.export("run", public="public")
    with monkeypatch.context() as patch:
        patch.setattr("zopa.study.public.log_change", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            zopa.export("run", public="public")
    assert list(Path("public").iterdir()) == []
    zopa.export("run", public="public")
    assert zopa.verify("public")["ok"]


def test_ctrl_c_leaves_the_old_file_and_no_draft():
    def interrupted():
        with replacing(Path("a")) as draft:
            draft.write_text("new")
            raise KeyboardInterrupt

    Path("a").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert files() == {Path("a"): b"old"}


def test_links_and_permissions_are_kept():
    Path("link.json").symlink_to("real.json")
    zopa.play("price", out="link.json")
    Path("usual").touch()
    assert Path("real.json").stat().st_mode == Path("usual").stat().st_mode
    Path("real.json").chmod(0o640)
    write_file(Path("link.json"), "new")
    assert Path("link.json").is_symlink()
    assert (Path("real.json").read_text(), Path("real.json").stat().st_mode) == ("new", 0o100640)


def test_a_fifo_and_standard_output_are_written_through():
    os.mkfifo("pipe.json")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(Path("pipe.json").read_text)
        assert zopa.play("price", out="pipe.json").id in read.result()
    code = "import pathlib, zopa.files as f; f.write_file(pathlib.Path('/dev/stdout'), 'new')"
    with Path("held").open("w+") as held:
        subprocess.run([sys.executable, "-c", code], stdout=held, check=True)
        assert held.read() == "new"


def test_any_name_gives_one_plain_folder_of_its_own():
    names = [
        "a\nb",
        "a\tb",
        "a\0b",
        "a\x1b[2Jb",
        "a/b",
        "c/b",
        "a\\b",
        "..",
        "...",
        "../x",
        "é" * 200,
    ]
    folders = [Path(zopa.run(study("linear", name=name))["run"]) for name in names]
    assert sorted(folders) == sorted(Path("runs").iterdir())
    assert all(folder.name.replace("-", "").isalnum() for folder in folders)
    assert zopa.run(study("linear", name="Käse, v1.2"))["run"] == "runs/Käse, v1.2"


@pytest.mark.parametrize(("name", "folder"), [("a\nb", "runs/a\nb"), ("a/b", "runs/b")])
def test_a_run_under_its_verbatim_name_is_resumed(provider, name, folder):
    zopa.run(study(provider.agent(), name=name), folder)
    assert zopa.run(study(provider.agent(), name=name))["run"] == folder
    assert len(provider.requests) == 2
    assert zopa.run(study("linear", name=f"other/{name}"))["run"] != folder
