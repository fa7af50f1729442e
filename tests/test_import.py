import subprocess
import sys

import rbdlab as rb


def test_import_loads_numpy_and_no_other_library():
    code = "import sys, numpy; had = {*sys.modules}; import rbdlab; print(*{*sys.modules} - had)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names <= {"rbdlab", "numpy"}


def test_every_listed_name_exists():
    for name in dir(rb):
        assert hasattr(rb, name)
