"""`scripts/setup`, in a checkout that has no requirements, on a machine whose `python3` is another version."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.processes import ROOT

VERSION = (ROOT / ".python-version").read_text().strip()
REQUIRED_PYTHON = os.path.realpath(sys.executable)


def write_program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    for name in ("scripts/setup", ".python-version", "requirements.txt", "common/language/encoder.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name in ("scripts/setup", ".python-version"):
        shutil.copy(ROOT / name, tmp_path / name)
    write_program(tmp_path / "bin/python3", "exit 1")  # it fails the version check
    for name in ("cat", "cmp", "cp", "dirname", "mktemp", "rm"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    return tmp_path


def run_setup(checkout, **variables):
    environment = {"PATH": str(checkout / "bin"), **variables}
    return subprocess.run([checkout / "scripts/setup"], env=environment, capture_output=True, text=True)


def test_it_finds_the_required_python_and_replaces_an_environment_of_another_version(checkout):
    (checkout / f"bin/python{VERSION}").symlink_to(REQUIRED_PYTHON)
    for name in ("python", "pip"):
        write_program(checkout / ".venv/bin" / name, "exit 1")
    shutil.copy(checkout / "requirements.txt", checkout / ".venv")
    result = run_setup(checkout)
    assert (result.returncode, "Installing requirements.txt" in result.stderr) == (0, True)
    assert os.path.realpath(checkout / ".venv/bin/python") == REQUIRED_PYTHON
    assert run_setup(checkout).stderr == ""


def test_it_asks_uv_for_a_missing_python_and_names_the_version_if_that_fails(checkout):
    write_program(checkout / "bin/uv", 'echo "$@" > uv-arguments; exit 2')
    result = run_setup(checkout)
    assert (result.returncode, f"Tagvine needs Python {VERSION}" in result.stderr) == (1, True)
    assert f"--python {VERSION} .venv" in (checkout / "uv-arguments").read_text()


def test_a_wrong_python_setting_is_rejected(checkout):
    result = run_setup(checkout, PYTHON="python3")
    assert (result.returncode, f"needs Python {VERSION}, but PYTHON=python3" in result.stderr) == (1, True)


def test_the_package_the_image_and_the_readme_require_the_same_python():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"] == f"=={VERSION}.*"
    assert f"FROM python:{VERSION}-" in (ROOT / "Dockerfile").read_text()
    assert f"python{VERSION} -m venv" in (ROOT / "README.md").read_text()
