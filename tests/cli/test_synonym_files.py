"""What `similar` prints for a search engine."""


def test_synonym_lists(cli, tmp_path):
    (tmp_path / "v.txt").write_text("甲 1 0\na,b 1 .1\n乙 0 1\n丙 .1 1\n", encoding="utf-8")
    (tmp_path / "w.txt").write_text("乙\n", encoding="utf-8")
    command = [
        "similar 甲 --threshold 0.9 --model",
        tmp_path / "v.txt",
        "--words",
        tmp_path / "w.txt",
    ]
    assert cli(*command, "--format tsv")[1] == "甲\ta,b\t0.9950\n乙\t丙\t0.9950\n"
    assert cli(*command, "--format solr")[1] == "甲 => 甲, a\\,b\n乙 => 乙, 丙\n"
    status, output, log = cli(*command, "--format solr --threshold 0.999")
    assert (status, output) == (0, "")
    assert "no neighbour reaches --threshold for: 甲, 乙" in log


def test_a_synonym_file_has_only_close_words_by_default(cli, tmp_path):
    (tmp_path / "v.txt").write_text("3 2\n甲 1 0\n乙 1 0.1\n丙 1 1\n", encoding="utf-8")
    command = "similar 甲 --format solr --model", tmp_path / "v.txt"
    assert cli(*command)[1] == "甲 => 甲, 乙\n"
    assert cli(*command, "--threshold 0.5")[1] == "甲 => 甲, 乙, 丙\n"
