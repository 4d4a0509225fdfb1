"""The two loops over time, as Triton kernels. Tensors have a stream on each row, then a frame."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.library import custom_op

SCAN_FRAMES, SCAN_COLUMNS = 16, 128
STAGES, WARPS = [3, 3], [16, 16]


@triton.jit
def _chain(keep: tl.tensor, value: tl.tensor, next_keep: tl.tensor, next_value: tl.tensor) -> tuple:
    return keep * next_keep, value * next_keep + next_value


@triton.jit
def _scan(
    forget: tl.tensor,
    fresh: tl.tensor,
    first: tl.tensor,
    result: tl.tensor,
    FRAMES: tl.constexpr,
    WIDTH: tl.constexpr,
    GATES: tl.constexpr,
    BACKWARDS: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    stream = tl.program_id(0)
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    gate = column // (2 * GATES) * GATES + column % GATES
    row = tl.arange(0, ROWS)[:, None]
    state = tl.load(first + stream * WIDTH + column)
    for start in range(0, FRAMES, ROWS):
        frame = FRAMES - 1 - start - row if BACKWARDS else start + row
        gated = frame + 1 if BACKWARDS else frame
        lost = tl.load(forget + (stream * FRAMES + gated) * (WIDTH // 2) + gate, gated < FRAMES, 1.0)
        place = (stream * FRAMES + frame) * WIDTH + column
        value = tl.load(fresh + place).to(tl.float32)
        keep, value = tl.associative_scan((1 - lost.to(tl.float32), value), 0, _chain)
        value += keep * state
        tl.store(result + place, value)
        state = tl.sum(tl.where(row == ROWS - 1, value, 0.0), 0)[None, :]


@custom_op("dualmic::leaky_sum", mutates_args=())
def leaky_sum(forget: Tensor, fresh: Tensor, first: Tensor, backwards: bool) -> Tensor:
    """state = (1 - forget) state + fresh, from `first` on. Each gate serves two channels."""
    streams, frames, _, gates = forget.shape
    result = fresh.new_empty(fresh.shape)
    width = first[0].numel()
    tensors = forget.contiguous(), fresh.contiguous(), first.contiguous(), result
    _scan[streams, width // SCAN_COLUMNS](
        *tensors, frames, width, gates, backwards, SCAN_FRAMES, SCAN_COLUMNS
    )
    return result


@triton.jit
def _gru_matrices(weights: tl.tensor, UNITS: tl.constexpr, unit: tl.tensor, other: tl.tensor) -> tuple:
    """Those of the three gates, from `other` to `unit`."""
    inside = (unit < UNITS) & (other < UNITS)
    start = weights + tl.program_id(0) * 3 * UNITS * UNITS + other * 3 * UNITS + unit
    return (
        tl.load(start, inside, 0.0),
        tl.load(start + UNITS, inside, 0.0),
        tl.load(start + 2 * UNITS, inside, 0.0),
    )


@triton.jit
def _gru_forwards(
    fresh: tl.tensor,
    weights: tl.tensor,
    carry: tl.tensor,
    first: tl.tensor,
    result: tl.tensor,
    FRAMES: tl.constexpr,
    UNITS: tl.constexpr,
    PADDED: tl.constexpr,
    STAGES: tl.constexpr,
) -> None:
    unit = tl.arange(0, PADDED)
    used = unit < UNITS
    to_reset, to_keep, to_candidate = _gru_matrices(weights, UNITS, unit[:, None], unit[None, :])
    state = tl.load(first + tl.program_id(0) * UNITS + unit, used, 0.0)
    for step in tl.range(0, FRAMES, num_stages=STAGES):
        frame = tl.program_id(0) * FRAMES + step
        inputs = fresh + frame * 3 * UNITS + unit
        reset = tl.load(inputs, used, 0.0)
        keep = tl.load(inputs + UNITS, used, 0.0)
        candidate = tl.load(inputs + 2 * UNITS, used, 0.0)
        state *= tl.load(carry + frame)
        reset = tl.sigmoid(reset + tl.sum(to_reset * state[None, :], 1))
        keep = tl.sigmoid(keep + tl.sum(to_keep * state[None, :], 1))
        candidate = 2 * tl.sigmoid(2 * (candidate + reset * tl.sum(to_candidate * state[None, :], 1))) - 1
        state = candidate + keep * (state - candidate)
        tl.store(result + frame * UNITS + unit, state, used)


@triton.jit
def _gru_backwards(
    slopes: tl.tensor,
    weights: tl.tensor,
    carry: tl.tensor,
    of_states: tl.tensor,
    result: tl.tensor,
    FRAMES: tl.constexpr,
    UNITS: tl.constexpr,
    PADDED: tl.constexpr,
    STAGES: tl.constexpr,
) -> None:
    unit = tl.arange(0, PADDED)
    used = unit < UNITS
    to_reset, to_keep, to_candidate = _gru_matrices(weights, UNITS, unit[None, :], unit[:, None])
    carried = tl.zeros([PADDED], tl.float32)
    for step in tl.range(0, FRAMES, num_stages=STAGES):
        frame = (tl.program_id(0) + 1) * FRAMES - 1 - step
        now = slopes + frame * 4 * UNITS + unit
        total = carried + tl.load(of_states + frame * UNITS + unit, used, 0.0)
        products = to_reset * (total * tl.load(now, used, 0.0))[None, :]
        products += to_keep * (total * tl.load(now + UNITS, used, 0.0))[None, :]
        products += to_candidate * (total * tl.load(now + 2 * UNITS, used, 0.0))[None, :]
        carried = (total * tl.load(now + 3 * UNITS, used, 0.0) + tl.sum(products, 1)) * tl.load(carry + frame)
        tl.store(result + frame * UNITS + unit, total, used)


@custom_op("dualmic::gru", mutates_args=())
def gru(fresh: Tensor, weights: Tensor, carry: Tensor, other: Tensor, backwards: bool) -> Tensor:
    """The states, from the gates' inputs and the first state. `carry` is 0 where an example starts."""
    (streams, frames), units = carry.shape, weights.shape[1]
    result = fresh.new_empty(streams, frames, units)
    tensors = (tensor.contiguous() for tensor in (fresh, weights, carry, other))
    kernel = _gru_backwards if backwards else _gru_forwards
    kernel[(streams,)](
        *tensors,
        result,
        frames,
        units,
        triton.next_power_of_2(units),
        STAGES[backwards],
        num_warps=WARPS[backwards],
    )
    return result


