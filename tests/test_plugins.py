import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sklaffect
from sklaffect import plugins
from sklaffect.exceptions import ModelFileError, PluginError


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a one-module package, with entries among the features, on the path."""

    def install(package, source, **entries):
        (tmp_path / f"{package}.py").write_text(source)
        (info := tmp_path / f"{package}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
        lines = [f"{name} = {package}:{target}" for name, target in entries.items()]
        (info / "entry_points.txt").write_text("\n".join(["[sklaffect.features]", *lines]))
        monkeypatch.syspath_prepend(tmp_path)

    return install


def test_every_built_in_loads():
    built_in = [
        (kind, one.name) for kind in plugins.KINDS for one in plugins.providers(kind) if one.package == "sklaffect"
    ]
    assert built_in and all(callable(plugins.get(*key)) for key in built_in)


def test_a_broken_plugin_hurts_only_those_who_ask_for_it(install):
    install("brokenplugin", "raise RuntimeError('no luck')", broken="Thing")
    assert "broken" in plugins.available("features")
    assert plugins.get("features", "is09").__name__ == "IS09Features"
    with pytest.raises(PluginError, match=r"brokenplugin.*no luck"):
        plugins.get("features", "broken")


def test_a_clash_is_settled_by_naming_the_package(install):
    install("rival", "def make(): return 'rival'", is09="make", other="make")
    with pytest.raises(PluginError, match="'rival:is09', 'sklaffect:is09'"):
        plugins.get("features", "is09")
    assert plugins.get("features", "rival:is09")() == plugins.get("features", "other")() == "rival"


def test_a_plugins_estimators_are_trusted_but_not_what_it_imports(install, tmp_path):
    source = "from os import getcwd\nfrom sklearn.base import BaseEstimator\nclass Own(BaseEstimator): pass"
    install("trustedplugin", source, own="Own")
    model = plugins.get("features", "own")()
    sklaffect.save(model, tmp_path / "good")
    model.helper_ = sys.modules.pop("trustedplugin").getcwd
    assert type(sklaffect.load(tmp_path / "good")).__name__ == "Own"
    sklaffect.save(model, tmp_path / "bad")
    with pytest.raises(ModelFileError, match="getcwd"):
        sklaffect.load(tmp_path / "bad")


def test_registering(monkeypatch):
    monkeypatch.setitem(plugins._registered, "recipes", {})
    for component in (list, dict):
        plugins.register("recipes", "mine", component)
        assert plugins.get("recipes", "mine") is component
    with pytest.raises(ValueError, match="already"):
        plugins.register("recipes", "emotion-svm", list)
    with pytest.raises(ValueError, match="Did you mean 'recipes'"):
        plugins.available("recipe")


def test_the_example_plugin_installs_and_passes_its_tests(tmp_path):
    source = Path(__file__).parents[1] / "examples/plugin"
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", source], check=True
    )
    tests = shutil.copy(source / "test_example.py", tmp_path)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-m", "pytest", "-q", tests], env=environment, cwd=tmp_path, check=True)
