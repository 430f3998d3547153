"""The layers of `transformers`' SAM 2.1, regrouped as four modules that keep no state and can be compiled.

Inputs and outputs are described in `vcod.runtime.sam2.Networks`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Sam2VideoConfig, Sam2VideoModel
from transformers.utils import logging as hub_logging

from vcod.errors import VcodError

Inputs = list[tuple[Tensor, bool]]
"""An example of each input, and whether its first axis may have any length."""


def load_model(folder: Path, size: int) -> Any:
    """`Sam2VideoModel` for square pictures of `size` pixels."""
    if Sam2VideoConfig.get_config_dict(folder)[0].get("model_type") != Sam2VideoConfig.model_type:
        raise VcodError(f"{folder}: this is not a SAM 2.1 video model")
    with quietly():
        config: Any = Sam2VideoConfig.from_pretrained(folder)
        config.image_size = config.prompt_encoder_config.image_size = size
        config.vision_config.backbone_feature_sizes = [[size // stride] * 2 for stride in (4, 8, 16)]
        config.memory_attention_rope_feat_sizes = [size // 16] * 2
        loaded: Any = Sam2VideoModel.from_pretrained(folder, config=config, output_loading_info=True)
    model, report = loaded
    if missing := report["missing_keys"]:
        raise VcodError(f"{folder}: {len(missing)} weights are missing, such as {min(missing)}")
    return model.eval().requires_grad_(False)


@contextmanager
def quietly() -> Iterator[None]:
    """Loading and capturing draw warnings from `transformers` that no user can act on."""
    verbosity, had_bars = hub_logging.get_verbosity(), hub_logging.is_progress_bar_enabled()
    hub_logging.set_verbosity_error()
    hub_logging.disable_progress_bar()
    try:
        yield
    finally:
        hub_logging.set_verbosity(verbosity)
        if had_bars:
            hub_logging.enable_progress_bar()


def _blank_features(model: Any) -> Inputs:
    size = model.image_size
    return [
        (torch.zeros(1, width, size // step, size // step), False)
        for width, step in ((32, 4), (64, 8), (256, 16))
    ]


def _tokens(grid: Tensor) -> Tensor:
    """From (1, width, rows, columns) to (1, rows × columns, width)."""
    return grid.flatten(2).transpose(1, 2)


class ImageEncoder(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.backbone, self.neck = model.vision_encoder.backbone, model.vision_encoder.neck
        self.fine, self.middle = model.mask_decoder.conv_s0, model.mask_decoder.conv_s1
        self.mean = nn.Buffer(255 * torch.tensor([0.485, 0.456, 0.406]))
        self.deviation = nn.Buffer(255 * torch.tensor([0.229, 0.224, 0.225]))
        self.positions = nn.Buffer(self.backbone._get_pos_embed([model.image_size // 4] * 2))
        self.inputs = [(torch.zeros(model.image_size, model.image_size, 3, dtype=torch.uint8), False)]

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        picture = ((pixels[None].float() - self.mean) / self.deviation).permute(0, 3, 1, 2)
        grid, stages = self.backbone.patch_embed(picture) + self.positions, []
        for index, block in enumerate(self.backbone.blocks):
            grid = block(grid)
            if index in self.backbone.stage_ends:
                stages.append(grid)
        (_, coarse, middle, fine), _ = self.neck(stages)
        return self.fine(fine), self.middle(middle), coarse


class MemoryAttention(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        attention, side = model.memory_attention, model.image_size // 16
        self.layers, self.norm = attention.layers, attention.layer_norm
        self.slot_codes = nn.Buffer(model.memory_temporal_positional_encoding[:, 0].clone())
        self.age_projection = model.temporal_positional_encoding_projection_layer
        self.age_rates = nn.Buffer(10_000 ** -(torch.arange(128) // 2 / 64))

        def positions(encoding: nn.Module) -> Tensor:
            return nn.Buffer(_tokens(encoding(torch.Size([1, 1, side, side]), "cpu", torch.float32)).clone())

        self.image_positions = positions(model.vision_encoder.neck.position_encoding)
        self.memory_positions = positions(model.memory_encoder.position_encoding)
        # Keys and queries get their even channels first, which leaves their products as they were and
        # turns the rotation of interleaved pairs into one of two halves, which is far cheaper.
        self.cos, self.sin = (
            nn.Buffer(wave[..., ::2].clone())
            for wave in attention.rotary_emb(self.slot_codes, attention.position_ids)
        )
        order = torch.arange(256).view(-1, 2).T.flatten()
        for layer in self.layers:
            for part in (layer.self_attn, layer.cross_attn_image):
                for linear in (part.q_proj, part.k_proj):
                    linear.weight.data, linear.bias.data = linear.weight[order], linear.bias[order]
        varying = [
            torch.zeros(2, side**2, 64),
            torch.zeros(2, dtype=torch.int64),
            torch.zeros(3, 256),
            torch.zeros(3),
        ]
        self.inputs = [_blank_features(model)[2], *((example, True) for example in varying)]

    def forward(
        self, coarse: Tensor, memories: Tensor, slots: Tensor, pointers: Tensor, ages: Tensor
    ) -> tuple[Tensor]:
        angles = ages[:, None] * self.age_rates
        age_codes = self.age_projection(torch.cat([angles.sin(), angles.cos()], 1))
        pointers = pointers.view(-1, 4, 64)
        memory_keys = memories + self.memory_positions + self.slot_codes[slots]
        pointer_keys = (pointers + age_codes[:, None]).view(1, -1, 64)
        values = torch.cat([memories.reshape(1, -1, 64), pointers.view(1, -1, 64)], 1)

        tokens = _tokens(coarse) + 0.1 * self.image_positions
        for layer in self.layers:
            own, cross = layer.self_attn, layer.cross_attn_image
            normal = layer.layer_norm1(tokens)
            queries, keys = self._rotate(own.q_proj(normal)), self._rotate(own.k_proj(normal))
            tokens = tokens + own.o_proj(_attend(queries, keys, own.v_proj(normal)))

            queries = self._rotate(cross.q_proj(layer.layer_norm2(tokens)))
            keys = self._rotate(cross.k_proj(memory_keys)).reshape(1, -1, 256)
            keys = torch.cat([keys, cross.k_proj(pointer_keys)], 1)
            # Attention weights sum to 1, so the 64-wide values can be mixed first and widened after.
            tokens = tokens + cross.o_proj(cross.v_proj(_attend(queries, keys, values)))
            tokens = tokens + layer.linear2(layer.activation(layer.linear1(layer.layer_norm3(tokens))))
        return (self.norm(tokens).transpose(1, 2).reshape(coarse.shape),)

    def _rotate(self, tokens: Tensor) -> Tensor:
        even, odd = tokens[..., :128], tokens[..., 128:]
        return torch.cat([even * self.cos - odd * self.sin, odd * self.cos + even * self.sin], -1)


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return F.scaled_dot_product_attention(queries[None], keys[None], values[None])[0]


class MaskDecoder(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.prompts, self.decoder, self.point_to = (
            model.prompt_encoder,
            model.mask_decoder,
            model.object_pointer_proj,
        )
        self.no_memory = nn.Buffer(model.no_memory_embedding.view(1, -1, 1, 1).clone())
        self.positions = nn.Buffer(model.get_image_wide_positional_embeddings())
        clicks = [(torch.zeros(2, 2), True), (torch.ones(2, dtype=torch.int64), True)]
        mask_input = torch.zeros(model.image_size // 4, model.image_size // 4)
        self.inputs = [*_blank_features(model), *clicks, (mask_input, False), (torch.zeros(2), False)]

    def forward(
        self,
        fine: Tensor,
        middle: Tensor,
        coarse: Tensor,
        points: Tensor,
        labels: Tensor,
        mask_input: Tensor,
        switches: Tensor,
    ) -> tuple[Tensor, ...]:
        prompts, decoder = self.prompts, self.decoder
        has_mask_input, lacks_memory = switches[0], switches[1]
        angles = 2 * torch.pi * (2 * points - 1) @ prompts.shared_embedding.positional_embedding
        kinds = torch.cat([prompts.not_a_point_embed.weight, prompts.point_embed.weight])
        sparse = torch.cat([angles.sin(), angles.cos()], 1) * (labels[:, None] >= 0) + kinds[labels + 1]
        dense = has_mask_input * prompts.mask_embed(mask_input[None, None])
        dense = dense + (1 - has_mask_input) * prompts.no_mask_embed.weight.view(1, -1, 1, 1)

        outputs = (decoder.obj_score_token, decoder.iou_token, decoder.mask_tokens)
        tokens = torch.cat([*(embedding.weight for embedding in outputs), sparse])[None, None]
        image = coarse + dense + lacks_memory * self.no_memory
        tokens, image = decoder.transformer(tokens, image, self.positions, None)
        tokens, image = tokens[0, 0], image.transpose(2, 3).reshape(coarse.shape)

        image = F.gelu(decoder.upscale_layer_norm(decoder.upscale_conv1(image) + middle))
        image = F.gelu(decoder.upscale_conv2(image) + fine)
        filters = [
            layers(tokens[index : index + 1])
            for index, layers in enumerate(decoder.output_hypernetworks_mlps, 2)
        ]
        logits = (torch.cat(filters) @ image[0].flatten(1)).view(4, *mask_input.shape)
        presence = decoder.pred_obj_score_head(tokens[:1]).sigmoid()
        return logits, decoder.iou_prediction_head(tokens[1:2])[0], self.point_to(tokens[2:6]), presence[0]


class MemoryEncoder(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.encoder, self.shrink = model.memory_encoder, model.mask_downsample
        self.scale, self.bias = model.config.sigmoid_scale_for_mem_enc, model.config.sigmoid_bias_for_mem_enc
        self.inputs = [_blank_features(model)[2], (torch.zeros(model.image_size, model.image_size), False)]

    def forward(self, coarse: Tensor, probability: Tensor) -> tuple[Tensor, Tensor]:
        memory, _ = self.encoder(coarse, probability[None, None] * self.scale + self.bias)
        return _tokens(memory)[0], self.shrink(probability[None, None])[0, 0]


def load_networks(
    folder: Path, size: int
) -> list[ImageEncoder | MemoryAttention | MaskDecoder | MemoryEncoder]:
    model = load_model(folder, size)
    return [ImageEncoder(model), MemoryAttention(model), MaskDecoder(model), MemoryEncoder(model)]
