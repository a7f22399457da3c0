"""Calls that reach the operators which OpInfo's samples do not."""

import torch
from py_mode_support import Case
from torch import nn
from torch.nn import functional as F

aten = torch.ops.aten


def _x(*shape):
    return torch.randn(shape).requires_grad_()


def _module(module, *inputs, prepare=lambda *inputs: inputs):
    """The module as a function of its parameters too, so that their gradients are compared."""
    names, values = zip(*module.named_parameters(), strict=True)

    def function(inputs, values):
        parameters = dict(zip(names, values, strict=True))
        return torch.func.functional_call(module, parameters, prepare(*inputs))

    return Case(repr(module), function, (inputs, values))


def _packed(x):
    return (nn.utils.rnn.pack_padded_sequence(x, [2, 5, 3], enforce_sorted=False),)


def _recurrent():
    deep = {"num_layers": 2, "bidirectional": True}
    for kind, options in (
        (nn.LSTM, deep),
        (nn.LSTM, {"proj_size": 3, "bias": False, "batch_first": True}),
        (nn.GRU, deep),
        (nn.RNN, {"bias": False}),
        (nn.RNN, {"nonlinearity": "relu", **deep}),
    ):
        yield _module(kind(4, 6, **options), _x(5, 3, 4))
        yield _module(kind(4, 6, **options), _x(5, 3, 4), prepare=_packed)
    for cell in (nn.GRUCell(4, 6), nn.RNNCell(4, 6), nn.RNNCell(4, 6, False, "relu")):
        yield _module(cell, _x(3, 4), _x(3, 6))
    yield _module(nn.LSTMCell(4, 6), _x(3, 4), (_x(3, 6), _x(3, 6)))


def _fused_step(op, lr, **options):
    def step(param, grad, first, second):
        overload = op.tensor_lr if torch.is_tensor(lr) else op.default
        if op is aten._fused_sgd_:
            overload([param], [grad], [first], lr=lr, **options)
        else:
            overload([param], [grad], [first], [second], [], [torch.tensor(3.0)], lr=lr, **options)

    return Case(str(op), step, tuple(torch.rand(4, 7)))


def _fused_steps():
    both = {"weight_decay": 0.1, "maximize": False}
    adam = {"beta1": 0.9, "beta2": 0.99, "eps": 1e-8, "amsgrad": False, **both}
    sgd = {"momentum": 0.9, "dampening": 0.1, "nesterov": False, "is_first_step": False, **both}
    for lr in (0.1, torch.tensor(0.1)):
        yield _fused_step(aten._fused_adam_, lr, **adam)
        yield _fused_step(aten._fused_adamw_, lr, **adam)
        yield _fused_step(aten._fused_sgd_, lr, **sgd)


def _second_derivative(function):
    def penalty(*inputs):
        (slope,) = torch.autograd.grad(
            function(*inputs).square().sum(), inputs[0], create_graph=True
        )
        return slope

    return penalty


def extra_cases():
    ids, places = torch.tensor([1, 4, 1, 0, 2]), torch.tensor([[0, 2, 0], [1, 1, 2]])
    x, image, plain = _x(2, 3), _x(2, 4, 6, 6), torch.randn(2, 3)
    last = image.detach().contiguous(memory_format=torch.channels_last).requires_grad_()
    window = ([1], [0], [1], False, [0], 1, False, False, False, False)
    calls = [
        (aten._convolution, _x(1, 2, 5), _x(3, 2, 2), None, *window),
        (F.conv2d, last, _x(5, 4, 3, 3), _x(5)),
        (F.conv3d, _x(2, 2, 5, 4, 4), _x(4, 1, 2, 2, 2), _x(4), (2, 1, 1), 1, (2, 1, 1), 2),
        (F.batch_norm, last, None, None, _x(4), _x(4), True),
        (aten._native_batch_norm_legit.no_stats, image, _x(4), _x(4), True, 0.1, 1e-5),
        (F.max_pool2d, last, 3, 2, 1),
        (lambda x: F.interpolate(x, (4, 9), mode="bicubic", antialias=True), image),
        (lambda x: F.interpolate(x, (4, 9), mode="bilinear", antialias=True), image),
        (torch._weight_norm, x, _x(2, 1), 0),
        (F.affine_grid, _x(2, 2, 3), [2, 1, 3, 4], False),
        (torch.bincount, ids, torch.rand(5)),
        (lambda w: F.embedding(ids, w.clone(), max_norm=1.0), _x(5, 3)),
        (lambda w: aten.embedding_bag.default(w, ids, torch.tensor([0, 2, 2]))[0], _x(5, 3)),
        (aten.linalg__powsum, plain, 3, [1]),
        (lambda x: aten.norm.ScalarOpt_dim_dtype(x, 2, [1], False, dtype=torch.float32), x),
        (lambda x: aten.norm.ScalarOpt_dtype(x, 1, dtype=torch.float32), x),
        (lambda x: aten.div.Scalar_mode(x, 0.3, rounding_mode="floor"), x),
        (lambda x, s: x.scatter(1, places, s, reduce="add"), plain, plain),
        (lambda x: x.scatter(1, places, 3.0, reduce="multiply"), plain),
        *((op.Scalar, plain, 0.3) for op in (aten.floor_divide, aten.remainder, aten.fmod)),
        *((op.Scalar, x, 0.3) for op in (aten.add, aten.sub, aten.mul, aten.div, aten.rsub)),
        (aten.copysign.Scalar, x, -1.0),
        (torch.renorm, plain, 2, 0, 0.5),
        (aten.remainder.Scalar_Tensor, 2.5, plain),
        (aten.clamp_max.default, x, 0.1),
        (aten.clamp_min.default, x, 0.1),
        *((op, 2.0, torch.rand(4)) for op in (torch.xlogy, torch.special.xlog1py)),
        *((op, x, 2.0) for op in (torch.xlogy, torch.special.xlog1py)),
        (torch.native_dropout, x, 0.3, True),
        (torch._standard_gamma, torch.rand(5)),
        (torch._sample_dirichlet, torch.rand(2, 5)),
        (torch.normal, 1.0, torch.rand(5)),
        (torch.Tensor.random_, plain),
        (torch.Tensor.random_, plain, 5),
        (torch.randperm, 6),
        (_second_derivative(lambda x: F.cross_entropy(x, ids[:2] % 3)), x),
        (_second_derivative(lambda x: F.rms_norm(x, (3,), eps=0.1)), x),
        (_second_derivative(lambda x, w: F.max_pool2d(F.conv2d(x, w), 2)), image, _x(2, 4, 3, 3)),
        (_second_derivative(lambda x: F.scaled_dot_product_attention(x, x, x)), x),
    ]
    yield from (Case(f"{i}: {call[0]}", call[0], call[1:]) for i, call in enumerate(calls))
    yield from _recurrent()
    yield from _fused_steps()
    yield _module(nn.TransformerDecoderLayer(8, 2, 12, 0.0), _x(5, 2, 8), _x(4, 2, 8))
