"""The default encoders with their real weights, and the poster's as small models of the same classes."""

import json
import unicodedata

import numpy as np
import pytest
import torch
import transformers

from annotations.errors import ModelError
from annotations.formats.opencpop import read_scores
from annotations.phones import HINDI
from curation.demo.song import DEMO_LYRICS
from lapsdiff.config import ENCODERS, EncoderSet
from lapsdiff.pretrained import SoundEncoder, TextEncoder
from lapsdiff.run import Run
from lapsdiff.training.trainer import Plan, train
from lapsdiff.voice import Voice

SMALL = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 16}


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folders = {slot: tmp_path_factory.mktemp(slot) for slot in ("words", "phones", "music", "speech")}
    pieces = [
        "<pad>",
        "<unk>",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "▁",
        *sorted(set(unicodedata.normalize("NFKD", DEMO_LYRICS)) - {" ", "\n"}),
    ]
    transformers.AlbertTokenizer(vocab=[(piece, -1.0) for piece in pieces]).save_pretrained(folders["words"])
    (folders["words"] / "tokenizer.json").touch()
    transformers.AlbertModel(
        transformers.AlbertConfig(vocab_size=len(pieces), embedding_size=8, **SMALL)
    ).save_pretrained(folders["words"])
    (folders["phones"] / "vocab.txt").write_text(
        "\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "▁", *HINDI.values()]), encoding="utf-8"
    )
    transformers.BertTokenizer.from_pretrained(folders["phones"], do_lower_case=False).save_pretrained(
        folders["phones"]
    )
    transformers.RobertaForMaskedLM(transformers.RobertaConfig(vocab_size=99, **SMALL)).save_pretrained(
        folders["phones"]
    )
    sound = SMALL | {"conv_dim": [8] * 7, "num_conv_pos_embedding_groups": 2}
    transformers.HubertModel(transformers.HubertConfig(**sound)).save_pretrained(folders["music"])
    config = json.loads((folders["music"] / "config.json").read_bytes()) | {
        "model_type": "mert_model",
        "auto_map": {"AutoModel": "x.Y"},
    }
    (folders["music"] / "config.json").write_text(json.dumps(config), encoding="utf-8")
    transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(do_stable_layer_norm=True, **sound)).save_pretrained(
        folders["speech"]
    )
    for slot, rate in (("music", 24_000), ("speech", 16_000)):
        transformers.Wav2Vec2FeatureExtractor(sampling_rate=rate).save_pretrained(folders[slot])
    return folders


def test_the_default_encoder_knows_hindi_words():
    encoder = TextEncoder(ENCODERS[EncoderSet.OPEN].words, "words")
    vectors = encoder.alone(["सोमवार", "मंगलवार", "दिल", "दाल", "भारत", "नेपाल"])
    nearest = (torch.cdist(vectors, vectors) + 1e9 * torch.eye(6)).argmin(dim=1).tolist()
    assert (nearest[0], nearest[5]) == (1, 4), "a weekday lies nearest to a weekday, and a country to a country"
    assert not torch.allclose(vectors[2], vectors[3], atol=1e-2), "the vowel sign counts"
    assert torch.allclose(encoder.alone(["दिल"])[0], vectors[2], atol=1e-3)


def test_indicbert_keeps_the_vowel_signs(paper):
    vectors = TextEncoder(str(paper["words"]), "words").alone(["बुरा", "बरा", "करे", "कर"])
    assert torch.pdist(vectors).min() > 1e-3


def test_mert_hears_at_its_own_rate(paper):
    sound = np.random.default_rng(0).normal(size=20 * 24_000).astype(np.float32)
    assert len(SoundEncoder(str(paper["music"]), "music")(sound, 1875).unique(dim=0)) == pytest.approx(20 * 75, abs=2)


def test_a_voice_trains_and_sings_with_the_posters_kinds_of_encoder(paper, corpus, tmp_path):
    choices = {"encoders": "paper", "pretraining_steps": 2} | {
        f"encoders.{slot}": str(path) for slot, path in paper.items()
    }
    train(corpus, Run(tmp_path), Plan(choices, steps=2))
    voice, (score, *_) = Voice.load(Run(tmp_path)), read_scores(corpus / "segments" / "train.txt")
    assert np.isfinite(voice.sing(score)).all()
    assert voice.frozen.entries(score).phone_vector.std() > 0.3


def test_a_model_of_another_kind_is_refused_and_never_filled_in_at_random(paper):
    with pytest.raises(ModelError, match="is not an encoder of music"):
        SoundEncoder(str(paper["words"]), "music")
