import io
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from annotations.phones import HINDI
from annotations.segment import Status
from app.cli import studio
from curation.adding import add_demo
from curation.annotating import annotate
from curation.demo.singer import Singer, sing_segment
from curation.demo.song import DEMO_LYRICS, demo_labels
from curation.exchange.exporting import export
from curation.project.folder import Project
from curation.project.overview import Filter
from curation.settings import Models
from curation.sound.audio import write_audio
from lapsdiff.run import Run
from lapsdiff.training.trainer import Plan, train
from tests.acting import copy_of

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAPSDIFF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def lapsdiff(monkeypatch, capsys):
    """Runs a command, and gives its exit code, its output, and the lines of its errors."""

    def call(*arguments, program=studio, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["lapsdiff", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), "utf-8"))
        with pytest.raises(SystemExit) as ended:
            program.main()
        out, err = capsys.readouterr()
        return ended.value.code, out, [line for line in err.splitlines() if "% " not in line[:5]]

    return call


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real singing is not beside the project")
    return folder


@pytest.fixture(scope="session")
def truth():
    return demo_labels()


@pytest.fixture(scope="session")
def demo_sound(truth):
    return sing_segment(truth, HINDI, Singer())


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory, demo_sound):
    """The demo as a user would have it: a WAV with its lyrics beside it."""
    path = tmp_path_factory.mktemp("songs") / "doha.wav"
    write_audio(path, demo_sound)
    path.with_suffix(".txt").write_text(DEMO_LYRICS, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def annotated(tmp_path_factory):
    """Shared by all tests, so only to be read."""
    path = tmp_path_factory.mktemp("projects") / "demo"
    add_demo(path)
    assert annotate(Project(path), models=Models()).done
    return Project(path)


@pytest.fixture
def project(annotated, tmp_path):
    return copy_of(annotated, tmp_path / "project")


@pytest.fixture
def drafts(project):
    return [listed.id for listed in project.overview.listing(Filter(status=Status.DRAFT))]


@pytest.fixture(scope="session")
def corpus(annotated, tmp_path_factory):
    out = tmp_path_factory.mktemp("corpora") / "demo"
    export(annotated, out, drafts=True)
    return out


@pytest.fixture(scope="session")
def run(corpus, tmp_path_factory):
    trained = Run(tmp_path_factory.mktemp("runs") / "voice")
    train(corpus, trained, Plan({}, steps=90))
    return trained
