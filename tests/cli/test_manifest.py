"""The manifest as stored data."""
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import Dataset


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_it_has_an_identity_strict_tables_and_sound_keys(pristine):
    assert pristine.query("SELECT * FROM pragma_application_id, pragma_user_version") == \
        [{"application_id": 0x474F4F53, "user_version": 1}]
    assert not pristine.query("SELECT name FROM pragma_table_list WHERE type = 'table' AND NOT strict"
                              " AND name NOT LIKE 'sqlite%'")
    assert not pristine.query("PRAGMA foreign_key_check")


@pytest.mark.parametrize("kind, cause", [("newer", "version 2"), ("foreign", "not a gooseprep manifest"),
                                         ("text", "not a gooseprep manifest")])
def test_a_newer_or_foreign_one_is_refused_untouched(pristine, tmp_path, kind, cause):
    path = tmp_path / "manifest.sqlite"
    if kind == "newer":
        execute(shutil.copy(pristine / "manifest.sqlite", path), "PRAGMA user_version = 2")
    elif kind == "foreign":
        execute(path, "CREATE TABLE recipes (name)")
    else:
        path.write_text("shopping list\n" * 100)
    before = path.read_bytes()
    for command in ("init", "status", "build"):
        assert cause in Dataset(tmp_path).refuses(command)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_a_dataset_can_be_moved(built, pristine, tmp_path):
    moved = Dataset(built.path.rename(tmp_path / "Straßen und Wälder"))
    moved("verify", "--deep")
    assert "up to date" in moved("build").stderr
    next((moved / "aerial").iterdir()).unlink()
    moved("build")
    assert moved.digests() == pristine.digests()
