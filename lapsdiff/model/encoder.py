"""The score encoder, which gives the poster's e_m."""

from torch import Tensor, nn
from torch.nn import functional

from annotations.ipa import FEATURE_COUNT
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
        self.articulation = nn.Linear(FEATURE_COUNT, width)
        self.note = nn.Linear(NOTE_FEATURES, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, entries: Entries) -> Tensor:
        hidden = self.phone(entries.phone) + self.articulation(entries.articulation) + self.note(entries.note)
        for block in self.blocks:
            hidden = block(hidden, entries.phone > 0)
        return self.norm(hidden)
