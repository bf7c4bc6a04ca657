"""Lists of keys to erase, as people write them."""

import pytest


@pytest.mark.parametrize("keys", ["1,1\n2,5\n", "B;A\n1;1\n5;2\n"], ids=["bare", "header"])
def test_a_list_of_composite_keys(zipper, keys):
    zipper.write("rows.csv", "a,b,v\n1,1,x\n2,5,y\n5,2,z\n")
    zipper.write("keys.csv", keys)
    zipper("init", "table", "rows.csv", "--key", "a,b", "--date", "2024-01-01")
    assert zipper.json("erase", "table", "--keys", "keys.csv", ranks=3)["rows"] == 2
    assert zipper.rows("export", "table", "--columns", "v") == [("z",)]
