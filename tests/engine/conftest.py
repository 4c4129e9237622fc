import json

import pytest

from engine import cli


@pytest.fixture
def run(capsys):
    """Runs a command, and gives its JSON, or its message if it must end with status 2."""

    def run(*arguments, status=0):
        code = cli.run([*map(str, arguments), "--json"])
        out, error = capsys.readouterr()
        assert code == status, error
        return error if status == 2 else json.loads(out)

    return run
