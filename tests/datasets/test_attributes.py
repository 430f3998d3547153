import pytest

from tests.datasets.building import pairs, write
from vcod import VcodError
from vcod.datasets import open_dataset


@pytest.fixture
def root(tmp_path):
    for name in ("ibex", "007", "=owl"):
        pairs(tmp_path / "set" / name, ["00000"])
    return tmp_path / "set"


@pytest.mark.parametrize(
    "text",
    [
        "clip,scene,motion,site\n007,jungle,object,Río\n=owl,cave,,\n",
        "\ufeffClip ;Scene;Motion Pattern;Site;\r\n7; Jungle ;Object Motion;Río;\r\n;;;;;\r\n'=owl;Cave\r\n",
        'Our clips, 2026\n\n"site"\tscene\tclip\tmotion\nRío\tjungle\t007\tobject\n\tcave\t=owl\t\n',
        "sep=;\nclip;scene;motion;site\n007;jungle;object;Río\nclip;scene;motion;site\n=owl;cave;;\n",
    ],
)
def test_as_spreadsheets_save_it(root, text):
    dataset = open_dataset(root, write(root.parent / "table.csv", text))
    assert {clip.name: clip.attributes for clip in dataset.clips} == {
        "007": {"scene": "jungle", "motion": "object", "site": "Río"},
        "=owl": {"scene": "cave"},
        "ibex": {},
    }
    assert dataset.vocabulary("scene")[-1] == "cave"


def test_a_table_in_the_data_set_is_found_and_a_given_one_wins(root, caplog):
    write(root / "attributes.csv", "clip,split,scene\nibex,Training,field\nyak,test,field\n")
    ibex = open_dataset(root, write(root.parent / "table.csv", "clip,scene\nibex,desert\n")).clips[-1]
    assert ibex.attributes == {"split": "train", "scene": "desert"}
    assert "no clip named 'yak'" in caplog.text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"video,scene\nibex,field\n", "`clip` column"),
        (b"clip,scene\nibex,field\nibex,desert\n", "line 3.*'desert', but 'field'"),
        (b"clip,scene\nibex,field,rocks\n", "line 2 has more cells"),
        (b"clip,scene,Scene\n", "two columns"),
        (b"clip,scene\n,field\n", "line 2.*names no clip"),
        (b"clip,scene\nyak,field\n", "names no clip of"),
        (b"clip,frame,split\nibex,99,test\n", "frame '99'"),
        (b"clip,scene\nibex,r\xedo\n", "UTF-8"),
    ],
)
def test_an_unclear_table_is_refused(root, data, message):
    (table := root.parent / "table.csv").write_bytes(data)
    with pytest.raises(VcodError, match=message):
        open_dataset(root, table)
