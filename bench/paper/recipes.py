"""Every model that the tables need."""

from bench.paper import ablations
from bench.paper.codec_ctc import NETWORK_LOOKAHEAD, CtcNetwork, ctc_loss
from bench.paper.cross_attention import CrossAttentionNetwork, cross_attention_loss
from bench.paper.training import Recipe
from observer.training.belief_loss import belief_loss
from observer.training.local_loss import local_loss

BELIEF = Recipe("belief", "belief", belief_loss, seeds=2)
AUGMENTED_BELIEF = Recipe("belief-augmented", "belief", belief_loss, is_augmented=True)

LOCAL = Recipe("local", "local", local_loss, seeds=2)
NO_TEXT_ENCODER = Recipe("no-text-encoder", "local", local_loss, ablations.remove_text_encoder)
NO_LABELS = Recipe("no-labels", "local", local_loss, ablations.remove_labels)
NO_POSITION = Recipe("no-position", "local", local_loss, ablations.remove_position_features)
NO_SKIPS = Recipe("no-skips", "local", local_loss, ablations.remove_backward_and_skip_offsets)
NO_LOOKAHEAD = Recipe("no-lookahead", "local", local_loss, lookahead=0)
NO_CODEBOOK = Recipe("no-codebook", "local", local_loss, has_codebook=False)

CROSS_ATTENTION = Recipe(
    "cross-attention", "belief", cross_attention_loss, baseline=CrossAttentionNetwork, seeds=2
)
CODEC_CTC = Recipe(
    "codec-ctc", "belief", ctc_loss, baseline=CtcNetwork, lookahead=NETWORK_LOOKAHEAD
)
