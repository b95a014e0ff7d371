def test_the_demo_shows_every_kind_of_answer(run):
    ran = run("demo", "dairy")
    assert ran.code == 0
    for words in ("made up", "PROHIBITED", "SUSPECT", "CANNOT TELL", "ALLOWED"):
        assert words in ran.words
    assert "Could not be read" not in ran.words


def test_the_demo_runs_again_but_never_replaces_a_users_file(run, tmp_path):
    assert run("demo", "dairy").code == run("demo", "dairy").code == 0
    (tmp_path / "dairy/log.csv").write_text("mine")
    assert run("demo", "dairy").code == 2
    assert (tmp_path / "dairy/log.csv").read_text() == "mine"