def _earlier(states: Tensor, first: Tensor) -> Tensor:
    return torch.cat([first[:, None].to(states.dtype), states[:, :-1]], 1)


def _leaky_sum_gradient(context: Any, of_states: Tensor) -> tuple[Tensor | None, ...]:
    forget, _, first, states = context.saved_tensors
    total = leaky_sum(forget, of_states, torch.zeros_like(first), True)
    low, high = (total * _earlier(states, first)).chunk(2, -1)
    return -(low + high), total, None, None


def _gru_gradient(context: Any, of_states: Tensor) -> tuple[Tensor | None, ...]:
    fresh, weights, carry, first, states = context.saved_tensors
    before = _earlier(states, first) * carry[..., None]
    inputs, recalled = fresh.chunk(3, -1), (before @ weights).chunk(3, -1)
    reset, keep = (torch.sigmoid(inputs[gate] + recalled[gate]) for gate in (0, 1))
    candidate = torch.tanh(inputs[2] + reset * recalled[2])
    by_candidate = (1 - keep) * (1 - candidate**2)
    by_gates = by_candidate * recalled[2] * reset * (1 - reset), (before - candidate) * keep * (1 - keep)
    total = gru(torch.cat([*by_gates, by_candidate * reset, keep], -1), weights, carry, of_states, True)
    of_fresh, of_recalled = (
        torch.cat([total * slope for slope in (*by_gates, last)], -1)
        for last in (by_candidate, by_candidate * reset)
    )
    return of_fresh, before.mT @ of_recalled, None, None, None


def _save(ctx: Any, inputs: tuple, output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:-1], output)


leaky_sum.register_fake(lambda _, fresh, *rest: fresh.new_empty(fresh.shape))
leaky_sum.register_autograd(_leaky_sum_gradient, setup_context=_save)
gru.register_fake(lambda fresh, weights, *rest: fresh.new_empty(*fresh.shape[:2], weights.shape[1]))
gru.register_autograd(_gru_gradient, setup_context=_save)
