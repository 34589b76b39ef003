"""The score encoder, which gives the poster's e_m, and its fusion with language into e_c."""

from torch import Tensor, nn
from torch.nn import functional

from lapsdiff.inputs import NOTE_FEATURES, Entries
from lapsdiff.model.layers import Convolution


class _Block(nn.Module):
    """A Transformer block. Order enters through its convolution, so a line of any length is read alike."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])
        self.attention = nn.MultiheadAttention(width, num_heads=2, batch_first=True)
        self.widen = Convolution(width, 2 * width)
        self.narrow = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(0.15)

    def forward(self, hidden: Tensor, present: Tensor) -> Tensor:
        hidden = hidden + self.dropout(self.narrow(functional.gelu(self.widen(self.norms[0](hidden), present))))
        normed = self.norms[1](hidden)
        attended, _ = self.attention(normed, normed, normed, key_padding_mask=~present, need_weights=False)
        return hidden + self.dropout(attended)


class ScoreEncoder(nn.Module):
    def __init__(self, phones: int, width: int, layers: int) -> None:
        super().__init__()
        self.phone = nn.Embedding(phones + 1, width, padding_idx=0)
        self.phone.weight.data.mul_(0.3)
        self.note = nn.Linear(NOTE_FEATURES, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, entries: Entries) -> Tensor:
        hidden = self.phone(entries.phone) + self.note(entries.note)
        for block in self.blocks:
            hidden = block(hidden, entries.phone > 0)
        return self.norm(hidden)


class Fusion(nn.Module):
    """e_c = e_w + e_p + e_m. Each phone's vector is projected together with its neighbours'."""

    def __init__(self, word_width: int, phone_width: int, width: int) -> None:
        super().__init__()
        self.word = nn.Linear(word_width, width, bias=False)
        self.phone = Convolution(phone_width, width)
        # A word is heard only a few times, so the voice must also learn to do without it.
        self.dropout = nn.Dropout1d(0.5)
        nn.init.normal_(self.word.weight, std=0.01)

    def forward(self, e_m: Tensor, entries: Entries) -> Tensor:
        e_w, e_p = self.dropout(self.word(entries.word_vector)), self.phone(entries.phone_vector, entries.phone > 0)
        return e_w + e_p + e_m
