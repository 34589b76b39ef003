import json
from itertools import islice, repeat

import numpy as np
import pytest
import torch
from demucs.apply import apply_model
from demucs.htdemucs import HTDemucs
from safetensors.torch import save_file

from annotations.errors import ModelError
from curation.adding import Details, add_songs
from curation.annotating import annotate
from curation.lyrics.language import HINDI_LANGUAGE
from curation.project.folder import Project
from curation.recordings import find_recordings
from curation.separation import Separator
from curation.settings import Models

SMALL = {"sources": ["drums", "bass", "other", "vocals"], "channels": 8, "t_layers": 1, "t_heads": 2, "segment": 2}


def save_model(folder, klass="demucs.htdemucs.HTDemucs"):
    """A small Demucs with random weights, laid out as its repository on the hub is."""
    torch.manual_seed(0)
    model = HTDemucs(**SMALL).eval()
    save_file(
        model.state_dict(), folder / "abc.safetensors", {"klass": klass, "args": "[]", "kwargs": json.dumps(SMALL)}
    )
    (folder / "htdemucs.yaml").write_text("models: ['abc']\n", encoding="utf-8")
    return model


def separated(folder, blocks):
    return np.concatenate(list(Separator(str(folder))(blocks)))


@pytest.fixture
def mix(demo_sound):
    return np.stack([demo_sound, 0.5 * demo_sound], axis=1)[44_100 : 6 * 44_100]


def test_it_is_repeatable_and_agrees_with_demucs_itself(tmp_path, mix):
    model = save_model(tmp_path)
    ours = separated(tmp_path, [mix])
    assert np.array_equal(ours, separated(tmp_path, np.array_split(mix, 7)))
    spread = mix.mean(axis=1).std()
    theirs = apply_model(model, torch.from_numpy((mix.T - mix.mean()) / spread)[None], shifts=0, overlap=0.1)[
        0, 3
    ].mean(dim=0)
    assert np.corrcoef(ours, theirs.numpy())[0, 1] > 0.95


def test_sound_comes_out_before_all_has_gone_in(tmp_path, mix):
    save_model(tmp_path)
    assert sum(map(len, islice(Separator(str(tmp_path))(repeat(mix)), 3))) > len(mix)


@pytest.mark.parametrize("length", [5000, 88_200, 88_201, 167_580, 170_000])
def test_the_vocal_is_as_long_as_the_mix(tmp_path, mix, length):
    save_model(tmp_path)
    assert len(separated(tmp_path, [mix[:length]])) == length


def test_silence_stays_silence(tmp_path):
    save_model(tmp_path)
    assert not separated(tmp_path, [np.zeros((100_000, 2), dtype=np.float32)]).any()


def test_a_file_cannot_name_code_to_run(tmp_path, mix):
    save_model(tmp_path, klass="builtins.print")
    with pytest.raises(ModelError, match=r"names the class builtins\.print"):
        separated(tmp_path, [mix])


def test_annotate_separates_a_mix_and_without_the_model_changes_nothing(tmp_path, demo_file):
    add_songs(tmp_path / "project", find_recordings([demo_file]), HINDI_LANGUAGE, Details())
    project, folder = Project(tmp_path / "project"), tmp_path / "demucs"
    folder.mkdir()
    (failure,) = annotate(project, models=Models(demucs=str(folder))).failures
    (record,) = project.songs.all()
    assert "doha" in failure
    assert "--demucs" in failure
    assert not record.annotated
    assert not project.vocal_path(record.audio).exists()
    save_model(folder)
    assert annotate(project, models=Models(demucs=str(folder))).done == ["doha"]
    assert len(project.vocal(record).samples) == record.song.length
